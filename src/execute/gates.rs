//! The steps that wait for nothing but a condition on the whole run.

use std::collections::BTreeMap;

use crate::model::{EntryId, Gate};

/// An entry that is parked here comes out again as soon as its gate is found open.
#[derive(Debug, Default)]
pub struct Gates(BTreeMap<Gate, Vec<EntryId>>);

impl Gates {
    pub fn park(&mut self, gate: Gate, entry: EntryId) {
        self.0.entry(gate).or_default().push(entry);
    }

    /// The gates at which entries wait, the earliest first.
    pub fn in_use(&self) -> Vec<Gate> {
        self.0.keys().copied().collect()
    }

    /// Takes out all who wait at a gate, in the order in which they came.
    pub fn open(&mut self, gate: Gate) -> Vec<EntryId> {
        self.0.remove(&gate).unwrap_or_default()
    }
}
