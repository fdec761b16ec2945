//! The steps of one cluster's destruction, as a graph.

use std::sync::Arc;

use tagsweep_api::conventions::Tag;
use tagsweep_api::{Class, Resource};

use super::blocker::Blocker;
use super::ids::{IdVec, StepId};
use super::ownership::Verdict;
use super::reason::Reason;

/// What a step does to its resource. With the resource's id, it tells one step from another across plans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// Writes the keep tag on it.
    TagKeep,
    /// Lets it survive the resource that it would go with.
    Separate,
    /// Removes its contents.
    Empty,
    /// Sees to it that it is gone.
    Remove,
    /// Takes the cluster's tags off it.
    Untag,
}

/// How a step comes about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// By a call of ours.
    Call,
    /// The resource is gone as soon as its holder is.
    WithHolder,
    /// The resource goes by itself, in its own time.
    Wait,
}

/// How far a step must have come for another to start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// Accepted, or known to stay.
    Answered,
    /// The cloud has begun it.
    Accepted,
    Done,
}

/// A condition on the run as a whole, which must hold before a step starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gate {
    /// No condition.
    Open,
    /// Every machine's termination has been answered, so it is known which are protected.
    TerminationsAnswered,
    /// The last machine is gone, and a listing since then has found no new one.
    MachinesGone,
    /// Nothing else is left to do.
    End,
}

/// One thing to do to one resource.
#[derive(Clone, Debug)]
pub struct Step {
    pub resource: Arc<Resource>,
    pub phase: Phase,
    pub method: Method,
    pub gate: Gate,
    pub verdict: Verdict,
    pub reason: Reason,
    /// The steps that wait for this one.
    pub next: Vec<(StepId, Until)>,
    /// The steps that must not happen if this one does not.
    pub blocks: Vec<StepId>,
    /// What to tag as the cluster's first, since this step destroys the evidence of whose it is.
    pub tag_first: Vec<Arc<Resource>>,
    /// The tags that an `Untag` step removes.
    pub untag: Vec<Tag>,
}

impl Step {
    /// Whether it ends one of the cluster's own machines.
    pub fn is_termination(&self) -> bool {
        self.phase == Phase::Remove && self.resource.class == Class::Machine && self.verdict.deletes()
    }
}

/// A blocker that is known before any call, and the steps that it blocks directly.
#[derive(Clone, Debug)]
pub struct Blockage {
    pub blocker: Blocker,
    pub steps: Vec<StepId>,
}

/// What a destroy would do. A dry run and a real one get the same plan.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub steps: IdVec<StepId, Step>,
    pub blockages: Vec<Blockage>,
    /// The deletes that the plan which was agreed to did not have.
    pub not_agreed: Vec<StepId>,
}

impl Plan {
    /// Visits `from` and all that they block, going on only from the steps for which `visit` is true.
    pub fn follow_blocks(&self, from: impl IntoIterator<Item = StepId>, mut visit: impl FnMut(StepId) -> bool) {
        let mut stack = Vec::from_iter(from);
        while let Some(step) = stack.pop() {
            if visit(step) {
                stack.extend(&self.steps[step].blocks);
            }
        }
    }
}
