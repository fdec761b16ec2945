//! Draws the parts of a random subscription.

use fastrand::Rng;

use super::Complication;
use crate::azure::accounts::INFRA_ID;
use crate::azure::{Cluster, ClusterSpec, Era, Group, Kind, Network, REGION, Stage, World};
use crate::common::one_in;

/// Adds something to a cluster.
type Addition = fn(&mut World, &Cluster) -> String;

/// What a finished cluster may get. None of it changes how a run must end.
const DAY_TWO: [(&str, Addition); 3] = [
    ("a detached volume", World::add_volume),
    ("a snapshot", World::add_snapshot),
    ("a file share", World::add_file_share_account),
];

fn era(rng: &mut Rng) -> Era {
    if one_in(rng, 3) { Era::Terraform } else { Era::ClusterApi }
}

fn hours_old(rng: &mut Rng) -> u64 {
    if one_in(rng, 4) { 2 } else { 48 }
}

pub fn target(rng: &mut Rng) -> ClusterSpec {
    let spec = ClusterSpec {
        region: if one_in(rng, 4) { "westus2" } else { REGION }.into(),
        era: era(rng),
        masters: rng.usize(1..=2),
        hours_old: hours_old(rng),
        group: if one_in(rng, 4) { Group::Users("Team-OpenShift".into()) } else { Group::Own },
        network: if one_in(rng, 3) { Network::Existing } else { Network::Own },
        has_nat_gateway: one_in(rng, 3),
        has_identity: !one_in(rng, 4),
        has_availability_set: one_in(rng, 6),
        parts_go_with_machines: one_in(rng, 5),
        ..ClusterSpec::new(INFRA_ID)
    };
    if one_in(rng, 5) {
        return ClusterSpec { stage: Stage::Stalled, workers: 0, volumes: 0, services: 0, ..spec };
    }
    let applications = if spec.era == Era::Terraform { rng.usize(..=2) } else { 0 };
    ClusterSpec { workers: rng.usize(..=2), volumes: rng.usize(..=2), services: rng.usize(..=2), applications, ..spec }
}

pub fn complication(rng: &mut Rng) -> Option<Complication> {
    match rng.u32(..24) {
        0 => Some(Complication::StrangerInGroup),
        1 | 2 => Some(Complication::StrangerOnSubnet),
        3 => Some(Complication::KeyVault),
        4 => Some(Complication::LockedDisk),
        5 => Some(Complication::LockedMachine),
        6 | 7 => Some(Complication::KeptVolume),
        8 => Some(Complication::Tenant),
        9 => Some(Complication::MachinesDenied),
        10 => Some(Complication::GraphDenied),
        _ => None,
    }
}

/// Another cluster with a name like the target's, if there is to be one.
pub fn relative(rng: &mut Rng, target: &ClusterSpec) -> Option<ClusterSpec> {
    let spec = match rng.u32(..4) {
        0 => return None,
        1 => return Some(target.successor()),
        _ => ClusterSpec { era: era(rng), ..target.neighbour() },
    };
    let network = if rng.bool() { target.network.clone() } else { Network::Own };
    Some(ClusterSpec { network, hours_old: hours_old(rng), ..spec })
}

/// Adds look-alikes, day-two parts and a delete that fails late, and names them.
pub fn extras(world: &mut World, rng: &mut Rng, target: &Cluster) -> Vec<&'static str> {
    let mut added = Vec::new();
    if rng.bool() {
        world.add_look_alikes(target);
        added.push("look-alikes");
    }
    for (name, add) in DAY_TWO {
        if target.spec.stage == Stage::Finished && one_in(rng, 5) {
            add(world, target);
            added.push(name);
        }
    }
    if one_in(rng, 6) {
        let kind = [Kind::Machine, Kind::Interface, Kind::LoadBalancer][rng.usize(..3)];
        world.fail_late(&world.owned(target, kind)[0], 1);
        added.push("a late failure");
    }
    added
}
