//! Remembers whether an endpoint answers, so that one which does not is waited for once and not by every call.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

use crate::fault::Fault;

/// Calls in flight to an endpoint that has not answered yet. More would take the connections that others need.
const FIRST_CALLS: usize = 4;
/// An endpoint that has answered nothing for this long is quiet.
const QUIET: Duration = Duration::from_secs(30);
/// How long calls fail at once after an outage, and after finding no route at all.
const AFTER_OUTAGE: Duration = Duration::from_secs(60);
const AFTER_NO_ROUTE: Duration = Duration::from_secs(600);

/// What is known of one endpoint, or of all of an account's together.
pub struct Health {
    /// Closed by the first answer.
    first_calls: Semaphore,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    last_answer: Option<Instant>,
    /// Until when calls fail without being sent, and how.
    outage: Option<(Instant, Fault)>,
}

impl Default for Health {
    fn default() -> Health {
        Health { first_calls: Semaphore::new(FIRST_CALLS), state: Mutex::default() }
    }
}

impl Health {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }

    /// Waits until the endpoint has answered, or there is room among the first calls.
    pub async fn admit(&self) -> Option<SemaphorePermit<'_>> {
        self.first_calls.acquire().await.ok()
    }

    pub fn record_answer(&self) {
        self.first_calls.close();
        *self.state() = State { last_answer: Some(Instant::now()), outage: None };
    }

    pub fn record_outage(&self, fault: Fault) {
        let length = if self.has_answered() { AFTER_OUTAGE } else { AFTER_NO_ROUTE };
        self.state().outage = Some((Instant::now() + length, fault));
    }

    pub fn has_answered(&self) -> bool {
        self.state().last_answer.is_some()
    }

    pub fn is_quiet(&self) -> bool {
        self.state().last_answer.is_none_or(|answer| answer.elapsed() > QUIET)
    }

    pub fn outage(&self) -> Option<Fault> {
        let state = self.state();
        state.outage.as_ref().filter(|(until, _)| Instant::now() < *until).map(|(_, fault)| fault.clone())
    }
}
