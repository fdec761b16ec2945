//! Paces calls to AWS's rate limits, and slows down when it is throttled all the same.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::call::Call;
use crate::session::Service;

/// Calls that are paced exactly arrive unevenly, so a little of each limit is left unused.
const MARGIN: f64 = 0.95;

/// The buckets that a call draws on: a name, a burst, and a refill per second.
/// The figures are AWS's documented defaults, except for IAM, EFS, Auto Scaling and CloudFront, which publish none.
fn limits(call: Call<'_>) -> Vec<(&'static str, f64, f64)> {
    let operation = call.operation;
    let own = |burst, refill| vec![(operation, burst, refill)];
    match (call.line.service, operation) {
        (Service::Ec2, "delete_vpc_endpoints") => own(4.0, 0.3),
        (
            Service::Ec2,
            "delete_nat_gateway" | "delete_vpc_endpoint_service_configurations" | "reject_vpc_endpoint_connections",
        ) => own(10.0, 1.0),
        (
            Service::Ec2,
            "terminate_instances"
            | "delete_volume"
            | "delete_snapshot"
            | "delete_network_interface"
            | "deregister_image",
        ) => own(100.0, 5.0),
        (Service::Ec2, "create_tags" | "delete_tags") => own(100.0, 10.0),
        (Service::Ec2, _) if call.reads() => own(100.0, 20.0),
        (Service::Ec2, _) => own(50.0, 5.0),
        (Service::Elb | Service::ElbV2, _) if call.reads() => vec![("all", 40.0, 10.0)],
        (Service::Elb, _) => vec![("classic writes", 20.0, 3.0), ("all", 40.0, 10.0)],
        (Service::ElbV2, _) => vec![("writes", 20.0, 3.0), ("all", 40.0, 10.0)],
        (Service::Route53, "delete_hosted_zone") => vec![(operation, 40.0, 5.0), ("all", 50.0, 10.0)],
        (Service::Route53, _) => vec![("all", 50.0, 10.0)],
        (Service::Iam, _) => vec![("all", 15.0, 20.0)],
        (Service::Tagging, _) => vec![("all", 15.0, 15.0)],
        (Service::Efs | Service::AutoScaling, _) => vec![("all", 40.0, 10.0)],
        (Service::CloudFront, _) => vec![("all", 10.0, 5.0)],
        (Service::S3 | Service::S3Standard | Service::Sts, _) => Vec::new(),
    }
}

type Key = (&'static str, Arc<str>, &'static str);

/// The token buckets of one account.
pub struct Throttle {
    share: f64,
    buckets: Mutex<HashMap<Key, Arc<Bucket>>>,
}

impl Throttle {
    pub fn new(share: f64) -> Throttle {
        Throttle { share: share * MARGIN, buckets: Mutex::default() }
    }

    pub fn buckets(&self, call: Call<'_>) -> Vec<Arc<Bucket>> {
        let mut buckets = self.buckets.lock().expect("no holder panics");
        let bucket = |(name, burst, refill): (&'static str, f64, f64)| {
            let key = (call.line.service.prefix(), call.line.region.clone(), name);
            buckets.entry(key).or_insert_with(|| Arc::new(Bucket::new(burst * self.share, refill * self.share))).clone()
        };
        limits(call).into_iter().map(bucket).collect()
    }
}

pub struct Bucket {
    burst: f64,
    full_rate: f64,
    /// Held while waiting for a token, so that callers are served in turn.
    queue: tokio::sync::Mutex<()>,
    level: Mutex<Level>,
}

struct Level {
    tokens: f64,
    rate: f64,
    at: Instant,
}

impl Bucket {
    fn new(burst: f64, rate: f64) -> Bucket {
        let burst = burst.max(1.0);
        let level = Mutex::new(Level { tokens: burst, rate, at: Instant::now() });
        Bucket { burst, full_rate: rate, queue: tokio::sync::Mutex::new(()), level }
    }

    fn refilled<T>(&self, change: impl FnOnce(&mut Level) -> T) -> T {
        let mut level = self.level.lock().expect("no holder panics");
        let now = Instant::now();
        level.tokens = (level.tokens + (now - level.at).as_secs_f64() * level.rate).min(self.burst);
        level.at = now;
        change(&mut level)
    }

    pub async fn take(&self) {
        let _turn = self.queue.lock().await;
        let wait = self.refilled(|level| {
            level.tokens -= 1.0;
            -level.tokens / level.rate
        });
        if wait > 0.0 {
            sleep(Duration::from_secs_f64(wait)).await;
        }
    }

    /// Others are using the account's limit too: give up the burst, and part of the rate.
    pub fn slow_down(&self) {
        self.refilled(|level| {
            level.tokens = level.tokens.min(0.0);
            level.rate = (level.rate * 0.7).max(self.full_rate * 0.1);
        });
    }

    pub fn recover(&self) {
        self.refilled(|level| level.rate = (level.rate + self.full_rate * 0.02).min(self.full_rate));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn seconds_for(bucket: &Bucket, calls: usize) -> u64 {
        let start = Instant::now();
        for _ in 0..calls {
            bucket.take().await;
        }
        start.elapsed().as_secs_f64().round() as u64
    }

    #[tokio::test(start_paused = true)]
    async fn spends_the_burst_then_keeps_the_rate_and_yields_when_throttled() {
        let bucket = Bucket::new(10.0, 5.0);
        assert_eq!(seconds_for(&bucket, 10).await, 0);
        assert_eq!(seconds_for(&bucket, 35).await, 7);
        bucket.slow_down();
        assert_eq!(seconds_for(&bucket, 35).await, 10);
    }
}
