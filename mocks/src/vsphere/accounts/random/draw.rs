//! Draws the parts of a random vCenter.

use std::time::Duration;

use fastrand::Rng;

use super::Complication;
use crate::common::one_in;
use crate::vsphere::accounts::INFRA_ID;
use crate::vsphere::{Cluster, ClusterSpec, Folders, OnDestroy, World};

/// Adds something to a vCenter, or changes how it answers.
type Extra = fn(&mut World, &Cluster);

/// None of these changes how a run must end.
const EXTRAS: [(&str, Extra); 6] = [
    ("look-alikes", World::add_look_alikes),
    ("an adopted volume", |world, target| drop(world.add_adopted_volume(target, "plain-kubernetes"))),
    ("an administrator's tag", |world, target| drop(world.add_admin_tag(&target.masters[0], "backup", "nightly"))),
    ("stale associations", |world, _| world.set_stale_associations(true)),
    ("stale volumes", |world, _| world.set_volume_lag(Duration::from_secs(3600))),
    ("small pages", |world, _| world.set_page_size(3)),
];

fn hours_old(rng: &mut Rng) -> u64 {
    if one_in(rng, 4) { 2 } else { 48 }
}

pub fn target(rng: &mut Rng) -> ClusterSpec {
    let spec = ClusterSpec {
        masters: rng.usize(1..=2),
        hours_old: hours_old(rng),
        datacenters: if one_in(rng, 4) { 2 } else { 1 },
        folders: if one_in(rng, 4) { Folders::Users } else { Folders::Own },
        on_destroy: if one_in(rng, 3) { OnDestroy::Goes } else { OnDestroy::Stays },
        has_host_groups: one_in(rng, 3),
        ..ClusterSpec::new(INFRA_ID)
    };
    if one_in(rng, 5) {
        return ClusterSpec { has_bootstrap: true, has_storage: false, workers: 0, volumes: 0, ..spec };
    }
    ClusterSpec {
        workers: rng.usize(..=2),
        volumes: rng.usize(..=2),
        detached_volumes: rng.usize(..=1),
        in_tree_disks: usize::from(one_in(rng, 5)),
        ..spec
    }
}

pub fn complication(rng: &mut Rng) -> Option<Complication> {
    match rng.u32(..22) {
        0 | 1 => Some(Complication::StrangerInFolder),
        2 | 3 => Some(Complication::HeldVolume),
        4 | 5 => Some(Complication::BorrowedDisk),
        6 | 7 => Some(Complication::KeptVolume),
        8 => Some(Complication::VolumesDenied),
        9 | 10 => Some(Complication::SessionsEnd),
        _ => None,
    }
}

/// Another cluster with a name like the target's, if there is to be one.
pub fn relative(rng: &mut Rng, target: &ClusterSpec) -> Option<ClusterSpec> {
    match rng.u32(..4) {
        0 => None,
        1 => Some(target.successor()),
        _ => Some(ClusterSpec { folders: target.folders, hours_old: hours_old(rng), ..target.neighbour() }),
    }
}

/// Adds some of the extras, and what the cluster makes in the first seconds, and names them.
pub fn extras(world: &mut World, rng: &mut Rng, target: &Cluster) -> Vec<&'static str> {
    let mut added = Vec::new();
    for (name, add) in EXTRAS {
        if one_in(rng, 3) {
            add(world, target);
            added.push(name);
        }
    }
    if target.spec.has_storage && one_in(rng, 5) {
        let delay = Duration::from_millis(rng.u64(500..5000));
        world.add_worker_later(target, delay);
        world.add_volume_later(target, delay);
        added.push("a late worker and volume");
    }
    added
}
