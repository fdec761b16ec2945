//! Applies the guards on tags to what a destroy finds only behind its first deletes, when it can no longer refuse.

use std::sync::Arc;

use jiff::Timestamp;
use tagsweep_api::conventions::OwnTag;
use tagsweep_api::{Resource, Scope};

use crate::model::{Extent, Listings, Reprieve, RunFacts, TagPattern, Target};

/// Whether a whole cluster's destroy begins before all is listed, with no plan that the guards have seen in full.
pub fn need_late_check(listings: &Listings, target: &Target) -> bool {
    let is_partly_listed = listings.has_preliminary() || listings.of_scope(&Scope::Identity).is_none();
    is_partly_listed && target.extent == Extent::Whole && target.consent.is_none()
}

/// The key of a tag that would have refused the run: a misspelt keep tag, or a reprieve that holds.
pub fn refusing_tag(target: &Target, facts: &RunFacts, resource: &Arc<Resource>) -> Option<String> {
    let conventions = target.conventions();
    if let Some(near_miss) = TagPattern::built_in(conventions).near_miss_on(conventions, resource) {
        return Some(near_miss.found.key);
    }
    let has_reprieve = match Reprieve::among(conventions, [resource].into_iter()) {
        Ok(found) => found.is_some_and(|reprieve| reprieve.holds_at(Timestamp::now())),
        Err(_) => true,
    };
    (has_reprieve && !facts.ignores_reprieves).then(|| conventions.own_key(OwnTag::KeepUntil))
}
