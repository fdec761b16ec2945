//! Finds why a verdict cannot be relied on. Pure code.

use tagsweep_api::Scope;

use super::assessment::{Doubt, Verdict};
use super::basis::Basis;
use crate::gaps;
use crate::inventory::home_among;
use crate::model::{Cluster, ControlPlane, FailedListing, ScopeListing, TagPattern, is_permanent};

/// The first doubt about a verdict, if there is one. `verdict` is what the rules alone say.
pub fn find(basis: Basis<'_>, cluster: &Cluster, verdict: Verdict) -> Option<Doubt> {
    if verdict == Verdict::Kept {
        // Such a gap would hold up every cluster that falls due, so it is told before the first one does.
        return kind_not_listed(basis, cluster);
    }
    home_among(cluster, basis.elsewhere)
        .map(Doubt::LivesElsewhere)
        .or_else(|| basis.unread.iter().find_map(|failure| unread_region(basis, cluster, failure)))
        .or_else(|| kind_not_listed(basis, cluster))
        .or_else(|| tags_unread(basis, cluster))
        .or_else(|| control_plane_unread(cluster))
        .or_else(|| nearly_kept(basis, cluster))
}

fn unread_region(basis: Basis<'_>, cluster: &Cluster, failure: &FailedListing) -> Option<Doubt> {
    let region = failure.region()?;
    let is_accepted = failure.is_permanent() && basis.accepted_gaps.iter().any(|accepted| accepted == region);
    let failure_in = |doubt: fn(Box<FailedListing>) -> Doubt| Some(doubt(Box::new(failure.clone())));
    if cluster.regions.iter().any(|own| **own == *region) {
        return failure_in(Doubt::ResourcesInUnread);
    }
    if cluster.api_regions.contains(region) {
        return failure_in(if is_accepted { Doubt::RecordsPointToAcceptedGap } else { Doubt::RecordsPointToUnread });
    }
    // A cluster with a trace in a region that we can read is taken not to live in one that a policy forbids.
    // A set's storage is no such trace: its cluster may be anywhere.
    let has_trace = !cluster.regions.is_empty() && !cluster.is_set();
    if cluster.has_home() || is_accepted || (has_trace && failure.is_denied()) {
        return None;
    }
    failure_in(Doubt::MayLiveInUnread)
}

fn kind_not_listed(basis: Basis<'_>, cluster: &Cluster) -> Option<Doubt> {
    let may_hold_its_resources = |listing: &&ScopeListing| match &listing.scope {
        // A region that could not be read at all has been dealt with.
        Scope::Region(region) => listing.was_read() && (cluster.regions.is_empty() || cluster.regions.contains(region)),
        _ => true,
    };
    let mut listings = basis.listings.scopes().filter(may_hold_its_resources);
    let failure = listings.find_map(|listing| gaps::hiding_tags(listing, basis.index_covers, basis.accepted_gaps))?;
    Some(Doubt::KindNotListed(Box::new(failure.clone())))
}

fn tags_unread(basis: Basis<'_>, cluster: &Cluster) -> Option<Doubt> {
    let hidden = basis.listings.unreadable().find(|resource| {
        cluster.conventions().is_named_like(&cluster.id, resource) || Some(&resource.name) == cluster.domain.as_ref()
    })?;
    Some(Doubt::TagsUnread(hidden.clone()))
}

fn control_plane_unread(cluster: &Cluster) -> Option<Doubt> {
    match &cluster.control_plane {
        Some(ControlPlane::Unknown(problem)) if !is_permanent(problem) => {
            Some(Doubt::ControlPlaneUnread(cluster.control_plane_service()?, problem.clone()))
        }
        _ => None,
    }
}

fn nearly_kept(basis: Basis<'_>, cluster: &Cluster) -> Option<Doubt> {
    let near_miss_of =
        |tag: &TagPattern| cluster.own.iter().find_map(|resource| tag.near_miss_on(cluster.conventions(), resource));
    let near_miss = basis.rules.keep_tags.iter().find_map(near_miss_of)?;
    Some(Doubt::NearlyKept(Box::new(near_miss)))
}
