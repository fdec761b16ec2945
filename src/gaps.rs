//! What a listing that failed means for a cluster. Pure code.

use std::collections::BTreeMap;

use tagsweep_api::conventions::GlobalScope;
use tagsweep_api::{Cause, Detail, Gap, Kind, Resource, Scope, infra_id};

use crate::model::{Extent, FailedListing, Listings, Ownership, ScopeListing, Target, Warning};

/// Up to this many denied kinds each get a warning that says what was denied. More share one.
const MOST_DENIALS_IN_FULL: usize = 2;

/// How much a failed listing matters to a destroy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    /// The rest can go, but the cluster cannot be called gone.
    Incomplete,
    /// No plan can be made without it.
    Essential,
}

/// How much this failed listing matters to the destroy of this cluster.
pub fn severity(failure: &FailedListing, listings: &Listings, target: &Target, ownership: &Ownership) -> Severity {
    let zone = failure.zone.as_ref().and_then(|id| listings.get(id));
    let is_its_zone = zone.is_some_and(|zone| target.identity.owns_zone(zone) || target.identity.shares(zone));
    let is_essential = failure.gap.essential || is_its_zone;

    let kind = if failure.is_tag_index() { Kind::OTHER } else { failure.gap.what };
    // A kind that is kept need not be seen, unless other resources depend on it.
    if target.keep_value_for(kind).is_some() && !(is_essential && may_block_others(failure, target)) {
        return Severity::Warning;
    }
    if is_essential {
        return Severity::Essential;
    }
    let may_hide_leftovers = match zone {
        Some(zone) => holds_public_records(zone, target, ownership),
        None if failure.is_tag_index() => failure.problem().cause != Cause::Unsupported,
        None => !failure.is_permanent(),
    };
    if may_hide_leftovers && target.extent == Extent::Whole && !failure.is_accepted(&target.accepted_gaps) {
        Severity::Incomplete
    } else {
        Severity::Warning
    }
}

fn may_block_others(failure: &FailedListing, target: &Target) -> bool {
    let conventions = target.conventions();
    let has_dependencies = match failure.scope {
        Scope::Region(_) => true,
        Scope::Identity => conventions.global_scope() != GlobalScope::Peripheral,
        Scope::Presence(_) | Scope::Zones => false,
    };
    has_dependencies && !conventions.stands_alone(failure.gap.what)
}

/// Whether this is where the installer writes public records: the zone of the cluster's domain or its base domain.
fn holds_public_records(zone: &Resource, target: &Target, ownership: &Ownership) -> bool {
    let is_its_zone = |domain: &String| *domain == zone.name || base_of(domain, target) == Some(&zone.name);
    matches!(zone.detail, Detail::Zone { private: false, .. }) && ownership.domains.iter().any(is_its_zone)
}

/// A cluster's name may have dots in it. Where it is not known, it is taken to be one label.
fn base_of<'a>(domain: &'a str, target: &Target) -> Option<&'a str> {
    match target.identity.infra_id().and_then(|id| infra_id::name_in_domain(id, domain)) {
        Some(name) if name != domain => domain[name.len()..].strip_prefix('.'),
        _ => domain.split_once('.').map(|(_, parent)| parent),
    }
}

/// The failure in this scope that is most likely to hide a keep tag from the reaper.
pub fn hiding_tags<'a>(
    listing: &'a ScopeListing,
    index_covers: &dyn Fn(&Gap) -> bool,
    accepted_gaps: &[String],
) -> Option<&'a FailedListing> {
    let has_index = !listing.failures().any(FailedListing::is_tag_index);
    let may_hide = |failure: &&FailedListing| {
        let is_covered = failure.is_permanent() && has_index && index_covers(&failure.gap);
        // Records have no tags.
        failure.zone.is_none() && !is_covered && !failure.is_accepted(accepted_gaps)
    };
    listing.failures().filter(may_hide).min_by_key(|failure| (failure.is_permanent(), !failure.is_tag_index()))
}

/// Few warnings for many failures: one for each kind, or one for all the rare kinds that are denied.
pub fn warnings<'a>(failures: impl Iterator<Item = &'a FailedListing>) -> Vec<Warning> {
    let mut by_kind: BTreeMap<_, Vec<FailedListing>> = BTreeMap::new();
    for failure in failures {
        by_kind.entry((&failure.zone, failure.gap.what)).or_default().push(failure.clone());
    }
    let is_denied_kind =
        |failure: &FailedListing| failure.is_denied() && !failure.is_tag_index() && failure.zone.is_none();
    let (denied, others): (Vec<_>, Vec<_>) = by_kind.into_values().partition(|same| same.iter().all(is_denied_kind));

    let mut warnings: Vec<_> = others.into_iter().map(Warning::NotListed).collect();
    if denied.len() <= MOST_DENIALS_IN_FULL {
        warnings.extend(denied.into_iter().map(Warning::NotListed));
    } else {
        warnings.push(Warning::KindsDenied(denied.iter().map(|same| same[0].gap.what).collect()));
    }
    warnings
}
