//! The calls that are queued and in flight, by kind.

use std::collections::{BTreeMap, VecDeque};

use tagsweep_api::Id;

use crate::model::{EntryId, Phase, Region, Step};

/// Calls of one kind in flight at once. The rest wait here, where a new plan can still stop them.
const MOST_IN_FLIGHT: usize = 32;

/// One kind's calls.
#[derive(Debug, Default)]
struct Queue {
    waiting: VecDeque<EntryId>,
    in_flight: usize,
    /// The first entry's tags are being read again.
    is_paused: bool,
}

/// No kind has more than `MOST_IN_FLIGHT` calls out, and each kind's entries leave in the order in which they came.
#[derive(Debug, Default)]
pub struct Calls(BTreeMap<&'static str, Queue>);

impl Calls {
    pub fn enqueue(&mut self, kind: &'static str, entry: EntryId) {
        self.queue(kind).waiting.push_back(entry);
    }

    /// The names of the kinds that have had a call, in order.
    pub fn kinds(&self) -> Vec<&'static str> {
        self.0.keys().copied().collect()
    }

    /// The kind's next entry, if there is room for another call beside those that are being put together.
    pub fn next(&mut self, kind: &'static str, batches: &Batches) -> Option<EntryId> {
        let queue = self.queue(kind);
        let has_room = queue.in_flight + batches.all.len() < MOST_IN_FLIGHT;
        if has_room && !queue.is_paused { queue.waiting.pop_front() } else { None }
    }

    /// Puts an entry back at the head of its queue, and lets nothing leave until `resume`.
    pub fn pause_at(&mut self, kind: &'static str, entry: EntryId) {
        let queue = self.queue(kind);
        queue.waiting.push_front(entry);
        queue.is_paused = true;
    }

    pub fn resume(&mut self, kind: &'static str) {
        self.queue(kind).is_paused = false;
    }

    pub fn waiting(&self, kind: &'static str) -> impl Iterator<Item = EntryId> {
        self.0.get(kind).into_iter().flat_map(|queue| queue.waiting.iter().copied())
    }

    /// Counts the batches as in flight, and returns each one's entries.
    pub fn send(&mut self, kind: &'static str, batches: Batches) -> Vec<Vec<EntryId>> {
        self.queue(kind).in_flight += batches.all.len();
        batches.all
    }

    pub fn answered(&mut self, kind: &'static str) {
        self.queue(kind).in_flight -= 1;
    }

    pub fn any_in_flight(&self) -> bool {
        self.0.values().any(|queue| queue.in_flight > 0)
    }

    fn queue(&mut self, kind: &'static str) -> &mut Queue {
        self.0.entry(kind).or_default()
    }
}

/// What deletes must have in common to share a call.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BatchKey {
    region: Option<Region>,
    providers_key: Option<Id>,
}

/// Entries of one kind, put together into calls. Only deletes share a call, and only as many as the kind allows.
#[derive(Default)]
pub struct Batches {
    all: Vec<Vec<EntryId>>,
    /// For each key, where in `all` its latest batch is.
    latest: BTreeMap<BatchKey, usize>,
}

impl Batches {
    pub fn add(&mut self, entry: EntryId, step: &Step) {
        let resource = &step.resource;
        if step.phase != Phase::Remove {
            return self.all.push(vec![entry]);
        }
        let key = BatchKey { region: resource.region.clone(), providers_key: resource.batch_key.clone() };
        match self.latest.get(&key).map(|latest| &mut self.all[*latest]) {
            Some(batch) if batch.len() < resource.kind.batch => batch.push(entry),
            _ => {
                self.latest.insert(key, self.all.len());
                self.all.push(vec![entry]);
            }
        }
    }
}
