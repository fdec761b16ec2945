//! The record of what calls have changed, from which a run is judged.

use std::collections::BTreeMap;

/// A resource's position in its world, counted from 0. Keys are never reused.
pub type Key = usize;
/// The number of the cluster that a resource was built for.
pub type Owner = usize;
/// A resource's tags, or whatever its platform calls them.
pub type Tags = BTreeMap<String, String>;

/// What a call did to one resource.
#[derive(Debug)]
pub enum Change {
    /// A call named it, and its delete was accepted.
    Deleted,
    /// A call gave up the time in which its delete could be undone. That is harm, whoever owns it.
    Erased,
    /// It went along with something that was deleted.
    Vanished,
    /// It was detached from that resource.
    Unlinked(Key),
    /// One of its tags was set or removed.
    Tagged { key: String, before: Option<String> },
    /// Something else of it was changed, such as "its protection".
    Altered(&'static str),
}

/// Every change that a call made, in order. A test's own changes are not in it.
#[derive(Default)]
pub struct Journal {
    changes: Vec<(Key, Change)>,
    /// Requests that no correct client sends.
    pub(super) violations: Vec<String>,
}

impl Journal {
    pub fn record(&mut self, key: Key, change: Change) {
        self.changes.push((key, change));
    }

    pub fn changes(&self) -> &[(Key, Change)] {
        &self.changes
    }
}
