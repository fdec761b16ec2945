//! The seeded misbehaviour that a test can ask for.

use std::sync::Arc;
use std::time::Duration;

use crate::World;

type Deny = Arc<dyn Fn(&str, &str, &str) -> bool + Send + Sync>;

/// What goes wrong with one call that a test picks: see [`crate::Sim::intercept`].
#[derive(Clone, Copy, Debug)]
pub enum CallFault {
    /// AWS answers with this status and code, and the call has no effect.
    Error(u16, &'static str),
    /// No answer ever comes, and the call has no effect.
    Hang,
    /// A proxy answers in AWS's place, with a web page and this status.
    WebPage(u16),
    /// The call takes effect, and its reply ends where this text would begin.
    CutBefore(&'static str),
}

/// Chances are per call, from 0 to 1. The default is a cloud without faults.
#[derive(Clone, Default)]
pub struct Faults {
    pub seed: u64,
    pub throttling: f64,
    /// A 5xx before the call takes effect.
    pub server_errors: f64,
    /// A 5xx after a write has taken effect.
    pub lost_replies: f64,
    pub short_pages: f64,
    pub empty_pages: f64,
    /// How long new resources and tag changes take to reach the tag index.
    pub index_lag: Duration,
    /// The share of resources that the tag index never lists. It always lists those that only it knows.
    pub index_misses: f64,
    /// See [`Faults::denying`].
    pub deny: Option<Deny>,
    /// Regions where a service control policy denies every regional call.
    pub forbidden_regions: Vec<String>,
    /// Names of IAM entities that are listed but cannot be read. Any entry also denies the bulk call.
    pub unreadable: Vec<String>,
    /// When the keys that no role handed out expire, on the simulator's clock.
    pub credentials_expire_at: Option<Duration>,
    /// How long an assumed role's keys last, instead of an hour.
    pub session_length: Option<Duration>,
}

impl Faults {
    /// Faults that a patient client always gets past, each at a strength drawn from the seed.
    pub fn transient(seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut chance = |most: f64| if rng.bool() { rng.f64() * most } else { 0.0 };
        Self {
            seed,
            throttling: chance(0.1),
            server_errors: chance(0.05),
            lost_replies: chance(0.05),
            short_pages: chance(0.6),
            empty_pages: chance(0.2),
            index_lag: Duration::from_secs_f64(chance(300.0)),
            index_misses: chance(0.5),
            ..Self::default()
        }
    }

    pub(crate) fn with_an_exact_index(self) -> Self {
        Self { index_lag: Duration::ZERO, index_misses: 0.0, ..self }
    }

    /// Denies a call when `deny(permission, region, resource)` is true for any resource that it names, by the id or
    /// name that it uses. The resource of a call that names none is `*`.
    pub fn denying(self, deny: impl Fn(&str, &str, &str) -> bool + Send + Sync + 'static) -> Self {
        Self { deny: Some(Arc::new(deny)), ..self }
    }

    pub(crate) fn denies(&self, permission: &str, region: &str, resource: &str) -> bool {
        self.deny.as_ref().is_some_and(|deny| deny(permission, region, resource))
    }
}

impl World {
    pub fn set_faults(&mut self, faults: Faults) {
        self.gate.rng = fastrand::Rng::with_seed(faults.seed);
        self.gate.faults = faults;
    }

    pub(super) fn happens(&mut self, chance: f64) -> bool {
        chance > 0.0 && self.gate.rng.f64() < chance
    }

    /// How many items this page gets, when `size` were asked for. It may be none.
    pub(crate) fn page_size(&mut self, size: usize) -> usize {
        if self.happens(self.gate.faults.empty_pages) { 0 } else { self.nonempty_page_size(size) }
    }

    pub(crate) fn nonempty_page_size(&mut self, size: usize) -> usize {
        if self.happens(self.gate.faults.short_pages) { self.gate.rng.usize(1..=size.min(8)) } else { size }
    }
}
