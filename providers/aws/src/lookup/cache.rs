//! Remembers what the lookups have found in one account, so that later listings read only what is new or has changed.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tagsweep_api::{Kind, Resource};
use tokio::time::Instant;

/// A region, and a kind's name.
type Place = (Arc<str>, &'static str);

/// A resource that was found once is looked up by every later listing, whether or not the tag index lists it.
#[derive(Default)]
pub struct LookupCache(Mutex<State>);

/// What the cache holds. Resources are known by their ARNs.
#[derive(Default)]
struct State {
    found: HashMap<Place, HashSet<String>>,
    /// Without those that are to be read again.
    read: HashMap<String, Resource>,
    /// Until when each may still be shown by its service.
    deleted: HashMap<String, Instant>,
    ended_searches: HashSet<Place>,
}

/// What is known of one ARN.
pub enum Cached {
    Unknown,
    Read(Box<Resource>),
    /// This run has deleted it, and its service may not say so yet.
    JustDeleted,
}

impl LookupCache {
    pub fn get(&self, arn: &str) -> Cached {
        let state = self.state();
        if state.deleted.get(arn).is_some_and(|until| Instant::now() < *until) {
            return Cached::JustDeleted;
        }
        state.read.get(arn).map_or(Cached::Unknown, |resource| Cached::Read(Box::new(resource.clone())))
    }

    /// The ARNs of a kind that existed when they were last read.
    pub fn arns(&self, region: &Arc<str>, kind: &Kind) -> Vec<String> {
        self.state().found.get(&(region.clone(), kind.name)).into_iter().flatten().cloned().collect()
    }

    /// Stores what a read gave. `None` means that the resource is gone.
    pub fn remember(&self, region: &Arc<str>, kind: &Kind, arn: &str, read: Option<Resource>) {
        let mut state = self.state();
        let found = state.found.entry((region.clone(), kind.name)).or_default();
        if let Some(resource) = read {
            found.insert(arn.to_owned());
            state.read.insert(arn.to_owned(), resource);
        } else {
            found.remove(arn);
            state.read.remove(arn);
        }
    }

    /// Makes the next listing read it again.
    pub fn forget(&self, arn: &str) {
        self.state().read.remove(arn);
    }

    /// Takes a resource for gone during the time for which its service may go on showing it.
    pub fn note_deleted(&self, arn: &str, still_shown_for: Duration) {
        self.state().deleted.insert(arn.to_owned(), Instant::now() + still_shown_for);
    }

    pub fn is_search_over(&self, region: &Arc<str>, kind: &Kind) -> bool {
        self.state().ended_searches.contains(&(region.clone(), kind.name))
    }

    pub fn end_search(&self, region: &Arc<str>, kind: &Kind) {
        self.state().ended_searches.insert((region.clone(), kind.name));
    }

    pub fn resume_searches(&self, region: &str) {
        self.state().ended_searches.retain(|(ended_in, _)| **ended_in != *region);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("no holder panics")
    }
}
