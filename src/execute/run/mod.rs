//! The loop that owns a run's state. It starts what is due, takes in each reply, and passes the news between the parts.

mod replanning;
mod replies;
mod starting;

use tokio::time::{Instant, sleep_until};

use super::calls::Calls;
use super::cluster_state::ClusterState;
use super::gates::Gates;
use super::new_resources::NewResources;
use super::poll_timers::PollTimers;
use super::relisting::Relisting;
use super::retry_timers::RetryTimers;
use super::workers::Workers;
use crate::guards;
use crate::limits::Limits;
use crate::model::{EntryId, FailedListing, Observer, Stop};

/// How a run ended.
pub struct Ending {
    pub state: ClusterState,
    /// `None` if it did all that it could.
    pub stop: Option<Stop>,
    /// The scopes that could not be listed again, so that nothing in them is known to be gone.
    pub unconfirmed: Vec<FailedListing>,
}

/// One cluster's run. Only this module changes it.
struct Run<'a> {
    state: ClusterState,
    workers: Workers,
    observer: &'a dyn Observer,
    gates: Gates,
    calls: Calls,
    retries: RetryTimers,
    polls: PollTimers,
    relisting: Relisting,
    new_resources: NewResources,
    /// The guards have not seen every listing, so they are applied to each resource that turns up later.
    checks_late_resources: bool,
    began: Instant,
    /// The entry that was done last, which is also what a gate is taken to have waited for.
    last_done: Option<EntryId>,
    stop: Option<Stop>,
}

/// Carries out the plan in `state`, and new ones as the cloud changes, until nothing is left to do or to wait for.
pub async fn run(state: ClusterState, workers: Workers, observer: &dyn Observer, limits: &Limits) -> Ending {
    let mut run = Run {
        relisting: Relisting::new(&state.listings),
        new_resources: NewResources::new(&state.table),
        polls: PollTimers::new(state.target.conventions()),
        checks_late_resources: guards::need_late_check(&state.listings, &state.target),
        state,
        workers,
        observer,
        gates: Gates::default(),
        calls: Calls::default(),
        retries: RetryTimers::default(),
        began: Instant::now(),
        last_done: None,
        stop: limits.cancel.is_cancelled().then_some(Stop::Interrupted),
    };
    for preliminary in run.state.listings.scopes().filter(|listing| listing.is_preliminary()) {
        run.workers.complete_listing(preliminary.clone());
    }
    while run.stop.is_none() {
        run.start_what_is_due();
        if run.is_idle() {
            break;
        }
        let wake = run.next_timer().unwrap_or(limits.deadline);
        tokio::select! {
            biased;
            stop = limits.reached() => run.stop = Some(stop),
            Some(reply) = run.workers.next_reply() => run.receive(reply),
            () = sleep_until(wake) => {}
        }
    }
    run.finish().await
}
