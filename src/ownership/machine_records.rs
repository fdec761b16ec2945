//! The records that hold the addresses of the cluster's machines. Other networks use the same private addresses, so
//! such a record needs its whole conventional name as well.

use std::net::IpAddr;
use std::sync::Arc;

use tagsweep_api::{Class, Resource};

use super::decider::Decider;
use super::record::Record;
use crate::model::{Evidence, Ownership, Reason, Target, Verdict};

/// Adds each such record in which every address is proved. Returns those.
pub fn add<'a>(decider: &mut Decider<'_>, records: &'a [Record<'a>]) -> Vec<&'a Record<'a>> {
    let target = decider.target;
    let rules = target.conventions().dns_rules();
    let Some(id) = target.identity.whole_cluster() else { return Vec::new() };
    let mut proved = Vec::new();
    for record in records.iter().filter(|record| rules.is_machine_record(id, record.resource)) {
        let Some(addresses) = record.addresses() else { continue };
        let is_in_record =
            |machine: &&Arc<Resource>| rules.addresses_of(machine).iter().any(|own| addresses.contains(own));
        let machines: Vec<_> = machines_to_delete(&decider.found).filter(is_in_record).cloned().collect();
        let is_proved = |address: &IpAddr| {
            machines.iter().any(|machine| rules.addresses_of(machine).contains(address))
                || rules.is_placeholder(*address)
                || decider.facts.machine_addresses.contains(address)
        };
        if !addresses.iter().all(is_proved) {
            continue;
        }
        let reason = machines.first().map_or(Reason::HoldsNoOtherAddress, |machine| Reason::PointsAt(machine.clone()));
        decider.add_with_parts(record.resource, Verdict::Part, reason);
        decider.found.proofs.extend(machines.iter().map(|machine| record.proved_by(&machine.id, Evidence::Needed)));
        proved.push(record);
    }
    proved
}

/// The addresses to remember, since a machine may write its record again before it dies.
pub fn machine_addresses(target: &Target, ownership: &Ownership) -> Vec<IpAddr> {
    let rules = target.conventions().dns_rules();
    machines_to_delete(ownership).flat_map(|machine| rules.addresses_of(machine)).copied().collect()
}

fn machines_to_delete(ownership: &Ownership) -> impl Iterator<Item = &Arc<Resource>> {
    ownership.to_delete().filter(|resource| resource.class == Class::Machine)
}
