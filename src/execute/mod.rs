//! Carries out a plan. One loop, in `run`, owns all state. Workers make one call each and report back.
//!
//! The state is a few small types, each of which keeps one invariant and knows nothing of the others:
//!
//! | Type | Knows |
//! |---|---|
//! | `StepTable` | the status of every step, and which may start |
//! | `Gates` | which steps wait only for a condition on the whole run |
//! | `Calls` | which calls are queued and in flight |
//! | `RetryTimers`, `PollTimers` | when to try again, and when to ask after a delete |
//! | `Relisting` | when to list a scope again, and whether the listings are fresh enough to end on |
//! | `Tries` | what a reply means for one step, given the earlier ones |

mod calls;
mod cluster_state;
mod gates;
mod new_resources;
mod open_work;
mod poll_timers;
mod reconcile;
mod relisting;
mod retry_timers;
mod run;
mod status;
mod step_table;
mod tag_checks;
#[cfg(test)]
mod tests;
mod tries;
mod workers;

pub use cluster_state::ClusterState;
pub use run::{Ending, run};
pub use status::Status;
pub use step_table::{Entry, StepTable};
pub use workers::{BEHIND_FIRST_DELETES, Workers};
