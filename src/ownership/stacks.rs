//! Finds the stacks that made infrastructure for a cluster, and through which the rest of it is to be deleted.

use std::collections::BTreeSet;
use std::sync::Arc;

use tagsweep_api::Relation::In;
use tagsweep_api::{Class, Resource, infra_id};

use crate::model::{Listings, Ownership, Target, Verdict, Warning};

/// Names the stacks of the cluster's shared resources, and those in its networks that are named for it.
///
/// A cluster that owns its machines, and has no stack named for it, only borrows somebody's network and gets no warning.
pub fn remaining(listings: &Listings, target: &Target, ownership: &Ownership) -> Option<Warning> {
    let (id, conventions) = (target.identity.whole_cluster()?, target.conventions());
    let shared = ownership.decisions.values().filter(|decision| decision.verdict == Verdict::Shared);
    let shared: Vec<_> = shared.map(|decision| &decision.resource).collect();
    let containers: BTreeSet<_> = shared.iter().flat_map(|resource| resource.linked(In)).collect();

    let prefix = format!("{}-", infra_id::stem(id).unwrap_or(id));
    let is_named_for_it = |member: &&Arc<Resource>| {
        let is_its_name = |stack: &str| stack.starts_with(&prefix) || stack.contains(&format!("-{id}-"));
        let has_its_name = |stack: &str| member.name.contains(id) || is_its_name(stack);
        let is_another_clusters = target.identity.claims_of_others(member).next().is_some();
        ownership.is_foreign(&member.id)
            && !is_another_clusters
            && conventions.stack_of(member).is_some_and(has_its_name)
    };
    let named: Vec<_> =
        containers.iter().flat_map(|container| listings.members(container)).filter(is_named_for_it).collect();
    if named.is_empty() && ownership.to_delete().any(|resource| resource.class == Class::Machine) {
        return None;
    }
    let resources = shared.into_iter().chain(named).chain(containers.iter().filter_map(|id| listings.get(id)));
    let stacks: BTreeSet<_> =
        resources.filter_map(|resource| conventions.stack_of(resource)).map(str::to_owned).collect();
    (!stacks.is_empty()).then(|| Warning::StacksRemain(stacks.into_iter().collect()))
}
