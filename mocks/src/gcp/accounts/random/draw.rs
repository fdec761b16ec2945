//! Draws the parts of a random project.

use fastrand::Rng;

use super::Complication;
use crate::common::one_in;
use crate::gcp::accounts::{INFRA_ID, LONG_INFRA_ID};
use crate::gcp::{
    Cluster, ClusterSpec, Era, HOST_PROJECT, Network, PROJECT, PrivateZone, REGION, ServiceSpec, Stage, World,
};

/// Adds something to a cluster, or next to it.
type Addition = fn(&mut World, &Cluster) -> String;

/// What a finished cluster may get. None of it changes how a run must end.
const DAY_TWO: [(&str, Addition); 10] = [
    ("Filestore", World::add_filestore),
    ("a regional disk", World::add_regional_disk),
    ("a snapshot", World::add_snapshot),
    ("a user's snapshot", World::add_users_snapshot),
    ("a managed group", |world, cluster| world.add_managed_group(cluster, 1)),
    ("a regional managed group", |world, cluster| world.add_regional_managed_group(cluster, 1)),
    ("a versioned bucket", |world, cluster| world.add_versioned_bucket(cluster, 2)),
    ("a hand-made rule", World::add_hand_made_firewall),
    ("a hand-made route", World::add_hand_made_route),
    ("an endpoint group", World::add_endpoint_group),
];

fn era(rng: &mut Rng) -> Era {
    if one_in(rng, 3) { Era::Terraform } else { Era::ClusterApi }
}

fn hours_old(rng: &mut Rng) -> u64 {
    if one_in(rng, 4) { 2 } else { 48 }
}

pub fn target(rng: &mut Rng) -> ClusterSpec {
    let network = match rng.u32(..6) {
        0 => Network::Existing,
        1 => Network::SharedVpc(HOST_PROJECT.into()),
        _ => Network::Own,
    };
    // Only `metadata.json` tells of a zone in another project, and a reap has none.
    let has_shared_zone = network != Network::Own && rng.bool();
    let spec = ClusterSpec {
        region: if one_in(rng, 4) { "us-east4" } else { REGION }.into(),
        era: era(rng),
        masters: rng.usize(1..=3),
        hours_old: hours_old(rng),
        network,
        private_zone: if has_shared_zone { PrivateZone::Shared(PROJECT.into()) } else { PrivateZone::Own },
        ..ClusterSpec::new(if one_in(rng, 3) { LONG_INFRA_ID } else { INFRA_ID })
    };
    if one_in(rng, 5) {
        return ClusterSpec { stage: Stage::Stalled, workers: 0, volumes: 0, objects: 0, services: Vec::new(), ..spec };
    }
    let services = (0..rng.usize(..=3)).map(|_| service(rng)).collect();
    ClusterSpec { workers: rng.usize(..=2), volumes: rng.usize(..=2), objects: rng.usize(..=3), services, ..spec }
}

fn service(rng: &mut Rng) -> ServiceSpec {
    ServiceSpec { is_internal: one_in(rng, 3), is_local: rng.bool(), has_users_address: one_in(rng, 5) }
}

pub fn complication(rng: &mut Rng) -> Option<Complication> {
    match rng.u32(..20) {
        0 | 1 => Some(Complication::Stranger),
        2 | 3 => Some(Complication::ProtectedNode),
        4 | 5 => Some(Complication::KeptVolume),
        6 => Some(Complication::Tenant),
        7 => Some(Complication::InstancesDenied),
        _ => None,
    }
}

/// Another cluster with a name like the target's, if there is to be one.
pub fn relative(rng: &mut Rng, target: &ClusterSpec) -> Option<ClusterSpec> {
    let spec = match rng.u32(..4) {
        0 => return None,
        // Next to a `shared` zone, the successor's public records would be a matter of doubt.
        1 if target.private_zone == PrivateZone::Own => return Some(target.successor()),
        _ if target.infra_id == LONG_INFRA_ID => target.sibling(),
        _ => ClusterSpec { era: era(rng), ..target.neighbour() },
    };
    let network = if rng.bool() { target.network.clone() } else { Network::Own };
    Some(ClusterSpec { network, hours_old: hours_old(rng), ..spec })
}

/// Adds look-alikes and day-two parts, and names them.
pub fn extras(world: &mut World, rng: &mut Rng, target: &Cluster) -> Vec<&'static str> {
    let mut added = Vec::new();
    if rng.bool() {
        world.add_look_alikes(target);
        added.push("look-alikes");
    }
    if rng.bool() {
        world.add_conditional_binding(target.spec.network_project());
        added.push("a conditional binding");
    }
    for (name, add) in DAY_TWO {
        if target.spec.stage == Stage::Finished && one_in(rng, 7) {
            add(world, target);
            added.push(name);
        }
    }
    added
}
