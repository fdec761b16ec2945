//! What has no tag, and a whole name that only this cluster gives, is a part of it.

use tagsweep_api::Relation::{Needs, Uses};
use tagsweep_api::Resource;
use tagsweep_api::conventions::ExactName;

use super::decider::Decider;
use super::extent::is_in_extent;
use crate::model::{Identity, Reason, Verdict, marks};

pub fn add(decider: &mut Decider<'_>) {
    let (listings, target) = (decider.listings, decider.target);
    for ExactName { kind, name } in proving_names(&target.identity) {
        for resource in listings.named(&name).filter(|resource| resource.kind == kind) {
            if is_in_extent(listings, target, resource)
                && marks::is_untagged(target.conventions(), resource)
                && is_tied_to_nothing_foreign(decider, resource)
            {
                decider.add_with_parts(resource, Verdict::Part, Reason::ExactName);
            }
        }
    }
}

/// Whether its name would make it the cluster's, if it had no tag.
pub fn has_proving_name(identity: &Identity, resource: &Resource) -> bool {
    proving_names(identity).iter().any(|exact| exact.kind == resource.kind && exact.name == resource.name)
}

fn proving_names(identity: &Identity) -> Vec<ExactName> {
    identity.whole_cluster().map_or(Vec::new(), |id| identity.conventions.proving_names(id))
}

fn is_tied_to_nothing_foreign(decider: &Decider<'_>, resource: &Resource) -> bool {
    let is_the_clusters = |id: &str| decider.found.verdict(id).is_the_clusters();
    let mut users = decider.listings.referrers_by(Needs, &resource.id);
    resource.linked(Uses).all(|used| is_the_clusters(used))
        && users.all(|user| is_the_clusters(&user.id) || decider.listings.is_leaving(user))
}
