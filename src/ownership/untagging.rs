//! Chooses the tags to take off a shared resource, so that no later listing or run can take it for the cluster's.

use std::sync::Arc;

use tagsweep_api::Relation::{BuiltInto, GoesWith, In, PartOf};
use tagsweep_api::Resource;
use tagsweep_api::conventions::{SHARED, Stake, Tag};

use super::decider::Decider;
use super::names::has_proving_name;
use crate::model::{Identity, Reason, Verdict, marks};

pub fn choose_tags(decider: &mut Decider<'_>) {
    let shared = decider.found.decisions.values().filter(|decision| decision.verdict == Verdict::Shared);
    let shared: Vec<_> = shared.map(|decision| decision.resource.clone()).collect();
    for resource in shared {
        let tags = tags_to_remove(decider, &resource);
        let decision = decider.found.decisions.get_mut(&resource.id).expect("it was just seen");
        match tags {
            Some(tags) => decision.untag = tags,
            None => decision.reason = Reason::TagMustStay(Arc::new(decision.reason.clone())),
        }
    }
}

/// Any mark of ownership comes first, in case the run is killed between two. `None` if the tags have to stay.
fn tags_to_remove(decider: &Decider<'_>, resource: &Resource) -> Option<Vec<Tag>> {
    let all = resource.tag_pairs().map(|(key, value)| Tag::new(key, value));
    let (mut ours, others): (Vec<_>, Vec<_>) = all.partition(|tag| names_the_cluster(&decider.target.identity, tag));
    ours.sort_by_key(|tag| tag.value == SHARED);

    let tags_left = others.into_iter().map(|tag| (tag.key, tag.value)).collect();
    let untagged = Resource { tags: Some(tags_left), ..resource.clone() };
    (!would_look_like_the_clusters(decider, &untagged)).then_some(ours)
}

/// A tag of the identifier such as `team=qe` is somebody's own, and stays.
fn names_the_cluster(identity: &Identity, tag: &Tag) -> bool {
    let conventions = identity.conventions;
    let is_in_identifier = identity.maps().iter().any(|map| map.get(&tag.key) == Some(&tag.value));
    let names_an_owner = conventions.uuid_key() == Some(&tag.key)
        || conventions.claim(&tag.key, &tag.value).is_some_and(|claim| claim.stake == Stake::Owns);
    identity.cluster_keys().contains(tag.key.as_str()) || (is_in_identifier && names_an_owner)
}

fn would_look_like_the_clusters(decider: &Decider<'_>, untagged: &Resource) -> bool {
    let identity = &decider.target.identity;
    let mut wholes = untagged.links.iter().filter(|link| matches!(link.relation, In | PartOf | GoesWith | BuiltInto));
    identity.matches(untagged)
        || identity.owns_zone(untagged)
        || (has_proving_name(identity, untagged) && marks::is_untagged(identity.conventions, untagged))
        || wholes.any(|link| decider.found.verdict(&link.to).is_the_clusters())
}
