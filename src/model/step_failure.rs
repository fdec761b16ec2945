//! Why one step, or a whole run, did not get done.

use tagsweep_api::{Cause, Problem};

/// Why a step failed. All but the first are the engine's own findings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StepFailure {
    /// The provider says so.
    Cloud(Box<Problem>),
    /// The tags of data could not be read once more before its delete.
    TagsUnread(Box<Problem>),
    /// The tags of data have changed since the plan was made.
    TagsChanged,
    /// It has outlived its holder, and the cloud does not remove it.
    LeftBehind,
    /// It was expected to go by itself, and has not.
    StillThere,
    /// Its delete was accepted again and again, to no effect.
    DeleteHasNoEffect,
    /// It is listed although it was deleted.
    StillListed,
    /// It turned up after new resources had already done so many times.
    KeepsBeingMade,
    /// It turned up after the guards had passed, with a tag that would have refused the run. This is the tag's key.
    MayBeMeantToStay(String),
}

impl StepFailure {
    pub fn cause(&self) -> Cause {
        use StepFailure::*;
        match self {
            Cloud(problem) | TagsUnread(problem) => problem.cause,
            TagsChanged | LeftBehind | StillThere | KeepsBeingMade => Cause::InUse,
            DeleteHasNoEffect | MayBeMeantToStay(_) => Cause::Other,
            StillListed => Cause::Unavailable,
        }
    }
}

impl From<Problem> for StepFailure {
    fn from(problem: Problem) -> StepFailure {
        StepFailure::Cloud(Box::new(problem))
    }
}

/// Why a run ended before its steps did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Interrupted,
    Deadline,
    /// No further call could succeed.
    Fatal(StepFailure),
    /// The reaper could terminate none of the machines, and deletes nothing from around them.
    MachinesStay,
    /// A resource that was found behind the first deletes has a reprieve.
    Reprieved,
}
