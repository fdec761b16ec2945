//! Applies the guards on tags to what a destroy finds only behind its first deletes, when it can no longer refuse.

use std::sync::Arc;

use jiff::Timestamp;
use tagsweep_api::Resource;
use tagsweep_api::conventions::OwnTag;

use crate::model::{Extent, Listings, Reprieve, RunFacts, TagPattern, Target};

/// Whether a whole cluster's destroy begins before all is listed, with no plan that the guards have seen in full.
pub fn need_late_check(listings: &Listings, target: &Target) -> bool {
    listings.are_partial() && target.extent == Extent::Whole && target.consent.is_none()
}

/// The key of a tag that is nearly the keep tag.
pub fn misspelt_keep_tag(target: &Target, resource: &Arc<Resource>) -> Option<String> {
    let conventions = target.conventions();
    TagPattern::built_in(conventions).near_miss_on(conventions, resource).map(|near_miss| near_miss.found.key)
}

/// The key of a reprieve that holds or cannot be read, unless the run overrules reprieves.
pub fn reprieve_tag(target: &Target, facts: &RunFacts, resource: &Arc<Resource>) -> Option<String> {
    let conventions = target.conventions();
    let has_reprieve = match Reprieve::among(conventions, [resource].into_iter()) {
        Ok(found) => found.is_some_and(|reprieve| reprieve.holds_at(Timestamp::now())),
        Err(_) => true,
    };
    (has_reprieve && !facts.ignores_reprieves).then(|| conventions.own_key(OwnTag::KeepUntil))
}
