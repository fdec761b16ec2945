//! Chooses the tags to take off a shared resource, so that no later look or run can take it for the cluster's.

use tagsweep_api::Relation::{BuiltInto, GoesWith, In, PartOf};
use tagsweep_api::Resource;

use super::judge::Judge;
use super::{Verdict, owns_zone};
use crate::identity::marks::{self, SHARED};

pub fn choose_tags(judge: &mut Judge<'_>) {
    let shared = judge.found.items.values().filter(|judged| judged.verdict == Verdict::Shared);
    let chosen: Vec<_> =
        shared.map(|judged| (judged.resource.id.clone(), tags_to_remove(judge, &judged.resource))).collect();
    for (id, tags) in chosen {
        let judged = judge.found.items.get_mut(&id).expect("it was just seen");
        match tags {
            Some(tags) => judged.untag = tags,
            None => judged.reason += "; the tag stays, since nothing else shows that it is not the cluster's",
        }
    }
}

/// Any mark of ownership comes first, in case the run is killed between two. `None` if the tags have to stay.
fn tags_to_remove(judge: &Judge<'_>, resource: &Resource) -> Option<Vec<(String, String)>> {
    let identity = &judge.target.identity;
    let is_about_us = |(key, value): &(&str, &str)| {
        let is_a_mark = identity.maps().iter().any(|map| map.get(*key).is_some_and(|own| own == value));
        identity.cluster_keys().contains(key)
            || (is_a_mark && [marks::CLUSTER_UUID, marks::BALANCER_CONTROLLER].contains(key))
    };
    let owned = |(key, value): (&str, &str)| (key.to_owned(), value.to_owned());
    let mut tags: Vec<_> = resource.tag_pairs().filter(is_about_us).map(owned).collect();
    tags.sort_by_key(|(_, value)| value == SHARED);

    let rest = resource.tag_pairs().filter(|tag| !is_about_us(tag)).map(owned).collect();
    let bare = Resource { tags: Some(rest), ..resource.clone() };
    let mut links = resource.links.iter().filter(|link| matches!(link.relation, In | PartOf | GoesWith | BuiltInto));
    let would_be_doomed = identity.matching(&bare).is_some()
        || owns_zone(identity, &bare)
        || (judge.has_a_profiles_name(&bare) && marks::is_untagged(&bare))
        || links.any(|link| !matches!(judge.found.verdict(&link.to), Verdict::Foreign | Verdict::Shared));
    (!would_be_doomed).then_some(tags)
}
