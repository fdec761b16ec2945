//! What has to stay, or may, for the sake of something that survives.

use crate::common::{Key, Needs, reachable};
use crate::vsphere::world::{KEEP, Resource};
use crate::vsphere::{Kind, World};

pub fn of_survivors(world: &World, going: &[bool], present: &[bool]) -> Needs {
    let count = world.all.len();
    let stays = |&key: &Key| present[key] && (!going[key] || is_spared(&world[key]));
    let mut start: Vec<Key> = (0..count).filter(stays).collect();
    let must_stay = reachable(count, start.clone(), |key| needed_by(world, key));

    // What has leaked is reported by itself, and excuses what cannot go before it.
    let leftovers = (0..count).filter(|&key| going[key] && world[key].is_alive());
    start.extend(leftovers.flat_map(|key| needed_by(world, key)));
    Needs { must_stay, may_stay: reachable(count, start, |key| excused_by(world, key)) }
}

/// For each key, whether it stays at its owner's wish: it is spared, or something that is spared uses it.
pub fn kept(world: &World) -> Vec<bool> {
    reachable(world.all.len(), world.select(is_spared), |key| excused_by(world, key))
}

fn is_spared(it: &Resource) -> bool {
    it.is_kept || it.tags.contains_key(KEEP)
}

/// Deleting any of these harms the resource.
fn needed_by(world: &World, key: Key) -> Vec<Key> {
    let it = &world[key];
    let mut needed: Vec<Key> = it.disks().chain(it.parent).collect();
    match it.kind {
        Kind::Rule => needed.extend(it.uses.filter(|&group| world[group].owner != it.owner)),
        Kind::VmGroup => needed.extend(among_all(world, |rule| rule.uses == Some(key))),
        _ => needed.extend(it.uses),
    }
    if it.kind.is_vm() {
        needed.extend(groups_of(world, key).into_iter().filter(|&group| world[group].owner != it.owner));
    }
    let is_found_by_tag = it.kind.is_vm() || matches!(it.kind, Kind::Folder | Kind::Volume | Kind::Policy);
    if is_found_by_tag && it.owner.is_some() {
        needed.extend(among_all(world, |tag| {
            tag.kind == Kind::Tag && tag.owner == it.owner && tag.vcenter == it.vcenter
        }));
    }
    needed
}

/// Leaving any of these is no leak while the resource stays.
fn excused_by(world: &World, key: Key) -> Vec<Key> {
    let it = &world[key];
    let mut excused = [needed_by(world, key), groups_of(world, key)].concat();
    if it.kind == Kind::Tag && it.owner.is_none() {
        excused.extend(among_all(world, |tag| tag.parent == it.parent));
    }
    if it.owner.is_some() && excused.iter().any(|&other| world[other].kind == Kind::Tag) {
        excused.extend(among_all(world, |tag| tag.kind == Kind::Tag && tag.owner == it.owner));
    }
    excused
}

fn groups_of(world: &World, vm: Key) -> Vec<Key> {
    among_all(world, |group| group.kind == Kind::VmGroup && group.members.contains(&vm))
}

/// The resources that pass a test, also those that are gone.
fn among_all(world: &World, test: impl Fn(&Resource) -> bool) -> Vec<Key> {
    (0..world.all.len()).filter(|&key| test(&world[key])).collect()
}
