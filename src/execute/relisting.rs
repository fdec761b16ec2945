//! Decides when to list a scope again, and knows whether the latest listings are fresh enough to end on.

use std::collections::BTreeMap;
use std::time::Duration;

use tagsweep_api::Scope;
use tokio::time::Instant;

use super::open_work::OpenWork;
use crate::model::{FailedListing, Listings, Region, Tick};

/// While machines die, a presence check finds the ones that they launch.
const PRESENCE_CHECK_EVERY: Duration = Duration::from_secs(15);
/// During a long wait, a full listing finds what has changed meanwhile.
const FULL_LISTING_EVERY: Duration = Duration::from_secs(180);
/// Added to the pause before a listing for each time in a row that it has failed.
const PAUSE_PER_FAILURE: Duration = Duration::from_secs(2);
const MOST_FAILURES: u32 = 3;

/// What is known of one scope's listings.
#[derive(Debug)]
struct Watch {
    /// When the latest good listing began.
    listed: Tick,
    /// When we last changed something in it.
    changed: Tick,
    /// When a new listing was last asked for.
    wanted: Tick,
    /// When the latest listing ended, good or not.
    ended: Instant,
    is_in_flight: bool,
    /// In a row.
    failures: u32,
    last_failure: Option<FailedListing>,
}

impl Watch {
    fn new(listed: Tick) -> Watch {
        Watch {
            listed,
            changed: Tick::START,
            wanted: Tick::START,
            ended: Instant::now(),
            is_in_flight: false,
            failures: 0,
            last_failure: None,
        }
    }

    fn is_wanted(&self) -> bool {
        self.wanted > self.listed
    }

    fn end(&mut self) {
        self.is_in_flight = false;
        self.ended = Instant::now();
    }

    fn at_once(&self, since: Tick) -> Due {
        Due { at: self.ended + PAUSE_PER_FAILURE * self.failures, since }
    }

    fn after(&self, pause: Duration) -> Due {
        Due { at: self.ended + pause, since: self.listed }
    }
}

/// When a scope is next to be listed, and after which tick that listing must have begun.
#[derive(Clone, Copy, Debug)]
struct Due {
    at: Instant,
    since: Tick,
}

/// A listing to make.
#[derive(Debug, PartialEq, Eq)]
pub struct Request {
    pub scope: Scope,
    pub since: Tick,
}

/// No run ends before each scope has been listed, or has failed for good, after our last change in it and after the
/// last machine's end. A scope has at most one listing in flight.
#[derive(Debug)]
pub struct Relisting {
    watches: BTreeMap<Scope, Watch>,
    /// Until then, the cluster could make new things anywhere.
    last_machine_ended: Tick,
    /// The machine's end after which listings were last prepared.
    prepared_after: Tick,
}

impl Relisting {
    /// If the listings lack the global scope, it is taken to be on its way.
    pub fn new(listings: &Listings) -> Relisting {
        let mut watches = BTreeMap::from([(Scope::Identity, Watch { is_in_flight: true, ..Watch::new(Tick::START) })]);
        for listing in listings.scopes() {
            watches.insert(listing.scope.clone(), Watch::new(listing.started()));
            if let Scope::Region(region) = &listing.scope {
                watches.insert(Scope::Presence(region.clone()), Watch::new(listing.started()));
            }
        }
        Relisting { watches, last_machine_ended: Tick::START, prepared_after: Tick::START }
    }

    /// We have changed something in the scope.
    pub fn changed(&mut self, scope: &Scope, now: Tick) {
        self.watch(scope).changed = now;
    }

    /// Asks for a listing that begins after `now`, without waiting for the scope's steps to end.
    pub fn want(&mut self, scope: &Scope, now: Tick) {
        self.watch(scope).wanted = now;
    }

    pub fn machine_ended(&mut self, now: Tick) {
        self.last_machine_ended = now;
    }

    /// A region's full listing serves as its presence check too.
    pub fn succeeded(&mut self, scope: &Scope, started: Tick) {
        let watch = self.watch(scope);
        watch.end();
        watch.failures = 0;
        watch.last_failure = None;
        watch.listed = watch.listed.max(started);
        if let Scope::Region(region) = scope {
            let presence = self.watch(&Scope::Presence(region.clone()));
            presence.listed = presence.listed.max(started);
        }
    }

    pub fn failed(&mut self, failure: FailedListing, now: Tick) {
        let watch = self.watch(&failure.scope);
        watch.end();
        watch.wanted = now;
        watch.failures += 1;
        watch.last_failure = Some(failure);
    }

    /// A presence check saw something new or failed, so only a full listing can tell.
    pub fn presence_is_unclear(&mut self, region: &Region, now: Tick) {
        self.watch(&Scope::Presence(region.clone())).end();
        self.want(&Scope::Region(region.clone()), now);
    }

    pub fn next_due(&self, work: &OpenWork) -> Option<Instant> {
        self.watches.keys().filter_map(|scope| self.due(scope, work)).map(|due| due.at).min()
    }

    /// The listings to make now. Each counts as in flight until its end is told.
    pub fn take_due(&mut self, work: &OpenWork) -> Vec<Request> {
        let request = |scope: &Scope| {
            let due = self.due(scope, work).filter(|due| due.at <= Instant::now())?;
            Some(Request { scope: scope.clone(), since: due.since })
        };
        let requests: Vec<_> = self.watches.keys().filter_map(request).collect();
        for request in &requests {
            self.watch(&request.scope).is_in_flight = true;
        }
        requests
    }

    /// Every region, once after the last machine has ended. At other times there are none.
    pub fn take_regions_to_prepare(&mut self, work: &OpenWork) -> Vec<Region> {
        if work.has_machines() || self.prepared_after == self.last_machine_ended {
            return Vec::new();
        }
        self.prepared_after = self.last_machine_ended;
        let region = |scope: &Scope| match scope {
            Scope::Region(region) => Some(region.clone()),
            _ => None,
        };
        self.watches.keys().filter_map(region).collect()
    }

    /// Whether every region has been checked since the last machine's end, and no new machine was found.
    pub fn are_machines_gone(&self, work: &OpenWork) -> bool {
        let mut presence_checks = self.watches.iter().filter(|(scope, _)| matches!(scope, Scope::Presence(_)));
        !work.has_machines() && presence_checks.all(|(_, watch)| watch.listed > self.last_machine_ended)
    }

    /// Whether a listing is in flight, or one that is more than routine is due.
    pub fn is_listing(&self, work: &OpenWork) -> bool {
        self.watches.iter().any(|(scope, watch)| {
            let is_more_than_routine = |due: Due| due.at < watch.ended + PRESENCE_CHECK_EVERY;
            watch.is_in_flight || self.due(scope, work).is_some_and(is_more_than_routine)
        })
    }

    /// For each scope whose latest listing failed, why.
    pub fn failures(&self) -> impl Iterator<Item = &FailedListing> {
        self.watches.values().filter_map(|watch| watch.last_failure.as_ref())
    }

    fn watch(&mut self, scope: &Scope) -> &mut Watch {
        self.watches.get_mut(scope).expect("every resource comes from a watched scope")
    }

    fn due(&self, scope: &Scope, work: &OpenWork) -> Option<Due> {
        let watch = &self.watches[scope];
        if watch.is_in_flight || watch.failures >= MOST_FAILURES {
            return None;
        }
        match scope {
            Scope::Presence(region) => self.presence_check_due(watch, region, work),
            _ => self.full_listing_due(watch, scope, work),
        }
    }

    fn presence_check_due(&self, watch: &Watch, region: &Region, work: &OpenWork) -> Option<Due> {
        let region = Scope::Region(region.clone());
        let full_listing_follows = self.watches[&region].is_wanted() || !work.is_busy(&region);
        let stale_since = watch.changed.max(self.last_machine_ended);
        if full_listing_follows {
            None
        } else if work.has_machines() {
            Some(watch.after(PRESENCE_CHECK_EVERY))
        } else {
            (watch.listed < stale_since).then(|| watch.at_once(stale_since))
        }
    }

    fn full_listing_due(&self, watch: &Watch, scope: &Scope, work: &OpenWork) -> Option<Due> {
        let stale_since = watch.changed.max(self.last_machine_ended);
        if watch.is_wanted() {
            Some(watch.at_once(watch.wanted))
        } else if work.is_busy(scope) {
            matches!(scope, Scope::Region(_)).then(|| watch.after(FULL_LISTING_EVERY))
        } else if work.has_machines() || watch.listed > stale_since {
            None
        } else {
            Some(watch.at_once(stale_since))
        }
    }
}
