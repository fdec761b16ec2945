//! Works out which of an account's clusters must go before which.

use std::collections::{BTreeSet, HashMap};

use tagsweep_api::Relation;

use super::Judged;
use super::verdict::{self, Verdict};

/// For each cluster, those that it waits for.
pub fn waits(judged: &Judged<'_>) -> Vec<BTreeSet<usize>> {
    without_cycles(predecessors(judged))
}

/// For each cluster, the others that are to go first: its tenants, or the clusters that a `ccoctl` set serves.
fn predecessors(judged: &Judged<'_>) -> Vec<BTreeSet<usize>> {
    let (clusters, world) = (&judged.inventory.clusters, &judged.inventory.world);
    let mut owner_of = HashMap::new();
    for (at, cluster) in clusters.iter().enumerate() {
        owner_of.extend(cluster.own.iter().map(|resource| (&resource.id, at)));
    }
    let mut waits: Vec<BTreeSet<_>> =
        clusters.iter().map(|cluster| verdict::owners(clusters, cluster).collect()).collect();
    for (tenant, cluster) in clusters
        .iter()
        .enumerate()
        .filter(|(at, _)| matches!(judged.rulings[*at].verdict, Verdict::Due | Verdict::Stale))
    {
        let networks =
            cluster.own.iter().flat_map(|resource| resource.linked(Relation::In)).filter(|id| world.get(id).is_some());
        for &host in
            cluster.shared.iter().map(|resource| &resource.id).chain(networks).filter_map(|id| owner_of.get(id))
        {
            if host != tenant {
                waits[host].insert(tenant);
            }
        }
    }
    waits
}

/// Clusters that wait for each other wait for nobody; their guards then refuse them.
fn without_cycles(mut waits: Vec<BTreeSet<usize>>) -> Vec<BTreeSet<usize>> {
    let mut orderly = BTreeSet::new();
    loop {
        let before = orderly.len();
        for (at, own) in waits.iter().enumerate() {
            if own.is_subset(&orderly) {
                orderly.insert(at);
            }
        }
        if orderly.len() == before {
            waits.iter_mut().for_each(|own| own.retain(|other| orderly.contains(other)));
            return waits;
        }
    }
}
