//! Makes a call at the cloud's pace and within time limits, and repeats it while it fails for a reason that may pass.
//!
//! A provider implements [`Call`] once, keeps one [`Retrier`] for each account and one [`EndpointHealth`] for each
//! endpoint, and sends everything through [`Retrier::run`]. Every call ends, whatever the network does.

mod health;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout};

use crate::pacing::Buckets;
pub use health::EndpointHealth;
use health::LastAnswer;

/// Calls in flight at once, which keeps the open sockets under the usual limit on files.
const CONCURRENT_CALLS: usize = 128;

/// How long an attempt may stay unanswered.
const FIRST_TIME_LIMIT: Duration = Duration::from_secs(20);
/// The same once the call has gone unanswered for that long.
const LATER_TIME_LIMIT: Duration = Duration::from_secs(40);
/// How long all attempts of one call may have gone unanswered before it is given up.
const LONGEST_SILENCE: Duration = Duration::from_secs(55);
/// The same for connecting to an endpoint that has never answered: a private network has no route to many.
const LONGEST_CONNECTING: Duration = Duration::from_secs(18);
/// How often connecting to such an endpoint is tried.
const CONNECTING_ATTEMPTS: u32 = 4;

/// The pause after a first failure, in seconds. It doubles with each further one, up to `LONGEST_PAUSE`.
const PAUSE_AFTER_ERROR: f64 = 0.05;
const PAUSE_AFTER_THROTTLING: f64 = 0.2;
const PAUSE_AFTER_CONNECTING: f64 = 0.25;
const LONGEST_PAUSE: f64 = 15.0;
/// The most that a server can make one pause last.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60);

/// What a failed attempt means for the next one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The cloud wants fewer calls, and may have said how long to wait.
    Throttled { retry_after: Option<Duration> },
    /// A server error, or a reply that was cut short.
    Transient,
    /// The connection failed, or something other than the cloud answered.
    Unreachable,
    /// The request was sent, and no reply came in time.
    TimedOut,
    /// The credentials or the login have expired. They are renewed once for each call.
    CredentialsExpired,
    /// Another attempt would get the same answer.
    Permanent,
}

/// How far the silence reaches, when a call is given up for want of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Silence {
    /// The endpoint has answered before, and the account has answered other calls lately.
    Isolated,
    /// The endpoint has never answered.
    NoRoute,
    /// No endpoint of the account answers any more.
    Offline,
}

/// After how many failed attempts a call is given up. Which limit applies depends on the latest failure.
#[derive(Clone, Copy, Debug)]
pub struct MaxAttempts {
    pub when_throttled: u32,
    pub otherwise: u32,
}

/// One request to a cloud, with all that only its provider knows. Its futures are boxed, so that they take memory
/// only while they run.
pub trait Call {
    /// What a successful attempt gives.
    type Reply;
    /// The provider's own error. One that begins an outage is kept, and cloned for the calls that follow.
    type Error: Clone;

    /// The endpoint that it goes to.
    fn endpoint(&self) -> &EndpointHealth<Self::Error>;

    /// The rate limits that each attempt counts against.
    fn buckets(&self) -> Buckets;

    fn max_attempts(&self) -> MaxAttempts;

    /// Runs before each attempt, and renews the credentials if it is time. Its error ends the call.
    fn ensure_credentials(&self) -> BoxFuture<'_, Result<(), Self::Error>>;

    /// Makes the next `ensure_credentials` renew them, since the cloud has called them expired.
    fn discard_credentials(&self);

    /// Sends the request once.
    fn send(&self) -> BoxFuture<'_, Result<Self::Reply, Self::Error>>;

    fn classify(&self, error: &Self::Error) -> Failure;

    /// The error for an attempt that had no reply within `limit`. It must classify as [`Failure::TimedOut`].
    fn timed_out(&self, limit: Duration) -> Self::Error;

    /// The error for a call that is given up for want of an answer, made from that of its last attempt.
    fn unanswered(&self, last: Self::Error, silence: Silence) -> Self::Error;

    /// The error for a call that is not sent, made from that of the earlier call which found the endpoint down.
    fn not_sent(&self, earlier: Self::Error) -> Self::Error;

    /// Is told of each attempt that was sent.
    fn log_attempt(&self, error: Option<&Self::Error>, took: Duration);
}

/// Limits the calls in flight. Its clones share the limit.
#[derive(Clone)]
pub struct ConnectionLimit(Arc<Semaphore>);

impl ConnectionLimit {
    /// The one that all platforms share on a real network, since the limit on open files is the process's.
    pub fn of_process() -> ConnectionLimit {
        static SHARED: std::sync::LazyLock<ConnectionLimit> = std::sync::LazyLock::new(ConnectionLimit::default);
        SHARED.clone()
    }
}

impl Default for ConnectionLimit {
    fn default() -> ConnectionLimit {
        ConnectionLimit(Arc::new(Semaphore::new(CONCURRENT_CALLS)))
    }
}

/// Runs the calls to one account.
pub struct Retrier {
    connections: ConnectionLimit,
    /// Of all the account's endpoints together.
    last_answer: LastAnswer,
    jitter: Mutex<fastrand::Rng>,
}

/// What the attempts of one call have come to so far.
#[derive(Default)]
struct History {
    failures: u32,
    /// How long its attempts have gone unanswered, in all.
    silence: Duration,
    has_renewed_credentials: bool,
}

/// What follows a failed attempt.
enum Next {
    RetryAfter(Duration),
    RenewCredentials,
    /// The attempt's error is the call's.
    Fail,
    /// No answer is to be expected any more.
    GiveUpWaiting,
}

impl Retrier {
    pub fn new(connections: ConnectionLimit) -> Retrier {
        Retrier { connections, last_answer: LastAnswer::default(), jitter: Mutex::new(fastrand::Rng::new()) }
    }

    /// Makes a call, and repeats it while it fails for a reason that has nothing to do with the resource.
    pub async fn run<C: Call>(&self, call: &C) -> Result<C::Reply, C::Error> {
        let buckets = call.buckets();
        let _admitted = call.endpoint().admit().await;
        let mut history = History::default();
        loop {
            if let Some(earlier) = call.endpoint().outage() {
                return Err(call.not_sent(earlier));
            }
            buckets.take().await;
            call.ensure_credentials().await?;
            // The block ends before the pause, so that the future has no room for a reply or an error.
            let pause = {
                let limit = if history.silence < FIRST_TIME_LIMIT { FIRST_TIME_LIMIT } else { LATER_TIME_LIMIT };
                let (result, took) = self.attempt(call, limit).await;
                let error = match result {
                    Ok(reply) => {
                        buckets.recover();
                        return Ok(reply);
                    }
                    Err(error) => error,
                };
                let failure = call.classify(&error);
                if matches!(failure, Failure::Throttled { .. }) {
                    buckets.slow_down();
                }
                match self.after_failure(call, &mut history, failure, took) {
                    Next::RetryAfter(pause) => pause,
                    Next::RenewCredentials => {
                        call.discard_credentials();
                        continue;
                    }
                    Next::Fail => return Err(error),
                    Next::GiveUpWaiting => return Err(self.give_up(call, error)),
                }
            };
            sleep(pause).await;
        }
    }

    /// Sends the request once. Also returns how long the answer was waited for.
    async fn attempt<C: Call>(&self, call: &C, limit: Duration) -> (Result<C::Reply, C::Error>, Duration) {
        let _connection = self.connections.0.acquire().await;
        let started = Instant::now();
        let result = timeout(limit, call.send()).await.unwrap_or_else(|_| Err(call.timed_out(limit)));
        let error = result.as_ref().err();
        let failure = error.map(|error| call.classify(error));
        if !matches!(failure, Some(Failure::Unreachable | Failure::TimedOut)) {
            call.endpoint().record_answer();
            self.last_answer.record();
        }
        let took = started.elapsed();
        call.log_attempt(error, took);
        (result, took)
    }

    /// Adds a failed attempt to the call's history, and decides what follows.
    fn after_failure(&self, call: &impl Call, history: &mut History, failure: Failure, took: Duration) -> Next {
        history.failures += 1;
        let max_attempts = call.max_attempts();
        let (attempts, first_pause) = match failure {
            Failure::Throttled { .. } => (max_attempts.when_throttled, PAUSE_AFTER_THROTTLING),
            Failure::Transient => (max_attempts.otherwise, PAUSE_AFTER_ERROR),
            Failure::Unreachable if !call.endpoint().has_answered() => {
                history.silence += took;
                if history.failures >= CONNECTING_ATTEMPTS || history.silence >= LONGEST_CONNECTING {
                    return Next::GiveUpWaiting;
                }
                (max_attempts.otherwise, PAUSE_AFTER_CONNECTING)
            }
            Failure::Unreachable | Failure::TimedOut => {
                history.silence += took;
                if history.silence >= LONGEST_SILENCE {
                    return Next::GiveUpWaiting;
                }
                (max_attempts.otherwise, PAUSE_AFTER_ERROR)
            }
            Failure::CredentialsExpired if !history.has_renewed_credentials => {
                history.has_renewed_credentials = true;
                return Next::RenewCredentials;
            }
            Failure::CredentialsExpired | Failure::Permanent => return Next::Fail,
        };
        if history.failures >= attempts {
            return Next::Fail;
        }
        let pause = self.back_off(first_pause, history.failures);
        match failure {
            Failure::Throttled { retry_after: Some(asked) } => {
                Next::RetryAfter(pause.max(asked.min(LONGEST_RETRY_AFTER)))
            }
            _ => Next::RetryAfter(pause),
        }
    }

    /// Doubles the first pause for each further failure, and takes between half and all of that.
    fn back_off(&self, first_pause: f64, failures: u32) -> Duration {
        let doubled = first_pause * f64::from(2_u32.saturating_pow(failures - 1));
        let fraction = 0.5 + self.jitter.lock().expect("no holder panics").f64() / 2.0;
        Duration::from_secs_f64(doubled.min(LONGEST_PAUSE) * fraction)
    }

    /// Tells how far the silence reaches. If the endpoint answers no other call either, later calls fail at once.
    fn give_up<C: Call>(&self, call: &C, last: C::Error) -> C::Error {
        let endpoint = call.endpoint();
        let silence = if !endpoint.has_answered() {
            Silence::NoRoute
        } else if self.last_answer.is_long_ago() {
            Silence::Offline
        } else {
            Silence::Isolated
        };
        let error = call.unanswered(last, silence);
        if endpoint.is_quiet() {
            endpoint.record_outage(error.clone());
        }
        error
    }
}
