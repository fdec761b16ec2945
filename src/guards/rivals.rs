//! Finds other clusters' tags on what a destroy would take, and whether those clusters are alive.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::future::join_all;
use tagsweep_api::{Class, Resource, Scope, State};

use crate::discover::{Scout, World};
use crate::failure::Failure;
use crate::identity::Identity;
use crate::identity::marks::Stake;
use crate::ownership::{Judgement, Target, is_named_like};

/// Where another cluster's tag stands in the way.
pub struct Conflict {
    pub resource: Arc<Resource>,
    stake: Stake,
}

/// By cluster: its tags on what would be deleted, or on anything in a network that would be.
pub fn conflicts(world: &World, target: &Target, judgement: &Judgement) -> BTreeMap<String, Vec<Conflict>> {
    let networks = judgement.doomed().filter(|resource| resource.class == Class::Network);
    let members =
        networks.flat_map(|network| world.members(&network.id)).filter(|member| !judgement.is_doomed(&member.id));
    let mut found: BTreeMap<String, Vec<Conflict>> = BTreeMap::new();
    for resource in judgement.doomed().chain(members) {
        for claim in target.identity.rivals(resource) {
            let conflicts = found.entry(claim.cluster.to_owned()).or_default();
            if conflicts.last().is_none_or(|last| last.resource.id != resource.id) {
                conflicts.push(Conflict { resource: resource.clone(), stake: claim.stake });
            }
        }
    }
    found
}

/// Whether the world shows something of the cluster's. A hint from the tag index, which has an obstacle, may be a ghost.
pub fn owns_anything(world: &World, cluster: &str) -> bool {
    let identity = Identity::of_cluster(cluster);
    let mut tagged = identity.maps().iter().flat_map(|map| map.keys()).flat_map(|key| world.with_key(key));
    let is_real =
        |r: &Resource| r.state != State::Going && r.custodian.is_none() && (r.kind.taggable || r.obstacle.is_none());
    tagged.any(|r| identity.lives_in(r) || (identity.matching(r).is_some() && is_real(r)))
}

/// Whether a cluster owns anything, or we could not look. The world must include IAM.
/// Other regions are asked only when `far`: what is regional is borrowed from within its region.
pub async fn is_living(scout: &Scout, world: &World, cluster: &str, far: bool) -> bool {
    let is_hidden = |resource: &Arc<Resource>| resource.tags.is_none() && is_named_like(cluster, resource);
    if owns_anything(world, cluster)
        || world.unlisted().any(|unlisted| unlisted.gap.essential || !unlisted.is_permanent())
        || world.resources().any(is_hidden)
    {
        return true;
    }
    if !far {
        return false;
    }
    let Ok(regions) = scout.regions().await else { return true };
    let identity = Identity::of_cluster(cluster);
    let search = identity.search();
    let scopes: Vec<_> =
        regions.into_iter().filter(|r| world.look(&Scope::Region(r.clone())).is_none()).map(Scope::Presence).collect();
    let listings = join_all(scopes.iter().map(|scope| scout.provider.list(scope, &search))).await;
    listings.iter().any(|listing| !listing.gaps.is_empty() || listing.resources.iter().any(|r| identity.lives_in(r)))
}

pub fn refuse_for(target: &Target, cluster: &str, conflicts: &[Conflict]) -> Failure {
    let verb = |conflict: &Conflict| if conflict.stake == Stake::Owns { "owns" } else { "shares" };
    let details =
        conflicts.iter().take(5).map(|conflict| format!("{cluster} {} {}", verb(conflict), conflict.resource));
    Failure::refused(format!("another cluster, {cluster}, depends on resources of {}", target.identity.label()))
        .because(details.chain((conflicts.len() > 5).then(|| format!("and {} more", conflicts.len() - 5))))
        .remedy(format!(
            "Destroy it first (tagsweep destroy --cluster {cluster}), or remove its tags if they are wrong."
        ))
}
