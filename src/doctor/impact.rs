//! What each failed read and each missing permission would do to a destroy. Pure code.
//!
//! It follows `gaps::severity`, for a destroy of a whole cluster that keeps nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tagsweep_api::conventions::GlobalScope;
use tagsweep_api::{Cause, Conventions, Gap, Kind, Need, Resource, Scope, Search};

use super::listings::Seen;
use crate::model::{FailedListing, FailedRead, Impact};

pub fn of_reads(
    seen: &Seen,
    conventions: &dyn Conventions,
    search: &Search,
    index_covers: &dyn Fn(&Gap) -> bool,
) -> Vec<(FailedRead, Impact)> {
    let has_index = !seen.failures.iter().any(FailedListing::is_tag_index);
    let mut reads = Vec::new();
    for failure in &seen.failures {
        let impact = of_listing(failure, conventions);
        let holds_reaper = impact == Impact::Limited && !(has_index && index_covers(&failure.gap));
        reads.push((FailedRead::Listing { failure: failure.clone(), holds_reaper }, impact));
    }
    reads.extend(of_unread_tags(seen, search));
    reads.extend(of_indexed(seen, search));
    reads
}

fn of_listing(failure: &FailedListing, conventions: &dyn Conventions) -> Impact {
    if failure.gap.essential {
        let is_listed_meanwhile =
            failure.scope == Scope::Identity && conventions.global_scope() == GlobalScope::Peripheral;
        return if is_listed_meanwhile { Impact::Incomplete } else { Impact::Stops };
    }
    let only_warns =
        if failure.is_tag_index() { failure.problem().cause == Cause::Unsupported } else { failure.is_permanent() };
    if only_warns { Impact::Limited } else { Impact::Incomplete }
}

/// Where no tags of a kind can be read, those of a cluster's own resources cannot either.
fn of_unread_tags(seen: &Seen, search: &Search) -> Vec<(FailedRead, Impact)> {
    let mut by_kind: BTreeMap<_, Vec<&Arc<Resource>>> = BTreeMap::new();
    for resource in &seen.resources {
        by_kind.entry(resource.kind.name).or_default().push(resource);
    }
    let is_named_like_it = |resource: &Arc<Resource>| search.names.iter().any(|name| resource.name.contains(name));
    let mut reads = Vec::new();
    for all in by_kind.into_values() {
        let unread: Vec<_> = all.iter().copied().filter(|resource| resource.tags.is_none()).cloned().collect();
        if !unread.is_empty() {
            let hides_its_own = unread.len() == all.len() || unread.iter().any(is_named_like_it);
            reads.push((FailedRead::Tags(unread), if hides_its_own { Impact::Incomplete } else { Impact::Limited }));
        }
    }
    reads
}

/// What the tag index shows and its service would not is listed as of no known kind, and a destroy leaves it.
fn of_indexed(seen: &Seen, search: &Search) -> impl Iterator<Item = (FailedRead, Impact)> {
    let mut by_problem: BTreeMap<String, Vec<Arc<Resource>>> = BTreeMap::new();
    for resource in seen.of_clusters(search).filter(|resource| resource.kind.name == Kind::OTHER) {
        if let Some(problem) = resource.obstacle.as_ref().filter(|problem| problem.cause != Cause::Unsupported) {
            by_problem.entry(problem.to_string()).or_default().push(resource.clone());
        }
    }
    by_problem.into_values().map(|resources| (FailedRead::Indexed(resources), Impact::Incomplete))
}

/// A rare kind counts when a cluster has one now.
pub fn of_need(need: Need, seen: &Seen, conventions: &dyn Conventions, search: &Search) -> Impact {
    match need {
        Need::Plan => Impact::Stops,
        Need::SeeEverything | Need::Delete(_) => Impact::Incomplete,
        Need::DeleteRare(kind) if a_cluster_has(kind, seen, conventions, search) => Impact::Incomplete,
        _ => Impact::Limited,
    }
}

/// What cannot have a tag is taken to be the cluster's that it is named after.
fn a_cluster_has(kind: &str, seen: &Seen, conventions: &dyn Conventions, search: &Search) -> bool {
    let keys = seen.of_clusters(search).flat_map(|resource| resource.tag_pairs()).map(|(key, _)| key);
    let clusters: BTreeSet<&str> = keys.filter_map(|key| conventions.cluster_of_key(key)).collect();
    let is_named_after_one = |resource: &Arc<Resource>| clusters.iter().any(|id| resource.name.starts_with(id));
    let mut untaggable = seen.resources.iter().filter(|resource| resource.kind.name == kind && !resource.kind.taggable);
    seen.of_clusters(search).any(|resource| resource.kind.name == kind) || untaggable.any(is_named_after_one)
}
