//! The retry loop, against an endpoint that follows a script.

use std::cell::{Cell, RefCell};
use std::future::{pending, ready};

use futures::future::{join, join_all};

use super::*;
use crate::pacing::{RateLimit, RateLimiter};

const THROTTLED: Failure = Failure::Throttled { retry_after: None };

/// How a call ends when it does not succeed.
#[derive(Clone, Debug, PartialEq)]
enum Error {
    Attempt(Failure),
    Unanswered(Silence),
    NotSent,
    NoCredentials,
}

/// What the endpoint does with one attempt.
#[derive(Clone, Copy)]
enum Step {
    Succeed,
    Fail(Failure),
    Hang,
}

/// A call whose attempts follow `steps`. The last step repeats.
struct Scripted<'a> {
    endpoint: &'a EndpointHealth<Error>,
    steps: Vec<Step>,
    limiter: RateLimiter<()>,
    limit: Option<RateLimit>,
    has_credentials: bool,
    sent: RefCell<Vec<Instant>>,
    renewals: Cell<u32>,
}

impl<'a> Scripted<'a> {
    fn new(endpoint: &'a EndpointHealth<Error>, steps: &[Step]) -> Scripted<'a> {
        Scripted {
            endpoint,
            steps: steps.to_vec(),
            limiter: RateLimiter::new(1.0),
            limit: None,
            has_credentials: true,
            sent: RefCell::default(),
            renewals: Cell::new(0),
        }
    }

    fn attempts(&self) -> usize {
        self.sent.borrow().len()
    }

    /// The seconds from each attempt to the next.
    fn intervals(&self) -> Vec<f64> {
        self.sent.borrow().windows(2).map(|pair| (pair[1] - pair[0]).as_secs_f64()).collect()
    }
}

impl Call for Scripted<'_> {
    type Reply = ();
    type Error = Error;

    fn endpoint(&self) -> &EndpointHealth<Error> {
        self.endpoint
    }

    fn buckets(&self) -> Buckets {
        self.limiter.buckets(self.limit.map(|limit| ((), limit)))
    }

    fn max_attempts(&self) -> MaxAttempts {
        MaxAttempts { when_throttled: 40, otherwise: 10 }
    }

    fn ensure_credentials(&self) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(ready(if self.has_credentials { Ok(()) } else { Err(Error::NoCredentials) }))
    }

    fn discard_credentials(&self) {
        self.renewals.set(self.renewals.get() + 1);
    }

    fn send(&self) -> BoxFuture<'_, Result<(), Error>> {
        let step = self.steps[self.attempts().min(self.steps.len() - 1)];
        self.sent.borrow_mut().push(Instant::now());
        match step {
            Step::Succeed => Box::pin(ready(Ok(()))),
            Step::Fail(failure) => Box::pin(ready(Err(Error::Attempt(failure)))),
            Step::Hang => Box::pin(pending()),
        }
    }

    fn classify(&self, error: &Error) -> Failure {
        let Error::Attempt(failure) = error else { panic!("no attempt ends with {error:?}") };
        *failure
    }

    fn timed_out(&self, _: Duration) -> Error {
        Error::Attempt(Failure::TimedOut)
    }

    fn unanswered(&self, _: Error, silence: Silence) -> Error {
        Error::Unanswered(silence)
    }

    fn not_sent(&self, _: Error) -> Error {
        Error::NotSent
    }

    fn log_attempt(&self, _: Option<&Error>, _: Duration) {}
}

fn retrier() -> Retrier {
    Retrier::new(ConnectionLimit::default())
}

fn endpoint_that_has_answered() -> EndpointHealth<Error> {
    let endpoint = EndpointHealth::default();
    endpoint.record_answer();
    endpoint
}

#[tokio::test(start_paused = true)]
async fn each_failure_has_its_number_of_attempts() {
    for (failure, attempts) in [
        (Failure::Permanent, 1),
        (Failure::CredentialsExpired, 2),
        (Failure::Transient, 10),
        (Failure::Unreachable, 10),
        (THROTTLED, 40),
    ] {
        let endpoint = endpoint_that_has_answered();
        let call = Scripted::new(&endpoint, &[Step::Fail(failure)]);
        assert_eq!(retrier().run(&call).await, Err(Error::Attempt(failure)));
        assert_eq!(call.attempts(), attempts, "{failure:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn pauses_double_up_to_a_limit() {
    let endpoint = EndpointHealth::default();
    let call = Scripted::new(&endpoint, &[Step::Fail(THROTTLED)]);
    retrier().run(&call).await.unwrap_err();
    let longest = [0.2, 0.4, 0.8, 1.6, 3.2, 6.4, 12.8].into_iter().chain(std::iter::repeat(15.0));
    for (pause, longest) in call.intervals().into_iter().zip(longest) {
        assert!((longest / 2.0..=longest + 0.002).contains(&pause), "{pause} s of {longest} s");
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_may_lengthen_a_pause_but_not_without_end() {
    let wait = |seconds| Step::Fail(Failure::Throttled { retry_after: Some(Duration::from_secs(seconds)) });
    let endpoint = EndpointHealth::default();
    let call = Scripted::new(&endpoint, &[wait(30), wait(86_400), Step::Succeed]);
    assert_eq!(retrier().run(&call).await, Ok(()));
    assert_eq!(call.intervals(), [30.0, 60.0]);
}

#[tokio::test(start_paused = true)]
async fn throttling_costs_the_burst() {
    let endpoint = EndpointHealth::default();
    let limit = Some(RateLimit { burst: 100.0, per_second: 0.1 });
    let call = Scripted { limit, ..Scripted::new(&endpoint, &[Step::Fail(THROTTLED), Step::Succeed]) };
    assert_eq!(retrier().run(&call).await, Ok(()));
    assert_eq!(call.intervals()[0].round(), 15.0);
}

#[tokio::test(start_paused = true)]
async fn expired_credentials_are_renewed_at_once_and_missing_ones_send_nothing() {
    let endpoint = EndpointHealth::default();
    let call = Scripted::new(&endpoint, &[Step::Fail(Failure::CredentialsExpired), Step::Succeed]);
    assert_eq!(retrier().run(&call).await, Ok(()));
    assert_eq!((call.renewals.get(), call.intervals()), (1, vec![0.0]));

    let call = Scripted { has_credentials: false, ..Scripted::new(&endpoint, &[Step::Succeed]) };
    assert_eq!(retrier().run(&call).await, Err(Error::NoCredentials));
    assert_eq!(call.attempts(), 0);
}

#[tokio::test(start_paused = true)]
async fn an_endpoint_with_no_route_is_waited_for_once() {
    let (retrier, endpoint) = (retrier(), EndpointHealth::default());
    let first = Scripted::new(&endpoint, &[Step::Fail(Failure::Unreachable)]);
    assert_eq!(retrier.run(&first).await, Err(Error::Unanswered(Silence::NoRoute)));
    let second = Scripted::new(&endpoint, &[Step::Succeed]);
    assert_eq!(retrier.run(&second).await, Err(Error::NotSent));
    assert_eq!((first.attempts(), second.attempts()), (4, 0));
}

#[tokio::test(start_paused = true)]
async fn a_call_that_hangs_ends_within_about_a_minute() {
    let (endpoint, start) = (endpoint_that_has_answered(), Instant::now());
    let call = Scripted::new(&endpoint, &[Step::Hang]);
    assert_eq!(retrier().run(&call).await, Err(Error::Unanswered(Silence::Offline)));
    assert_eq!((call.attempts(), start.elapsed().as_secs()), (2, 60));
}

#[tokio::test(start_paused = true)]
async fn one_call_that_hangs_while_others_are_answered_is_no_outage() {
    let (retrier, endpoint) = (retrier(), EndpointHealth::default());
    let (hanging, other) = (Scripted::new(&endpoint, &[Step::Hang]), Scripted::new(&endpoint, &[Step::Succeed]));
    let meanwhile = async {
        sleep(Duration::from_secs(50)).await;
        retrier.run(&other).await
    };
    assert_eq!(join(retrier.run(&hanging), meanwhile).await, (Err(Error::Unanswered(Silence::Isolated)), Ok(())));
    assert_eq!(retrier.run(&other).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn accounts_share_the_limit_on_calls_in_flight() {
    let (connections, endpoint) = (ConnectionLimit::default(), endpoint_that_has_answered());
    let accounts = [Retrier::new(connections.clone()), Retrier::new(connections)];
    let call = Scripted::new(&endpoint, &[Step::Hang]);
    let calls = join_all(accounts.iter().cycle().take(200).map(|account| account.run(&call)));
    timeout(Duration::from_secs(1), calls).await.unwrap_err();
    assert_eq!(call.attempts(), CONCURRENT_CALLS);
}

#[test]
fn a_waiting_call_takes_little_memory() {
    let (retrier, endpoint) = (retrier(), EndpointHealth::default());
    let size = size_of_val(&retrier.run(&Scripted::new(&endpoint, &[Step::Succeed])));
    assert!(size <= 400, "{size} bytes");
}
