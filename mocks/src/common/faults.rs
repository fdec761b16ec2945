//! The seeded misbehaviour that a test can ask for.

use std::sync::Arc;
use std::time::Duration;

/// A test's function that says whether a permission is denied in a region for a resource.
type Deny = Arc<dyn Fn(&str, &str, &str) -> bool + Send + Sync>;

/// What goes wrong with one call that a test picks: see [`super::Sim::intercept`].
#[derive(Clone, Copy, Debug)]
pub enum CallFault {
    /// The cloud answers with this status and code, and the call has no effect.
    Error(u16, &'static str),
    /// No answer ever comes, and the call has no effect.
    Hang,
    /// A proxy answers in the cloud's place, with a web page and this status.
    WebPage(u16),
    /// The call takes effect, and its reply ends where this text would begin.
    CutBefore(&'static str),
}

/// Chances are per call, from 0 to 1. The default is a cloud without faults.
///
/// Throttling, server errors and lost replies happen on every platform. A world applies those of the other fields
/// that mean something on its own.
#[derive(Clone, Default)]
pub struct Faults {
    pub seed: u64,
    pub throttling: f64,
    /// A 5xx before the call takes effect.
    pub server_errors: f64,
    /// A 5xx after a write has taken effect.
    pub lost_replies: f64,
    /// A page with fewer items than were asked for, though more follow.
    pub short_pages: f64,
    /// A page with no items, though more follow.
    pub empty_pages: f64,
    /// How long new resources and tag changes take to reach the tag index.
    pub index_lag: Duration,
    /// The share of resources that the tag index never lists. It always lists those that only it knows.
    pub index_misses: f64,
    /// Keys that the tag index leaves out of its list of keys, though a search finds them.
    pub unlisted_tag_keys: Vec<String>,
    /// See [`Faults::denying`].
    pub deny: Option<Deny>,
    /// Regions where a policy denies every regional call.
    pub forbidden_regions: Vec<String>,
    /// Names of identities that are listed but cannot be read. Any entry also denies a call that reads them in bulk.
    pub unreadable: Vec<String>,
    /// When the credentials that a run starts with expire, on the simulator's clock.
    pub credentials_expire_at: Option<Duration>,
    /// How long the credentials that the cloud hands out last, instead of its usual time.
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

    /// The same faults, but the tag index lists everything at once.
    pub fn with_an_exact_index(self) -> Self {
        Self { index_lag: Duration::ZERO, index_misses: 0.0, ..self }
    }

    /// Denies a call when `deny(permission, region, resource)` is true for any resource that it names, by the id or
    /// name that it uses. The resource of a call that names none is `*`.
    pub fn denying(self, deny: impl Fn(&str, &str, &str) -> bool + Send + Sync + 'static) -> Self {
        Self { deny: Some(Arc::new(deny)), ..self }
    }

    /// Whether the function given to [`Faults::denying`] denies this.
    pub fn denies(&self, permission: &str, region: &str, resource: &str) -> bool {
        self.deny.as_ref().is_some_and(|deny| deny(permission, region, resource))
    }
}

/// Draws, call by call, which of the faults happen. The same seed and calls give the same draws.
#[derive(Default)]
pub struct Injector {
    faults: Faults,
    rng: fastrand::Rng,
}

impl Injector {
    pub fn faults(&self) -> &Faults {
        &self.faults
    }

    /// Replaces the faults, and starts the draws again from their seed.
    pub fn set(&mut self, faults: Faults) {
        self.rng = fastrand::Rng::with_seed(faults.seed);
        self.faults = faults;
    }

    /// How many items this page gets, when `size` were asked for. It may be none.
    pub fn page_size(&mut self, size: usize) -> usize {
        if self.happens(self.faults.empty_pages) { 0 } else { self.nonempty_page_size(size) }
    }

    /// The same for a listing that never gives an empty page before its last.
    pub fn nonempty_page_size(&mut self, size: usize) -> usize {
        if self.happens(self.faults.short_pages) { self.rng.usize(1..=size.min(8)) } else { size }
    }

    /// Whether one item of a batch fails inside a 200, which is as likely as throttling.
    pub fn fails_item(&mut self) -> bool {
        self.happens(self.faults.throttling)
    }

    pub(super) fn throttles(&mut self) -> bool {
        self.happens(self.faults.throttling)
    }

    pub(super) fn fails(&mut self) -> bool {
        self.happens(self.faults.server_errors)
    }

    pub(super) fn loses_reply(&mut self) -> bool {
        self.happens(self.faults.lost_replies)
    }

    fn happens(&mut self, chance: f64) -> bool {
        chance > 0.0 && self.rng.f64() < chance
    }
}
