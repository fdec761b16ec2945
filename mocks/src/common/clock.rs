//! Simulated time, and the changes that wait for it.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;

use super::Simulated;

/// A change to the world that is due later.
type Timer<W> = Box<dyn FnOnce(&mut W) + Send>;

/// A world's time. It moves only when somebody reads or changes the world, so no background task is needed.
pub struct Clock<W> {
    /// The wall clock when the world was made, in whole seconds.
    epoch: Timestamp,
    elapsed: Duration,
    scale: f64,
    timers: BTreeMap<Duration, Vec<Timer<W>>>,
}

impl<W> Clock<W> {
    pub(super) fn new(scale: f64) -> Self {
        let epoch = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
        Self { epoch, elapsed: Duration::ZERO, scale, timers: BTreeMap::new() }
    }

    /// The simulated time since the world was made.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The wall clock when the world was made, plus the simulated time since.
    pub fn now(&self) -> Timestamp {
        self.epoch + self.elapsed
    }

    /// How long a wait takes at the world's scale.
    pub fn scaled(&self, wait: Duration) -> Duration {
        wait.mul_f64(self.scale)
    }

    /// The seconds that would have passed at scale 1. There is no such number at scale 0.
    pub(super) fn unscaled_seconds(&self) -> Option<f64> {
        (self.scale != 0.0).then(|| self.elapsed.as_secs_f64() / self.scale)
    }

    /// Changes the world after `delay`, which is scaled like every other wait.
    pub fn after(&mut self, delay: Duration, change: impl FnOnce(&mut W) + Send + 'static) {
        let due = self.elapsed + self.scaled(delay);
        self.timers.entry(due).or_default().push(Box::new(change));
    }

    /// Moves to the earliest timers that are due by `limit`, and hands them over.
    fn next_due(&mut self, limit: Duration) -> Option<Vec<Timer<W>>> {
        let (due, timers) = self.timers.first_entry().filter(|entry| *entry.key() <= limit)?.remove_entry();
        self.elapsed = due;
        Some(timers)
    }
}

/// Moves a world's clock forward, and runs each timer at its own time on the way.
pub(super) fn advance<W: Simulated>(world: &mut W, to: Duration) {
    while let Some(timers) = world.core_mut().clock.next_due(to) {
        timers.into_iter().for_each(|timer| timer(world));
    }
    let clock = &mut world.core_mut().clock;
    clock.elapsed = clock.elapsed.max(to);
}
