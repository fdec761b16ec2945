//! Refuses a cluster that runs on machines which something else made and must remove.

use std::collections::BTreeMap;

use crate::model::{Abort, Extent, Listings, Target, UnownedMachine};
use crate::ownership::is_in_extent;

pub fn check_machines_are_owned(listings: &Listings, target: &Target) -> Result<(), Abort> {
    let identity = &target.identity;
    let mut machines = BTreeMap::new();
    for machine in identity.cluster_keys().into_iter().flat_map(|key| listings.with_key(key)) {
        // The other machines are meant to go on running when only the bootstrap node is removed.
        let is_meant = target.extent != Extent::Bootstrap || is_in_extent(listings, target, machine);
        if let Some(tag) = identity.unowned_machine_tag(machine).filter(|_| is_meant) {
            machines.insert(&machine.id, UnownedMachine { machine: machine.clone(), tag });
        }
    }
    if machines.is_empty() {
        return Ok(());
    }
    Err(Abort::UnownedMachines { cluster: Box::new(identity.clone()), machines: machines.into_values().collect() })
}
