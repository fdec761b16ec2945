//! The shared handle on a simulated cloud, and the passage of one request through it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::{Audit, Audited, CallFault, CallOf, Failure, Faults, Simulated, Snapshot, Stats, audit, clock, gate};

/// A simulated cloud. Clones share one world. Make it inside the runtime whose clock it is to follow.
pub struct Sim<W>(Arc<Shared<W>>);

/// What the clones of a [`Sim`] share.
struct Shared<W> {
    world: Mutex<W>,
    started: Instant,
    freeze: watch::Sender<Freeze>,
}

/// Whether the cloud has stopped answering, for a test that kills a run.
#[derive(Clone, Copy, Default)]
struct Freeze {
    frozen: bool,
    /// Counted so that a request of a killed run cannot land in the next run.
    thaws: usize,
}

/// What comes back for a request.
pub struct Answer<R> {
    pub outcome: Result<R, Failure>,
    /// The fault that a test picked for the call, which may yet spoil the reply's text.
    pub fault: Option<CallFault>,
}

impl<W> Clone for Sim<W> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<W> std::fmt::Debug for Sim<W> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Sim")
    }
}

impl<W: Simulated> Sim<W> {
    /// Starts a world's clock.
    pub fn of(world: W) -> Self {
        Self(Arc::new(Shared { world: Mutex::new(world), started: Instant::now(), freeze: watch::Sender::default() }))
    }

    /// Reads or changes the world as it is now. `action` must not call back into the `Sim`.
    pub fn with<T>(&self, action: impl FnOnce(&mut W) -> T) -> T {
        let mut world = self.0.world.lock().unwrap_or_else(PoisonError::into_inner);
        clock::advance(&mut *world, self.elapsed());
        action(&mut world)
    }

    /// The time on the simulator's clock, which [`super::Call::time`] also uses.
    pub fn elapsed(&self) -> Duration {
        self.0.started.elapsed()
    }

    pub fn now(&self) -> Timestamp {
        self.with(|world| world.core().clock.now())
    }

    pub fn set_faults(&self, faults: Faults) {
        self.with(|world| world.core_mut().injector.set(faults));
    }

    /// Runs `hook` after each call has taken effect or failed, before its reply leaves.
    pub fn on_call(&self, hook: impl FnMut(&mut W, &CallOf<W>) + Send + 'static) {
        self.with(|world| world.core_mut().gate.hooks.push(Box::new(hook)));
    }

    /// Lets `pick` choose a fault for each call before it takes effect. It replaces any earlier one.
    pub fn intercept(&self, pick: impl FnMut(&CallOf<W>) -> Option<CallFault> + Send + 'static) {
        self.with(|world| world.core_mut().gate.interceptor = Some(Box::new(pick)));
    }

    pub fn calls(&self) -> Vec<CallOf<W>> {
        self.with(|world| world.core().gate.calls.clone())
    }

    pub fn stats(&self) -> Stats<W::Service> {
        self.with(|world| Stats::of(&world.core().gate.calls))
    }

    /// Marks the moment that an audit will count from.
    pub fn snapshot(&self) -> Snapshot {
        self.with(|world| Snapshot::of(&world.core().journal))
    }

    /// Lets `writes` more writes take effect. From then on every call hangs, without effect, until [`Sim::thaw`].
    pub fn freeze_after_writes(&self, writes: usize) {
        self.with(|world| world.core_mut().gate.writes_left = Some(writes));
        self.0.freeze.send_modify(|freeze| freeze.frozen = writes == 0);
    }

    /// Waits until the cloud has frozen.
    pub async fn frozen(&self) {
        self.wait_until(|freeze| freeze.frozen).await;
    }

    /// Lets new calls through again. Those already under way fail without effect.
    pub fn thaw(&self) {
        self.with(|world| {
            world.core_mut().gate.writes_left = None;
            self.0.freeze.send_modify(|freeze| *freeze = Freeze { frozen: false, thaws: freeze.thaws + 1 });
        });
    }

    /// Takes a request to the cloud and its answer back. It never returns if a test makes the call hang.
    pub async fn request(&self, request: &mut W::Request) -> Answer<W::Reply> {
        let thaws = self.0.freeze.borrow().thaws;
        let one_way = self.with(|world| world.core().clock.scaled(world.round_trip(request)) / 2);
        travel(one_way).await;
        let Some(answer) = self.answer_unless_frozen(request, thaws) else {
            self.wait_until(|freeze| freeze.thaws != thaws).await;
            let service = self.with(|world| world.receive(request).service);
            return Answer { outcome: Err(W::server_error(service)), fault: None };
        };
        travel(one_way).await;
        if matches!(answer.fault, Some(CallFault::Hang)) {
            std::future::pending::<()>().await;
        }
        answer
    }

    /// There is no answer while the cloud is frozen, nor for a request that was sent before the last thaw.
    fn answer_unless_frozen(&self, request: &mut W::Request, thaws_when_sent: usize) -> Option<Answer<W::Reply>> {
        self.with(|world| {
            if world.core().gate.is_frozen() || self.0.freeze.borrow().thaws != thaws_when_sent {
                return None;
            }
            let answer = gate::answer(world, request);
            if world.core().gate.is_frozen() {
                self.0.freeze.send_modify(|freeze| freeze.frozen = true);
            }
            Some(answer)
        })
    }

    async fn wait_until(&self, condition: impl FnMut(&Freeze) -> bool) {
        // This fails only when the sender is gone, and `self` holds it.
        let _ = self.0.freeze.subscribe().wait_for(condition).await;
    }
}

impl<W: Audited> Sim<W> {
    /// Judges what calls have done since `before`, given the clusters that were meant to go.
    pub fn audit(&self, before: &Snapshot, going: &[&W::Cluster]) -> Audit<W::Kind> {
        self.with(|world| audit::judge(world, before, going))
    }
}

/// Skips a sleep of no length, which would still wait for the timer's next tick.
async fn travel(time: Duration) {
    if !time.is_zero() {
        sleep(time).await;
    }
}
