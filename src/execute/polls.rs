//! Decides when to ask after pending deletes: one call for all of a kind, and often only where it can matter.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use tagsweep_api::Resource;
use tokio::time::Instant;

const BRISK: Duration = Duration::from_millis(700);
const LEISURELY: Duration = Duration::from_secs(5);

/// A usual wait, a kind's name and a region, so that the slowest kind sorts last.
pub type Key = (Duration, &'static str, Option<Arc<str>>);

struct Group {
    members: BTreeSet<usize>,
    since: Instant,
    /// When it was last asked, or else made.
    asked: Instant,
    urgent: bool,
    in_flight: bool,
}

#[derive(Default)]
pub struct Polls(BTreeMap<Key, Group>);

fn key(resource: &Resource) -> Key {
    (resource.kind.usual_wait, resource.kind.name, resource.region.clone())
}

impl Polls {
    /// `urgent` says that it may well be gone already.
    pub fn add(&mut self, entry: usize, resource: &Resource, urgent: bool) {
        let now = Instant::now();
        let new = || Group { members: BTreeSet::new(), since: now, asked: now, urgent: false, in_flight: false };
        let group = self.0.entry(key(resource)).or_insert_with(new);
        group.members.insert(entry);
        group.urgent |= urgent;
    }

    pub fn remove(&mut self, entry: usize, resource: &Resource) {
        let key = key(resource);
        if self.0.get_mut(&key).is_some_and(|group| group.members.remove(&entry) && group.members.is_empty()) {
            self.0.remove(&key);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The run cannot end before its slowest kind does, so only that one is asked briskly, once it is about due.
    fn due(&self, key: &Key, group: &Group) -> Instant {
        let waited = group.asked - group.since;
        let slow = waited.clamp(BRISK, LEISURELY.max(waited / 60));
        let pause = match key.0.checked_sub(waited) {
            _ if group.urgent => Duration::ZERO,
            _ if self.0.last_key_value().is_some_and(|(slowest, _)| slowest != key) => slow,
            Some(early) => (waited / 4).min(early).clamp(BRISK, LEISURELY),
            None => BRISK.max(waited / 120),
        };
        group.asked + pause
    }

    pub fn next(&self) -> Option<Instant> {
        self.0.iter().filter(|(_, group)| !group.in_flight).map(|(key, group)| self.due(key, group)).min()
    }

    pub fn take_due(&mut self) -> Vec<(Key, Vec<usize>)> {
        let now = Instant::now();
        let due = self.0.iter().filter(|(key, group)| !group.in_flight && self.due(key, group) <= now);
        let due: Vec<_> = due.map(|(key, group)| (key.clone(), group.members.iter().copied().collect())).collect();
        for (key, _) in &due {
            let group = self.0.get_mut(key).expect("it was just seen");
            (group.asked, group.urgent, group.in_flight) = (now, false, true);
        }
        due
    }

    pub fn answered(&mut self, key: &Key) {
        if let Some(group) = self.0.get_mut(key) {
            group.in_flight = false;
        }
    }
}
