//! The states that a step goes through.

use crate::model::{BlockerId, Stage, StepFailure, Until};

/// Where one step stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// In no plan: just found, or found not to be the cluster's after all.
    Unplanned,
    /// It waits for other steps, for its gate, or for its turn.
    Waiting,
    /// Its call is in flight.
    Running,
    /// The cloud has accepted it, and is being polled.
    Pending,
    /// It failed, and is tried again after a pause.
    BackingOff,
    Done,
    /// It failed for good.
    Failed(StepFailure),
    /// It must not happen, because of this blocker.
    Blocked(BlockerId),
}

impl Status {
    /// Whether the run still has work to do on it.
    pub fn is_open(&self) -> bool {
        matches!(self, Status::Waiting | Status::Running | Status::Pending | Status::BackingOff)
    }

    /// Whether a step that waits for this much may go ahead.
    pub fn has_reached(&self, until: Until) -> bool {
        match self {
            Status::Done => true,
            Status::Pending => until != Until::Done,
            Status::Failed(_) | Status::Blocked(_) => until == Until::Answered,
            Status::Unplanned | Status::Waiting | Status::Running | Status::BackingOff => false,
        }
    }

    /// How a display of progress shows it. A blocked step counts as queued, since the next plan may free it.
    pub fn stage(&self) -> Stage {
        match self {
            Status::Unplanned => Stage::Unknown,
            Status::Waiting | Status::Blocked(_) => Stage::Queued,
            Status::Running | Status::Pending | Status::BackingOff => Stage::Going,
            Status::Done => Stage::Gone,
            Status::Failed(_) => Stage::Stays,
        }
    }
}
