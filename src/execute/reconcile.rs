//! Compares what the run believes with what the cloud shows. The plan is a prediction, and the cloud is the truth.

use std::time::Duration;

use tagsweep_api::{Class, Relation, Resource};

use super::status::Status;
use super::step_table::Entry;
use crate::model::{FailedListing, Identity, Listings, Phase, RunFacts, ScopeListing, Tick, scope_of};

/// How long something that lingers is waited for, when this run did not delete its holder.
const LONGEST_LINGERING: Duration = Duration::from_secs(60);

/// What a new plan shows of an entry that an earlier plan had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    Unchanged,
    /// It was done, and is to be done again.
    Reappeared,
    /// Its resource has gone without us.
    Gone,
    /// It is no longer to be done.
    Dropped,
}

pub fn finding(entry: &Entry, listings: &Listings) -> Finding {
    let is_planned = entry.step.is_some();
    match entry.status {
        Status::Done if is_planned && is_listed_after_its_end(entry, listings) => Finding::Reappeared,
        // The answer to a call in flight will tell.
        Status::Done | Status::Running | Status::Unplanned => Finding::Unchanged,
        _ if is_planned => Finding::Unchanged,
        _ if entry.phase == Phase::Remove && is_shown_gone(&entry.resource, listings) => Finding::Gone,
        _ => Finding::Dropped,
    }
}

/// Its absence shows nothing if its kind could not be listed.
fn is_shown_gone(resource: &Resource, listings: &Listings) -> bool {
    let mut failures = listings.of_scope(&scope_of(resource)).into_iter().flat_map(ScopeListing::failures);
    listings.get(&resource.id).is_none() && !failures.any(|failure| failure.gap.what == resource.kind.name)
}

fn is_listed_after_its_end(entry: &Entry, listings: &Listings) -> bool {
    let listed = listings.of_scope(&scope_of(&entry.resource)).map_or(Tick::START, ScopeListing::started);
    // The other steps are planned again whether or not they were done.
    let shows_in_listings = matches!(entry.phase, Phase::Remove | Phase::Untag);
    shows_in_listings && entry.history.ended.is_some_and(|ended| listed > ended.tick)
}

/// A failure that the scope's last listing did not have. To take such a listing would make resources seem gone.
pub fn new_failure<'a>(listing: &'a ScopeListing, listings: &Listings) -> Option<&'a FailedListing> {
    let earlier = listings.of_scope(&listing.scope)?;
    let is_known = |failure: &FailedListing| {
        earlier.failures().any(|known| known.gap.what == failure.gap.what && known.zone == failure.zone)
    };
    listing.failures().find(|failure| !is_known(failure))
}

/// Whether a presence check worked, and shows no machine of the cluster's that the listings lack.
pub fn shows_nothing_new(presence: &ScopeListing, identity: &Identity, listings: &Listings) -> bool {
    let machines = presence.resources().filter(|resource| resource.class == Class::Machine);
    let mut ours = machines.filter(|machine| identity.matches(machine) || identity.lives_in(machine));
    presence.failures().next().is_none() && ours.all(|machine| listings.get(&machine.id).is_some())
}

/// Whether it has outlived a holder that was gone, or going, before this run, and shows no sign of following.
pub fn is_left_behind(entry: &Entry, facts: &RunFacts) -> bool {
    let resource = &entry.resource;
    let we_deleted_its_holder = facts.orphans.contains(&resource.id)
        || resource.linked(Relation::GoesWith).any(|holder| facts.deleted.contains(holder));
    let has_lingered = entry.history.started.is_some_and(|started| started.elapsed() > LONGEST_LINGERING);
    resource.kind.lingers && !we_deleted_its_holder && has_lingered
}
