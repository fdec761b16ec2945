//! Paces calls to a cloud's rate limits, and slows down when the cloud throttles them all the same.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::{Instant, sleep};

/// Calls that are paced exactly arrive unevenly, so a little of each limit is left unused.
const MARGIN: f64 = 0.95;
/// The part of its present rate that a bucket keeps when a call is throttled.
const SLOW_DOWN: f64 = 0.7;
/// The part of its full rate below which a bucket never falls.
const SLOWEST: f64 = 0.1;
/// The part of its full rate that a bucket regains with each call that succeeds.
const RECOVERY: f64 = 0.02;

/// A limit as a cloud documents it.
#[derive(Clone, Copy, Debug)]
pub struct RateLimit {
    /// How many calls may be made at once after a pause.
    pub burst: f64,
    /// How many may follow each second.
    pub per_second: f64,
}

/// The token buckets of one account. Calls that name the same key share a bucket.
pub struct RateLimiter<Key> {
    share: f64,
    buckets: Mutex<HashMap<Key, Arc<TokenBucket>>>,
}

impl<Key: Eq + Hash> RateLimiter<Key> {
    /// `share` is the fraction of each limit to use.
    pub fn new(share: f64) -> RateLimiter<Key> {
        RateLimiter { share: share * MARGIN, buckets: Mutex::default() }
    }

    /// The buckets for a call that counts against these limits. A bucket is made, full, when its key is first named.
    pub fn buckets(&self, limits: impl IntoIterator<Item = (Key, RateLimit)>) -> Buckets {
        let mut known = self.buckets.lock().expect("no holder panics");
        let bucket = |(key, limit): (Key, RateLimit)| {
            let ours = RateLimit { burst: limit.burst * self.share, per_second: limit.per_second * self.share };
            known.entry(key).or_insert_with(|| Arc::new(TokenBucket::new(ours))).clone()
        };
        Buckets(limits.into_iter().map(bucket).collect())
    }
}

/// The buckets that one call draws on. With none, the call is not paced.
pub struct Buckets(Vec<Arc<TokenBucket>>);

impl Buckets {
    /// Waits for a token from each bucket in turn.
    pub(crate) async fn take(&self) {
        for bucket in &self.0 {
            bucket.take().await;
        }
    }

    /// The call was throttled, so others are using the limit too: gives up the burst and part of the rate.
    pub(crate) fn slow_down(&self) {
        self.0.iter().for_each(|bucket| bucket.slow_down());
    }

    /// The call succeeded: regains a little of the rate.
    pub(crate) fn recover(&self) {
        self.0.iter().for_each(|bucket| bucket.recover());
    }
}

/// Hands out tokens, first come first served, and never faster than its limit.
struct TokenBucket {
    limit: RateLimit,
    /// Held while waiting for a token, so that callers are served in turn.
    queue: tokio::sync::Mutex<()>,
    level: Mutex<Level>,
}

/// How full a bucket was when it was last used.
struct Level {
    /// Negative while a caller waits for the token that it has already taken.
    tokens: f64,
    per_second: f64,
    at: Instant,
}

impl TokenBucket {
    fn new(limit: RateLimit) -> TokenBucket {
        let limit = RateLimit { burst: limit.burst.max(1.0), ..limit };
        let level = Level { tokens: limit.burst, per_second: limit.per_second, at: Instant::now() };
        TokenBucket { limit, queue: tokio::sync::Mutex::new(()), level: Mutex::new(level) }
    }

    /// Adds the tokens that have come in since the last use, then applies `change`.
    fn update<T>(&self, change: impl FnOnce(&mut Level) -> T) -> T {
        let mut level = self.level.lock().expect("no holder panics");
        let now = Instant::now();
        let refill = (now - level.at).as_secs_f64() * level.per_second;
        level.tokens = (level.tokens + refill).min(self.limit.burst);
        level.at = now;
        change(&mut level)
    }

    async fn take(&self) {
        let _turn = self.queue.lock().await;
        let seconds_owed = self.update(|level| {
            level.tokens -= 1.0;
            -level.tokens / level.per_second
        });
        if seconds_owed > 0.0 {
            sleep(Duration::from_secs_f64(seconds_owed)).await;
        }
    }

    fn slow_down(&self) {
        self.update(|level| {
            level.tokens = level.tokens.min(0.0);
            level.per_second = (level.per_second * SLOW_DOWN).max(self.limit.per_second * SLOWEST);
        });
    }

    fn recover(&self) {
        let full_rate = self.limit.per_second;
        self.update(|level| level.per_second = (level.per_second + full_rate * RECOVERY).min(full_rate));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMIT: RateLimit = RateLimit { burst: 10.0, per_second: 5.0 };

    fn exactly(limit: RateLimit) -> Buckets {
        Buckets(vec![Arc::new(TokenBucket::new(limit))])
    }

    async fn seconds_for(buckets: &Buckets, calls: usize) -> u64 {
        let start = Instant::now();
        for _ in 0..calls {
            buckets.take().await;
        }
        start.elapsed().as_secs_f64().round() as u64
    }

    #[tokio::test(start_paused = true)]
    async fn spends_the_burst_then_keeps_the_rate_and_yields_when_throttled() {
        let buckets = exactly(LIMIT);
        assert_eq!(seconds_for(&buckets, 10).await, 0);
        assert_eq!(seconds_for(&buckets, 35).await, 7);
        buckets.slow_down();
        assert_eq!(seconds_for(&buckets, 35).await, 10);
    }

    #[tokio::test(start_paused = true)]
    async fn the_rate_stays_between_a_tenth_of_the_limit_and_the_limit() {
        let buckets = exactly(LIMIT);
        (0..100).for_each(|_| buckets.slow_down());
        assert_eq!(seconds_for(&buckets, 5).await, 10);
        (0..100).for_each(|_| buckets.recover());
        assert_eq!(seconds_for(&buckets, 50).await, 10);
    }

    #[tokio::test(start_paused = true)]
    async fn a_long_pause_earns_no_more_than_the_burst() {
        let buckets = exactly(LIMIT);
        sleep(Duration::from_secs(3600)).await;
        assert_eq!(seconds_for(&buckets, 20).await, 2);
    }

    #[tokio::test(start_paused = true)]
    async fn calls_share_a_bucket_by_key_and_wait_for_the_slowest_of_theirs() {
        let limiter = RateLimiter::new(0.5);
        let slow = RateLimit { burst: 40.0, per_second: 40.0 };
        let fast = RateLimit { burst: 1000.0, per_second: 1000.0 };
        assert_eq!(seconds_for(&limiter.buckets([("writes", slow)]), 19).await, 0);
        assert_eq!(seconds_for(&limiter.buckets([("reads", slow)]), 19).await, 0);
        assert_eq!(seconds_for(&limiter.buckets([("all", fast), ("writes", slow)]), 190).await, 10);
        assert_eq!(seconds_for(&limiter.buckets([]), 1000).await, 0);
    }
}
