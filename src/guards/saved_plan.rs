//! Refuses a saved plan for a cluster that only has the name of the one that was planned.

use std::sync::Arc;

use tagsweep_api::Relation::Uses;
use tagsweep_api::{Class, Resource};

use crate::model::{Abort, Ownership, Reason, Target};

/// A plan covers what its cluster has made since. Names are used again, so a machine, a network, or a network resource
/// that the machines use must show that this is still that cluster.
pub fn check_same_cluster(target: &Target, ownership: &Ownership) -> Result<(), Abort> {
    let Some(consent) = target.consent.as_ref().filter(|consent| consent.lists_every_delete) else { return Ok(()) };
    let is_new = |resource: &Arc<Resource>| !consent.existing.contains(&resource.id);
    if !ownership.to_delete().any(|resource| is_new(resource) && consent.covers(target.conventions(), resource)) {
        return Ok(());
    }
    let own = ownership.decisions.values().filter(|decision| decision.verdict.is_the_clusters());
    let own: Vec<_> = own
        .filter(|decision| !matches!(decision.reason, Reason::ServesOthers(_)))
        .map(|decision| &decision.resource)
        .collect();
    let is_used_by_machine = |resource: &Resource| {
        own.iter().any(|machine| machine.class == Class::Machine && machine.linked(Uses).any(|id| *id == resource.id))
    };
    let is_evidence = |resource: &Resource| {
        target.identity.can_show_home(resource) || (resource.class == Class::Plumbing && is_used_by_machine(resource))
    };
    if own.iter().any(|resource| !is_new(resource) && is_evidence(resource)) {
        return Ok(());
    }
    Err(Abort::NotThePlannedCluster(Box::new(target.identity.clone())))
}
