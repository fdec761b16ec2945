//! The record of each call, and the totals over them.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::Service;

#[derive(Clone, Debug)]
pub struct Call {
    /// When it reached the cloud, since the simulator was made.
    pub time: Duration,
    pub account: String,
    pub region: String,
    pub access_key: String,
    pub service: Service,
    pub action: String,
    /// The IAM permissions that it needs, such as `s3:ListAllMyBuckets`.
    pub permissions: Vec<String>,
    /// The ids and names in its parameters, other than in filters.
    pub resources: Vec<String>,
    pub write: bool,
    /// The error code, also of a failure inside a 200.
    pub code: Option<&'static str>,
    pub throttled: bool,
    /// The cloud said no for a reason other than throttling or an injected 5xx.
    pub refused: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub calls: usize,
    pub writes: usize,
    pub throttled: usize,
    pub refused_writes: usize,
    pub by_action: BTreeMap<(Service, String), usize>,
}

impl Stats {
    pub(crate) fn of(calls: &[Call]) -> Self {
        let mut stats = Self { calls: calls.len(), ..Self::default() };
        for call in calls {
            stats.writes += usize::from(call.write);
            stats.throttled += usize::from(call.throttled);
            stats.refused_writes += usize::from(call.write && call.refused);
            *stats.by_action.entry((call.service, call.action.clone())).or_default() += 1;
        }
        stats
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { calls, writes, throttled, refused_writes, .. } = self;
        write!(f, "{calls} calls, {writes} writes, {throttled} throttled, {refused_writes} refused writes")
    }
}
