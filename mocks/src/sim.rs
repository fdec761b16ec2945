//! The shared handle on a simulated cloud, and the passage of one request through it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use jiff::Timestamp;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use crate::gate::server_error;
use crate::wire::{Request, encode};
use crate::{Audit, Call, CallFault, Cluster, ClusterSpec, Config, Faults, Snapshot, Stats, World};

/// A simulated AWS. Clones share one world. Make it inside the runtime whose clock it is to follow.
#[derive(Clone)]
pub struct Sim(Arc<Shared>);

struct Shared {
    world: Mutex<World>,
    started: Instant,
    freeze: watch::Sender<Freeze>,
}

#[derive(Clone, Copy, Default)]
struct Freeze {
    frozen: bool,
    /// Counts the thaws, so that a request of a killed run cannot land in the next run.
    era: usize,
}

impl std::fmt::Debug for Sim {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Sim")
    }
}

impl Default for Sim {
    fn default() -> Self {
        Self::new(Config::default())
    }
}

impl Sim {
    pub fn new(config: Config) -> Self {
        let world = Mutex::new(World::new(config));
        Self(Arc::new(Shared { world, started: Instant::now(), freeze: watch::Sender::default() }))
    }

    /// Reads or changes the world as it is now. `action` must not call back into the `Sim`.
    pub fn with<T>(&self, action: impl FnOnce(&mut World) -> T) -> T {
        let mut world = self.0.world.lock().unwrap_or_else(PoisonError::into_inner);
        world.advance(self.elapsed());
        action(&mut world)
    }

    /// The time on the simulator's clock, which [`Call::time`] also uses.
    pub fn elapsed(&self) -> Duration {
        self.0.started.elapsed()
    }

    pub fn now(&self) -> Timestamp {
        self.with(|world| world.now())
    }

    pub fn add_cluster(&self, spec: &ClusterSpec) -> Cluster {
        self.with(|world| world.add_cluster(spec))
    }

    pub fn is_alive(&self, id: &str) -> bool {
        self.with(|world| world.is_alive(id))
    }

    pub fn set_faults(&self, faults: Faults) {
        self.with(|world| world.set_faults(faults));
    }

    /// Runs `hook` after each call has taken effect or failed, before its reply leaves.
    pub fn on_call(&self, hook: impl FnMut(&mut World, &Call) + Send + 'static) {
        self.with(|world| world.gate.hooks.push(Box::new(hook)));
    }

    /// Lets `pick` choose a fault for each call before it takes effect. It replaces any earlier one.
    pub fn intercept(&self, pick: impl FnMut(&Call) -> Option<CallFault> + Send + 'static) {
        self.with(|world| world.gate.interceptor = Some(Box::new(pick)));
    }

    pub fn calls(&self) -> Vec<Call> {
        self.with(|world| world.gate.calls.clone())
    }

    pub fn stats(&self) -> Stats {
        self.with(|world| Stats::of(&world.gate.calls))
    }

    pub fn snapshot(&self) -> Snapshot {
        self.with(|world| world.snapshot())
    }

    /// Judges what calls have done since `before`, given the clusters that were meant to go.
    pub fn audit(&self, before: &Snapshot, going: &[&Cluster]) -> Audit {
        self.with(|world| world.audit(before, going))
    }

    /// The least time in which any client could destroy these clusters. Ask before the run.
    pub fn floor(&self, going: &[&Cluster]) -> Duration {
        self.with(|world| world.floor(going))
    }

    /// Lets `writes` more writes take effect. From then on every call hangs, without effect, until [`Sim::thaw`].
    pub fn freeze_after_writes(&self, writes: usize) {
        self.with(|world| world.gate.writes_left = Some(writes));
        self.0.freeze.send_modify(|freeze| freeze.frozen = writes == 0);
    }

    pub async fn frozen(&self) {
        self.wait_until(|freeze| freeze.frozen).await;
    }

    /// Lets new calls through again. Those already under way fail without effect.
    pub fn thaw(&self) {
        self.with(|world| {
            world.gate.writes_left = None;
            self.0.freeze.send_modify(|freeze| *freeze = Freeze { frozen: false, era: freeze.era + 1 });
        });
    }

    async fn wait_until(&self, condition: impl FnMut(&Freeze) -> bool) {
        // This fails only when the sender is gone, and `self` holds it.
        let _ = self.0.freeze.subscribe().wait_for(condition).await;
    }

    pub(crate) async fn handle(&self, request: http::Request<Bytes>) -> http::Response<String> {
        let mut request = Request::parse(&request);
        let era = self.0.freeze.borrow().era;
        let one_way = self.with(|world| world.scaled(round_trip(&world.config, &request)) / 2);
        travel(one_way).await;
        let answer = self.with(|world| {
            if world.gate.writes_left == Some(0) || self.0.freeze.borrow().era != era {
                return None;
            }
            let answer = world.answer(&mut request);
            if world.gate.writes_left == Some(0) {
                self.0.freeze.send_modify(|freeze| freeze.frozen = true);
            }
            Some(answer)
        });
        match answer {
            Some(_) => travel(one_way).await,
            None => self.wait_until(|freeze| freeze.era != era).await,
        }
        let (outcome, fault) = answer.unwrap_or_else(|| (Err(server_error(request.service)), None));
        spoil(encode(&request, outcome), fault).await
    }
}

async fn spoil(reply: http::Response<String>, fault: Option<CallFault>) -> http::Response<String> {
    match fault {
        Some(CallFault::Hang) => std::future::pending().await,
        Some(CallFault::WebPage(status)) => {
            let head = http::Response::builder().status(status).header("content-type", "text/html");
            head.body("<html><body>Please sign in to the network</body></html>".into()).expect("the status is valid")
        }
        Some(CallFault::CutBefore(text)) => reply.map(|body| body.split(text).next().unwrap_or_default().into()),
        Some(CallFault::Error(..)) | None => reply,
    }
}

fn round_trip(config: &Config, request: &Request) -> Duration {
    match request.action.as_str() {
        "GetAccountAuthorizationDetails" => config.latency.iam_bulk,
        _ if request.is_write() => config.latency.write,
        _ => config.latency.read,
    }
}

/// Even a sleep of no length waits for the timer's next tick.
async fn travel(time: Duration) {
    if !time.is_zero() {
        sleep(time).await;
    }
}
