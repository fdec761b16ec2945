//! Remembers whether an endpoint answers, so that one which does not is waited for once and not by every call.

use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

/// Calls in flight to an endpoint that has not answered yet. More would take the connections that others need.
const FIRST_CALLS: usize = 4;
/// What has answered nothing for this long is quiet.
const QUIET: Duration = Duration::from_secs(30);
/// How long calls fail at once after an endpoint has stopped answering.
const AFTER_OUTAGE: Duration = Duration::from_secs(60);
/// The same for an endpoint that has never answered.
const AFTER_NO_ROUTE: Duration = Duration::from_secs(600);

/// When an endpoint, or any of an account's, last answered. An error is an answer too.
#[derive(Default)]
pub(super) struct LastAnswer(Mutex<Option<Instant>>);

impl LastAnswer {
    pub fn record(&self) {
        *self.0.lock().expect("no holder panics") = Some(Instant::now());
    }

    fn time(&self) -> Option<Instant> {
        *self.0.lock().expect("no holder panics")
    }

    pub fn is_long_ago(&self) -> bool {
        self.time().is_none_or(|time| time.elapsed() > QUIET)
    }
}

/// What is known of one endpoint. All calls to it share one.
pub struct EndpointHealth<Error> {
    /// Closed by the first answer.
    first_calls: Semaphore,
    last_answer: LastAnswer,
    outage: Mutex<Option<Outage<Error>>>,
}

/// A time during which calls fail without being sent. Any answer ends it.
struct Outage<Error> {
    until: Instant,
    error: Error,
}

impl<Error> Default for EndpointHealth<Error> {
    fn default() -> EndpointHealth<Error> {
        EndpointHealth {
            first_calls: Semaphore::new(FIRST_CALLS),
            last_answer: LastAnswer::default(),
            outage: Mutex::new(None),
        }
    }
}

impl<Error: Clone> EndpointHealth<Error> {
    /// Waits until the endpoint has answered, or there is room among the first calls.
    pub(super) async fn admit(&self) -> Option<SemaphorePermit<'_>> {
        self.first_calls.acquire().await.ok()
    }

    pub(super) fn record_answer(&self) {
        self.first_calls.close();
        let mut outage = self.outage.lock().expect("no holder panics");
        self.last_answer.record();
        *outage = None;
    }

    pub(super) fn record_outage(&self, error: Error) {
        let length = if self.has_answered() { AFTER_OUTAGE } else { AFTER_NO_ROUTE };
        *self.outage.lock().expect("no holder panics") = Some(Outage { until: Instant::now() + length, error });
    }

    pub(super) fn has_answered(&self) -> bool {
        self.last_answer.time().is_some()
    }

    pub(super) fn is_quiet(&self) -> bool {
        self.last_answer.is_long_ago()
    }

    /// The error that began the outage, while that lasts.
    pub(super) fn outage(&self) -> Option<Error> {
        let outage = self.outage.lock().expect("no holder panics");
        outage.as_ref().filter(|outage| Instant::now() < outage.until).map(|outage| outage.error.clone())
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use tokio::time::advance;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn admits_a_few_calls_until_the_first_answer_and_then_all() {
        let health = EndpointHealth::<()>::default();
        let first: Vec<_> = (0..FIRST_CALLS).map(|_| health.admit().now_or_never()).collect();
        assert!(first.iter().all(Option::is_some));
        assert!(health.admit().now_or_never().is_none());
        health.record_answer();
        assert!(health.admit().now_or_never().is_some());
    }

    #[tokio::test(start_paused = true)]
    async fn an_outage_lasts_longer_where_there_has_never_been_an_answer() {
        let health = EndpointHealth::default();
        for length in [AFTER_NO_ROUTE, AFTER_OUTAGE] {
            health.record_outage("down");
            advance(length - Duration::from_secs(1)).await;
            assert_eq!(health.outage(), Some("down"));
            advance(Duration::from_secs(1)).await;
            assert_eq!(health.outage(), None);
            health.record_answer();
        }
    }

    #[tokio::test(start_paused = true)]
    async fn an_answer_ends_an_outage_and_the_quiet() {
        let health = EndpointHealth::default();
        health.record_outage("down");
        assert!(health.is_quiet());
        health.record_answer();
        assert!(health.outage().is_none() && !health.is_quiet());
        advance(QUIET + Duration::from_secs(1)).await;
        assert!(health.is_quiet());
    }
}
