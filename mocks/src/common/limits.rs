//! Rate limits, as token buckets.

use std::collections::HashMap;

/// The size of a token bucket, and how fast it fills.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub burst: f64,
    pub per_second: f64,
}

impl Rate {
    pub const fn new(burst: f64, per_second: f64) -> Self {
        Self { burst, per_second }
    }

    /// This part of the limit.
    pub fn times(self, share: f64) -> Self {
        Self::new(self.burst * share, self.per_second * share)
    }

    /// The least number of seconds in which `count` tokens can be taken.
    pub fn seconds_for(self, count: usize) -> f64 {
        (count as f64 - self.burst).max(0.0) / self.per_second
    }
}

/// What one call takes from one token bucket.
#[derive(Clone, Debug)]
pub struct Charge {
    /// Calls share a limit when they give the same name here.
    pub limit: String,
    pub rate: Rate,
    pub tokens: usize,
}

/// How many tokens a bucket had, and at which second.
#[derive(Clone, Copy)]
struct Level {
    tokens: f64,
    at: f64,
}

/// The level of every bucket that a call has drawn from. The others are full.
#[derive(Default)]
pub(super) struct Limiter(HashMap<String, Level>);

impl Limiter {
    /// Takes all of a call's tokens, or none of them if any bucket is short. Tells which it did.
    pub fn take(&mut self, charges: Vec<Charge>, now: f64) -> bool {
        let mut levels = Vec::new();
        for Charge { limit, rate, tokens } in charges {
            let last = self.0.get(&limit).copied().unwrap_or(Level { tokens: rate.burst, at: now });
            let refilled = rate.burst.min(last.tokens + (now - last.at) * rate.per_second);
            let left = refilled - tokens as f64;
            // Rounding must not throttle a client that keeps exactly to the rate.
            if left < -1e-6 {
                return false;
            }
            levels.push((limit, Level { tokens: left, at: now }));
        }
        self.0.extend(levels);
        true
    }
}
