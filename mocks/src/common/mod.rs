//! What the simulators of all platforms share: the clock, the faults, the call log and the audit.
//!
//! A platform has a *world*: a type that holds its resources and one [`Core`]. It plugs in through three traits.
//!
//! | Trait | The world says | And gets |
//! |---|---|---|
//! | [`Simulated`] | What a request is, and what it does | [`Sim::request`], with latency, rate limits, faults, hooks, freezing and the log |
//! | [`Audited`] | Whose each resource is, and what survivors need | [`Sim::audit`] |
//! | [`Wire`] | How requests and replies are written in HTTP | [`Sim::handle`] and [`Sim::serve`] |

mod account;
mod audit;
mod calls;
mod clock;
mod expected;
mod faults;
mod gate;
mod journal;
mod limits;
mod names;
mod server;
mod sim;
mod xml;

use std::time::Duration;

pub use account::Account;
pub use audit::{Audit, Audited, Facts, Item, Needs, Snapshot, reachable};
pub use calls::{Call, CallOf, Failure, Stats, profile};
pub use clock::Clock;
pub use expected::{Ending, Reaped};
pub use faults::{CallFault, Faults, Injector};
pub use journal::{Change, Journal, Key, Owner, Tags};
pub use limits::{Charge, Rate};
pub(crate) use names::{HEX_DIGITS, NAME_LETTERS, one_in, random_text, random_uuid};
pub use server::{Server, Wire};
pub use sim::{Answer, Sim};
pub(crate) use xml::{Xml, xml};

/// The part of a world that is the same on every platform.
pub struct Core<W: Simulated> {
    pub clock: Clock<W>,
    pub injector: Injector,
    pub journal: Journal,
    gate: gate::Gate<W>,
}

impl<W: Simulated> Core<W> {
    /// `scale` multiplies every round trip and wait, and divides every rate. At 0 all is instant and unlimited.
    pub fn new(scale: f64) -> Self {
        Self {
            clock: Clock::new(scale),
            injector: Injector::default(),
            journal: Journal::default(),
            gate: gate::Gate::new(),
        }
    }

    /// Logs the call that is being performed as failed with this code, though its reply reports success as a whole.
    pub fn fail_item(&mut self, code: &'static str) {
        self.gate.item_failure = Some(code);
    }
}

/// A platform's world, as far as it answers requests.
///
/// A request meets `authenticate`, the rate limits, the injected faults, `authorize` and `perform`, in that order.
pub trait Simulated: Sized + Send + 'static {
    /// The platform's services, by which calls are counted.
    type Service: Copy + Ord + std::fmt::Debug + Send;
    /// What else the log says about who made a call.
    type Caller: Clone + Send;
    type Request: Send;
    type Reply: Send;

    fn core(&self) -> &Core<Self>;

    fn core_mut(&mut self) -> &mut Core<Self>;

    /// The time there and back, before scaling. The call takes effect half way through.
    fn round_trip(&self, request: &Self::Request) -> Duration;

    /// Starts the log's record of a request that has arrived. It may note in the request who has sent it.
    fn receive(&mut self, request: &mut Self::Request) -> CallOf<Self>;

    /// Checks the caller's credentials.
    fn authenticate(&self, _request: &Self::Request, _call: &CallOf<Self>) -> Result<(), Failure> {
        Ok(())
    }

    /// The rate limits that a request counts against.
    fn charges(&self, _request: &Self::Request) -> Vec<Charge> {
        Vec::new()
    }

    /// Checks the caller's permissions, as a rule with [`Faults::denies`].
    fn authorize(&self, call: &CallOf<Self>) -> Result<(), Failure>;

    /// Carries a request out, and records each change in the [`Journal`].
    fn perform(&mut self, request: &Self::Request) -> Result<Self::Reply, Failure>;

    /// How a service says that the caller is too fast.
    fn throttling(service: Self::Service) -> Failure;

    /// How a service says that it has failed. The status is 500 or above.
    fn server_error(service: Self::Service) -> Failure;
}
