//! The record of each call, how one fails, and the totals over them.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::time::Duration;

use super::Simulated;

/// The record of a call to the world `W`.
pub type CallOf<W> = Call<<W as Simulated>::Service, <W as Simulated>::Caller>;

/// The record of one call to a service `S`. The fields of its caller `C` can be read as if they were its own.
#[derive(Clone, Debug)]
pub struct Call<S, C> {
    /// When it reached the cloud, since the simulator was made.
    pub time: Duration,
    pub account: String,
    pub region: String,
    pub caller: C,
    pub service: S,
    pub action: String,
    /// The permissions that it needs.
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

impl<S, C> Call<S, C> {
    /// A read that names nothing. The simulator fills in its time and how it ended.
    pub fn new(caller: C, service: S, action: impl Into<String>) -> Self {
        Self {
            time: Duration::ZERO,
            account: String::new(),
            region: String::new(),
            caller,
            service,
            action: action.into(),
            permissions: Vec::new(),
            resources: Vec::new(),
            write: false,
            code: None,
            throttled: false,
            refused: false,
        }
    }
}

impl<S, C> Deref for Call<S, C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.caller
    }
}

/// The error that a call is answered with.
#[derive(Debug)]
pub struct Failure {
    /// The HTTP status.
    pub status: u16,
    pub code: &'static str,
    pub message: String,
    /// No correct client would have sent this request.
    pub violation: bool,
}

impl Failure {
    /// A refusal with the status 400.
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { status: 400, code, message: message.into(), violation: false }
    }

    /// A refusal that the audit counts against the client.
    pub fn violation(code: &'static str, message: impl Into<String>) -> Self {
        Self { violation: true, ..Self::new(code, message) }
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }
}

/// The totals over a log of calls to the services `S`.
#[derive(Clone, Debug)]
pub struct Stats<S> {
    pub calls: usize,
    pub writes: usize,
    pub throttled: usize,
    pub refused_writes: usize,
    pub by_action: BTreeMap<(S, String), usize>,
}

impl<S> Default for Stats<S> {
    fn default() -> Self {
        Self { calls: 0, writes: 0, throttled: 0, refused_writes: 0, by_action: BTreeMap::new() }
    }
}

impl<S: Copy + Ord> Stats<S> {
    pub(super) fn of<C>(calls: &[Call<S, C>]) -> Self {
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

/// A table of each action's calls and when they were made, in the order in which they ended. It shows what a run
/// has waited for.
pub fn profile<S: Copy + Ord + fmt::Debug, C>(calls: &[Call<S, C>]) -> String {
    let mut times: BTreeMap<(S, &str), Vec<f64>> = BTreeMap::new();
    let began = calls.first().map_or(Duration::ZERO, |call| call.time);
    for call in calls {
        times.entry((call.service, &call.action)).or_default().push(call.time.saturating_sub(began).as_secs_f64());
    }
    let mut rows = Vec::from_iter(times);
    rows.sort_by(|(_, one), (_, other)| one[one.len() - 1].total_cmp(&other[other.len() - 1]));
    let mut table = format!("{:<56} {:>6} {:>7} {:>7} {:>7}\n", "Action", "Calls", "First s", "Half s", "Last s");
    for ((service, action), times) in rows {
        let [first, half, last] = [0, times.len() / 2, times.len() - 1].map(|index| times[index]);
        table += &format!(
            "{:<56} {:>6} {first:>7.1} {half:>7.1} {last:>7.1}\n",
            format!("{service:?} {action}"),
            times.len()
        );
    }
    table
}

impl<S> fmt::Display for Stats<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { calls, writes, throttled, refused_writes, .. } = self;
        write!(f, "{calls} calls, {writes} writes, {throttled} throttled, {refused_writes} refused writes")
    }
}
