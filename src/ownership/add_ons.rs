//! What an add-on has tagged with the cluster's name in its own way is a part of the cluster, if nobody else uses it.

use tagsweep_api::Relation::{GoesWith, Uses};
use tagsweep_api::Resource;
use tagsweep_api::conventions::ProvingTag;

use super::decider::Decider;
use crate::model::{Extent, Reason, Verdict, marks};

pub fn add(decider: &mut Decider<'_>) {
    let (listings, target) = (decider.listings, decider.target);
    let Some(id) = target.identity.whole_cluster().filter(|_| target.extent == Extent::Whole) else { return };
    for ProvingTag { kind, tag, .. } in target.conventions().maker_rules().proving_tags(id) {
        for resource in listings.with_key(&tag.key).filter(|resource| resource.kind == kind) {
            if resource.tag(&tag.key) == Some(&tag.value) && is_nobody_elses(decider, resource) {
                decider.add_with_parts(resource, Verdict::Part, Reason::TaggedByAddOn(tag.clone().into()));
            }
        }
    }
}

fn is_nobody_elses(decider: &Decider<'_>, resource: &Resource) -> bool {
    let (listings, conventions) = (decider.listings, decider.target.conventions());
    // What has a holder shares that holder's verdict.
    listings.linked(resource, GoesWith).next().is_none()
        && !conventions.occupies_container(resource)
        && !marks::is_claimed(conventions, resource)
        && listings.referrers_by(Uses, &resource.id).all(|user| decider.found.deletes(&user.id))
}
