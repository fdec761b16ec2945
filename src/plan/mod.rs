//! Turns verdicts into a graph of steps. Pure code: a dry run and a real one get the same plan.

mod build;
mod holds;

use std::sync::Arc;

use tagsweep_api::{Cause, Class, Id, Problem, Relation, Resource};

pub use build::build;

use crate::discover::Unlisted;
use crate::ownership::Verdict;

/// With a resource's id, what tells one step from another across plans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Stamp,
    Separate,
    Empty,
    Remove,
    Untag,
}

/// How a `Remove` step comes about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Call,
    /// It is gone when its holder is.
    Along,
    /// It goes by itself, in its own time.
    Wait,
}

/// How far a step must have come for another to start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// Accepted, or known to stay.
    Answered,
    Accepted,
    Done,
}

/// A condition on the run as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    Open,
    /// Every machine's termination has been answered, so it is known which are protected.
    Answered,
    /// The last machine is gone, and a look since then has found no new one.
    Calm,
    /// Nothing else is left to do.
    End,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub resource: Arc<Resource>,
    pub phase: Phase,
    pub way: Way,
    pub gate: Gate,
    pub verdict: Verdict,
    pub reason: String,
    /// The steps that wait for this one.
    pub next: Vec<(usize, Until)>,
    /// The steps that must not happen if this one does not.
    pub keeps: Vec<usize>,
    /// What to tag as owned first, since this step destroys the evidence of whose it is.
    pub claims: Vec<Arc<Resource>>,
    /// The tags that an `Untag` step removes.
    pub tags: Vec<(String, String)>,
}

/// The root cause of something staying.
#[derive(Clone, Debug)]
pub struct Blocker {
    /// `None` when a whole scope could not be read.
    pub resource: Option<Arc<Resource>>,
    pub cause: &'static str,
    pub message: String,
    pub remedy: String,
    /// Another way out, through a flag of `destroy`.
    pub flag_advice: Option<String>,
}

/// The cause of data staying that turned up after a plan was agreed to.
pub const NOT_IN_PLAN: &str = "not-in-plan";

pub const RUN_AGAIN: &str = "then run this command again.";

impl Blocker {
    pub fn new(resource: Option<&Arc<Resource>>, cause: &'static str, message: String, remedy: String) -> Blocker {
        Blocker { resource: resource.cloned(), cause, message, remedy, flag_advice: None }
    }

    pub fn of(resource: Option<&Arc<Resource>>, problem: &Problem) -> Blocker {
        let (cause, remedy) = match problem.cause {
            Cause::Denied => ("denied", format!("Grant the permission, {RUN_AGAIN}")),
            Cause::Protected => ("protected", format!("Lift its protection, {RUN_AGAIN}")),
            Cause::InUse => ("in-use", format!("Find and remove what holds it, {RUN_AGAIN}")),
            Cause::Credentials => ("credentials", format!("Renew the credentials, {RUN_AGAIN}")),
            Cause::Unavailable => ("unavailable", "Run this command again later.".into()),
            Cause::Unsupported => ("unsupported", format!("Delete it yourself, {RUN_AGAIN}")),
            Cause::Other => ("error", format!("Fix the cause, {RUN_AGAIN}")),
        };
        let flag_advice = resource.and_then(|resource| match problem.cause {
            Cause::Protected => Some("Or pass --disable-protection.".into()),
            Cause::Unsupported if resource.linked(Relation::In).next().is_none() => {
                Some(keep_advice(resource.kind.name))
            }
            Cause::Denied if resource.class == Class::Data => Some(keep_advice(resource.kind.name)),
            _ => None,
        });
        let remedy = problem.remedy.clone().unwrap_or(remedy);
        Blocker { flag_advice, ..Blocker::new(resource, cause, problem.message.clone(), remedy) }
    }

    /// That something could not be listed, as a reason for a run to be incomplete.
    pub fn unlisted(unlisted: Unlisted<'_>) -> Blocker {
        let flag_advice = (unlisted.is_permanent() && unlisted.is_tag_index())
            .then(|| "To do without it, and leave any resource of an unknown kind, pass --keep other.".into());
        let blocker = Blocker::of(None, &unlisted.gap.problem);
        Blocker { cause: "could-not-look", message: unlisted.sentence(), flag_advice, ..blocker }
    }

    pub fn id(&self) -> Option<&Id> {
        self.resource.as_ref().map(|resource| &resource.id)
    }
}

fn keep_advice(kind: &str) -> String {
    format!("To leave it, pass --keep {kind}.")
}

/// The steps of one cluster's destruction, and what holds them.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// What is known beforehand to keep steps from happening, with the steps that each holds directly.
    pub holds: Vec<(Blocker, Vec<usize>)>,
    /// The deletes of data that the plan which was agreed to did not have.
    pub not_in_plan: Vec<(Blocker, usize)>,
}

impl Plan {
    /// Visits `from` and all that they keep, going on only from the steps that `visit` accepts.
    pub fn spread(&self, from: impl IntoIterator<Item = usize>, mut visit: impl FnMut(usize) -> bool) {
        let mut stack = Vec::from_iter(from);
        while let Some(step) = stack.pop() {
            if visit(step) {
                stack.extend(&self.steps[step].keeps);
            }
        }
    }
}
