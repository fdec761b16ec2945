//! Refuses a cluster that runs on machines which something else made and must remove, or which nothing proves.

use std::collections::BTreeMap;
use std::sync::Arc;

use tagsweep_api::{Class, Relation, Resource};

use crate::model::{Abort, Extent, Listings, Ownership, Target, UnownedMachine, marks};
use crate::ownership::is_in_extent;

pub fn check_machines_are_owned(listings: &Listings, target: &Target, ownership: &Ownership) -> Result<(), Abort> {
    let identity = &target.identity;
    let mut machines = BTreeMap::new();
    for machine in identity.cluster_keys().into_iter().flat_map(|key| listings.with_key(key)) {
        // The other machines are meant to go on running when only the bootstrap node is removed.
        let is_meant = target.extent != Extent::Bootstrap || is_in_extent(listings, target, machine);
        if let Some(tag) = identity.unowned_machine_tag(machine).filter(|_| is_meant) {
            machines.insert(&machine.id, UnownedMachine { machine: machine.clone(), tag });
        }
    }
    let rules = target.conventions().proof_rules();
    let may_all_only_borrow = machines.values().all(|unowned| rules.may_only_borrow(&unowned.machine));
    let is_held = |id: &str| listings.referrers_by(Relation::Uses, id).any(|user| machines.contains_key(&user.id));
    let would_be_missed = |resource: &Arc<Resource>| match resource.class {
        Class::Machine => true,
        Class::Data => !is_held(&resource.id),
        _ => false,
    };
    if machines.is_empty() || (may_all_only_borrow && !ownership.to_delete().any(would_be_missed)) {
        return Ok(());
    }
    Err(Abort::UnownedMachines { cluster: Box::new(identity.clone()), machines: machines.into_values().collect() })
}

/// Refuses to take half of a cluster: its tagged machines, while untagged nodes run beside them in the same container.
pub fn check_nodes_are_proved(listings: &Listings, target: &Target, ownership: &Ownership) -> Result<(), Abort> {
    let (conventions, whole) = (target.conventions(), target.identity.whole_cluster());
    let Some(id) = whole.filter(|_| target.extent == Extent::Whole) else { return Ok(()) };
    let machines = ownership.to_delete().filter(|resource| resource.class == Class::Machine);
    let around = machines.flat_map(|machine| listings.linked(machine, Relation::In));
    let unowned =
        around.filter(|container| conventions.only_holds_members(container) && ownership.is_foreign(&container.id));
    let is_unproved_node = |member: &&Arc<Resource>| {
        member.class == Class::Machine
            && conventions.is_named_as_node(id, member)
            && ownership.is_foreign(&member.id)
            && !marks::is_claimed(conventions, member)
    };
    for container in unowned.map(|container| (&container.id, container)).collect::<BTreeMap<_, _>>().into_values() {
        if let Some(node) = listings.members(&container.id).find(is_unproved_node) {
            let cluster = Box::new(target.identity.clone());
            return Err(Abort::UnprovedNode { cluster, node: node.clone(), container: container.clone() });
        }
    }
    Ok(())
}
