//! Tells a hosted cluster's resource from its host's, where both have tagged it as their own.

use tagsweep_api::Relation::Uses;
use tagsweep_api::Resource;
use tagsweep_api::conventions::Claim;

use crate::model::{Identity, Listings, Ownership, Target};

/// The other clusters' claims that keep this resource for as long as those clusters exist.
pub fn rival_claims<'a>(
    listings: &'a Listings,
    target: &'a Target,
    ownership: &'a Ownership,
    resource: &'a Resource,
) -> impl Iterator<Item = Claim<'a>> {
    let is_only_the_host = move |claim: &Claim<'_>| {
        runs_on(listings, &target.identity, resource, claim.cluster) && !has_installer_nodes(target, ownership)
    };
    target.identity.claims_of_others(resource).filter(move |claim| !is_only_the_host(claim))
}

/// Whether it is of a sort that both tag, and all that it uses is the host's alone.
fn runs_on(listings: &Listings, identity: &Identity, resource: &Resource, host: &str) -> bool {
    if !identity.conventions.maker_rules().gets_marks_of_host(resource) || !identity.owns(resource) {
        return false;
    }
    let host = Identity::of_cluster(identity.conventions, host);
    let is_the_hosts = |id| listings.get(id).is_some_and(|used| host.owns(used) && !identity.matches(used));
    resource.linked(Uses).next().is_some() && resource.linked(Uses).all(|id| is_the_hosts(id))
}

/// A cluster with nodes that the installer named has its own control plane, and so has no host.
///
/// Proof that a cluster is hosted cannot be required, since the shared resource may be all that is left of it.
fn has_installer_nodes(target: &Target, ownership: &Ownership) -> bool {
    let Some(id) = target.identity.infra_id() else { return false };
    ownership.decisions.values().any(|decision| target.conventions().is_named_as_node(id, &decision.resource))
}
