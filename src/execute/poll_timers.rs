//! When to ask after pending deletes: one call for all of a kind, and often only where it can matter.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use tagsweep_api::{Conventions, Resource};
use tokio::time::Instant;

use crate::model::{EntryId, Region};

const SHORTEST_PAUSE: Duration = Duration::from_millis(700);
/// The pause while the run waits for the last few of its slow deletes.
const FINAL_PAUSE: Duration = Duration::from_millis(250);
/// Only a delete that has taken many minutes is asked after less often than this.
const USUAL_LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// The deletes that one call asks after. The slowest kind sorts last.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PollKey {
    usual_wait: Duration,
    kind: &'static str,
    region: Option<Region>,
}

impl PollKey {
    fn of(resource: &Resource) -> PollKey {
        PollKey { usual_wait: resource.kind.usual_wait, kind: resource.kind.name, region: resource.region.clone() }
    }
}

/// When to ask after a delete for the first time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstPoll {
    /// It may well be gone already.
    AtOnce,
    AfterPause,
}

/// The pending deletes of one key.
#[derive(Debug)]
struct Group {
    entries: BTreeSet<EntryId>,
    /// The most entries that it has had.
    largest: usize,
    made: Instant,
    /// When it was last asked after, or else made.
    asked: Instant,
    is_urgent: bool,
    is_in_flight: bool,
}

impl Group {
    /// Whether its slow deletes have had their usual time, and only the last one or the last tenth is left.
    fn is_nearly_done(&self, key: &PollKey) -> bool {
        let are_due = !key.usual_wait.is_zero() && self.asked - self.made >= key.usual_wait;
        are_due && self.entries.len() <= self.largest.div_ceil(10)
    }
}

/// A poll to make.
#[derive(Debug)]
pub struct Poll {
    pub key: PollKey,
    pub entries: Vec<EntryId>,
    /// These are the last slow deletes, so that every call after their end adds to the run's time.
    pub is_final: bool,
}

/// Every pending entry is in one group, no group is empty, and a group is not due while its poll is in flight.
#[derive(Debug, Default)]
pub struct PollTimers {
    groups: BTreeMap<PollKey, Group>,
    /// Slow deletes wait for each other, so the run cannot end before any of them does.
    are_all_kinds_urgent: bool,
}

impl PollTimers {
    pub fn new(conventions: &dyn Conventions) -> PollTimers {
        PollTimers { groups: BTreeMap::new(), are_all_kinds_urgent: conventions.has_chains_of_slow_deletes() }
    }

    pub fn add(&mut self, entry: EntryId, resource: &Resource, first_poll: FirstPoll) {
        let now = Instant::now();
        let new = || Group {
            entries: BTreeSet::new(),
            largest: 0,
            made: now,
            asked: now,
            is_urgent: false,
            is_in_flight: false,
        };
        let group = self.groups.entry(PollKey::of(resource)).or_insert_with(new);
        group.entries.insert(entry);
        group.largest = group.largest.max(group.entries.len());
        group.is_urgent |= first_poll == FirstPoll::AtOnce;
    }

    pub fn remove(&mut self, entry: EntryId, resource: &Resource) {
        let key = PollKey::of(resource);
        let Some(group) = self.groups.get_mut(&key) else { return };
        group.entries.remove(&entry);
        if group.entries.is_empty() {
            self.groups.remove(&key);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.groups.keys().filter_map(|key| self.due(key)).min()
    }

    /// The polls to make now. Each counts as in flight until it is `answered`.
    pub fn take_due(&mut self) -> Vec<Poll> {
        let now = Instant::now();
        let due: Vec<_> =
            self.groups.keys().filter(|key| self.due(key).is_some_and(|due| due <= now)).cloned().collect();
        let mut polls = Vec::new();
        for key in due {
            let is_final = self.is_final(&key);
            let group = self.groups.get_mut(&key).expect("it was just seen");
            group.asked = now;
            group.is_urgent = false;
            group.is_in_flight = true;
            polls.push(Poll { entries: group.entries.iter().copied().collect(), key, is_final });
        }
        polls
    }

    pub fn answered(&mut self, key: &PollKey) {
        if let Some(group) = self.groups.get_mut(key) {
            group.is_in_flight = false;
        }
    }

    /// Whether the slowest kind is nearly done, so that the time between polls adds to the run's.
    fn may_end_at_any_moment(&self) -> bool {
        let slowest = self.groups.last_key_value();
        !self.are_all_kinds_urgent && slowest.is_some_and(|(key, group)| group.is_nearly_done(key))
    }

    fn is_final(&self, key: &PollKey) -> bool {
        self.may_end_at_any_moment() && self.groups[key].is_nearly_done(key)
    }

    /// The run cannot end before its slowest kind does, so only that one is asked after often, once it is about due.
    /// When it is nearly done the others are too, since what waits for them would otherwise be left for the end.
    fn due(&self, key: &PollKey) -> Option<Instant> {
        let group = self.groups.get(key).filter(|group| !group.is_in_flight)?;
        let waited = group.asked - group.made;
        let is_slowest = self.groups.last_key_value().is_some_and(|(slowest, _)| slowest == key);
        let may_delay_the_end = is_slowest || self.are_all_kinds_urgent || self.may_end_at_any_moment();
        let pause = if group.is_urgent {
            Duration::ZERO
        } else if self.is_final(key) {
            FINAL_PAUSE.max(waited / 240)
        } else if !may_delay_the_end {
            waited.clamp(SHORTEST_PAUSE, USUAL_LONGEST_PAUSE.max(waited / 60))
        } else if let Some(until_usual) = key.usual_wait.checked_sub(waited) {
            (waited / 4).min(until_usual).clamp(SHORTEST_PAUSE, USUAL_LONGEST_PAUSE)
        } else {
            SHORTEST_PAUSE.max(waited / 120)
        };
        Some(group.asked + pause)
    }
}
