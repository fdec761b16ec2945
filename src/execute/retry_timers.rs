//! When each step that failed is to be tried again.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::time::Instant;

use crate::model::EntryId;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
/// The pause doubles this often, and then stays as it is.
const MOST_DOUBLINGS: u32 = 4;

/// Each timer that is set comes due once, and no earlier than its pause allows.
#[derive(Debug, Default)]
pub struct RetryTimers(BTreeSet<(Instant, EntryId)>);

impl RetryTimers {
    /// `round` counts the entry's failures, from 1.
    pub fn set(&mut self, entry: EntryId, round: u32) {
        let pause = FIRST_PAUSE * 2_u32.pow((round - 1).min(MOST_DOUBLINGS));
        self.0.insert((Instant::now() + pause, entry));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.0.first().map(|(due, _)| *due)
    }

    /// Takes out one entry whose pause is over.
    pub fn pop_due(&mut self) -> Option<EntryId> {
        self.next_due().filter(|due| *due <= Instant::now())?;
        self.0.pop_first().map(|(_, entry)| entry)
    }
}
