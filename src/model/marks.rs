//! Reads all of a resource's tags by a platform's conventions.
//!
//! A *claim* is any tag that names a cluster. A *mark* is a tag which says that a cluster owns the resource.

use tagsweep_api::conventions::{Claim, OwnTag, Stake};
use tagsweep_api::{Conventions, Resource, Search};

/// What the resource's tags say about whose it is.
pub fn claims<'a>(conventions: &'a dyn Conventions, resource: &'a Resource) -> impl Iterator<Item = Claim<'a>> {
    resource.tag_pairs().filter_map(|(key, value)| conventions.claim(key, value))
}

/// Whether any tag names a cluster.
pub fn is_claimed(conventions: &dyn Conventions, resource: &Resource) -> bool {
    claims(conventions, resource).next().is_some()
}

/// Whether a tag says that some cluster owns it.
pub fn has_an_owner(conventions: &dyn Conventions, resource: &Resource) -> bool {
    claims(conventions, resource).any(|claim| claim.stake == Stake::Owns)
}

/// The names of the `ccoctl` sets that own a resource.
pub fn sets<'a>(conventions: &'a dyn Conventions, resource: &'a Resource) -> impl Iterator<Item = &'a str> {
    resource.tag_pairs().filter_map(|(key, value)| conventions.set_of_tag(key, value))
}

/// Whether its tags were read, and nobody but tagsweep has written any.
pub fn is_untagged(conventions: &dyn Conventions, resource: &Resource) -> bool {
    let is_our_key = |key: &str| OwnTag::ALL.iter().any(|own| conventions.own_key(*own) == key);
    resource.tags.as_ref().is_some_and(|tags| tags.keys().all(is_our_key))
}

/// The search that finds every cluster.
pub fn any_cluster(conventions: &dyn Conventions) -> Search {
    Search { key_prefixes: conventions.key_prefixes(), ..Search::default() }
}
