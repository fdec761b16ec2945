//! The root cause of something staying, and what a person can do about it.

use std::sync::Arc;

use tagsweep_api::{Cause, Class, Id, Problem, Relation, Resource};

use super::failed_listing::FailedListing;
use super::ids::{InfraId, Region};
use super::reason::Reason;
use super::step_failure::{StepFailure, Stop};

/// Why a destroy is, or would be, incomplete.
#[derive(Clone, Debug)]
pub struct Blocker {
    /// What a person has to deal with. `None` when the cause is no one resource.
    pub resource: Option<Arc<Resource>>,
    pub cause: BlockerCause,
}

/// What is the matter. "It" is the blocker's resource.
#[derive(Clone, Debug)]
pub enum BlockerCause {
    /// It stays, and is tied to something that was to be deleted.
    Uses {
        relation: Relation,
        used: Arc<Resource>,
        standing: Standing,
    },
    /// It is a machine that is kept for this reason, and needs what every machine needs.
    KeptMachine(Reason),
    /// It is named as one of the cluster's nodes and runs among them, but has no cluster's tag.
    UntaggedNode,
    /// It has the protection with this name.
    Protected(&'static str),
    /// It is named as one of the cluster's DNS records, but its target proves nothing.
    UnprovedRecord,
    /// It is data that turned up after the plan was agreed to.
    NotInPlan,
    /// It goes only if `--include` has this word.
    NotIncluded(&'static str),
    /// A living cluster has tagged it too, with this key.
    TaggedByOther {
        cluster: InfraId,
        key: String,
    },
    /// It is global, and a cluster of the same name lives in this region.
    Namesake(Region),
    /// It could not be read or deleted.
    Failed(StepFailure),
    /// Something could not be listed, and may be the cluster's.
    NotListed(Box<FailedListing>),
    Stopped(Stop),
    /// Steps wait for each other.
    Cycle,
}

/// Why a resource that is in the way is not deleted itself.
#[derive(Clone, Debug)]
pub enum Standing {
    Kept(Reason),
    /// Its tags could not be read.
    Unreadable(Box<Problem>),
    /// It has the tag of this other cluster.
    OtherClusters(InfraId),
    /// It is not part of any cluster.
    Foreign,
}

/// What to do about a blocker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy<'a> {
    /// The provider's own advice.
    Given(&'a str),
    GrantPermission,
    LiftProtection,
    FindWhatUsesIt,
    RenewCredentials,
    TryLater,
    TryLaterOrAskSupport,
    DeleteYourself,
    FixTheCause,
    RemoveWhenUnneeded,
    TerminateOrMove,
    DeleteOrMove,
    TerminateOrTag,
    DeleteRecordOrUntagZone,
    AgreeToNewPlan,
    Include(&'static str),
    DestroyOtherOrUntag {
        key: &'a str,
    },
    DestroyNamesake,
    StopOutsideManager,
    CorrectTag,
    OverruleReprieve,
    FixWhatKeepsMachines,
    RunAgain,
    RunAgainWithMoreTime,
    BreakCycle,
}

/// Another way past a blocker, through a flag of `destroy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlagRemedy {
    DisableProtection,
    /// `--keep` with this kind.
    Keep(&'static str),
    /// `--keep other`, which does without the tag index.
    KeepUnknownKinds,
}

impl Blocker {
    pub fn on(resource: &Arc<Resource>, cause: BlockerCause) -> Blocker {
        Blocker { resource: Some(resource.clone()), cause }
    }

    /// One that is no one resource's fault.
    pub fn general(cause: BlockerCause) -> Blocker {
        Blocker { resource: None, cause }
    }

    pub fn not_listed(failure: &FailedListing) -> Blocker {
        Blocker::general(BlockerCause::NotListed(Box::new(failure.clone())))
    }

    pub fn id(&self) -> Option<&Id> {
        self.resource.as_ref().map(|resource| &resource.id)
    }

    pub fn remedy(&self) -> Remedy<'_> {
        let is_machine = self.resource.as_ref().is_some_and(|resource| resource.class == Class::Machine);
        match &self.cause {
            BlockerCause::Uses { standing, .. } => match standing {
                Standing::Kept(_) => Remedy::RemoveWhenUnneeded,
                Standing::Unreadable(problem) => Remedy::of_problem(problem),
                Standing::OtherClusters(_) | Standing::Foreign if is_machine => Remedy::TerminateOrMove,
                Standing::OtherClusters(_) | Standing::Foreign => Remedy::DeleteOrMove,
            },
            BlockerCause::KeptMachine(_) => Remedy::RemoveWhenUnneeded,
            BlockerCause::UntaggedNode => Remedy::TerminateOrTag,
            BlockerCause::Protected(_) => Remedy::LiftProtection,
            BlockerCause::UnprovedRecord => Remedy::DeleteRecordOrUntagZone,
            BlockerCause::NotInPlan => Remedy::AgreeToNewPlan,
            BlockerCause::NotIncluded(word) => Remedy::Include(word),
            BlockerCause::TaggedByOther { key, .. } => Remedy::DestroyOtherOrUntag { key },
            BlockerCause::Namesake(_) => Remedy::DestroyNamesake,
            BlockerCause::Failed(failure) | BlockerCause::Stopped(Stop::Fatal(failure)) => Remedy::of_failure(failure),
            BlockerCause::NotListed(failure) => Remedy::of_problem(failure.problem()),
            BlockerCause::Stopped(Stop::Interrupted) => Remedy::RunAgain,
            BlockerCause::Stopped(Stop::Deadline) => Remedy::RunAgainWithMoreTime,
            BlockerCause::Stopped(Stop::MachinesStay) => Remedy::FixWhatKeepsMachines,
            BlockerCause::Stopped(Stop::Reprieved) => Remedy::OverruleReprieve,
            BlockerCause::Cycle => Remedy::BreakCycle,
        }
    }

    pub fn flag_remedy(&self) -> Option<FlagRemedy> {
        let cause = match &self.cause {
            BlockerCause::NotListed(failure) => {
                return (failure.is_permanent() && failure.is_tag_index()).then_some(FlagRemedy::KeepUnknownKinds);
            }
            BlockerCause::NotIncluded(word) => return Some(FlagRemedy::Keep(word)),
            BlockerCause::Protected(_) => Cause::Protected,
            BlockerCause::Failed(failure) => failure.cause(),
            _ => return None,
        };
        let resource = self.resource.as_ref()?;
        // To keep what lives in a network would only make it block that network.
        let blocks_nothing = resource.linked(Relation::In).next().is_none();
        match cause {
            Cause::Protected => Some(FlagRemedy::DisableProtection),
            Cause::Unsupported if blocks_nothing => Some(FlagRemedy::Keep(resource.kind.name)),
            Cause::Denied if resource.class == Class::Data => Some(FlagRemedy::Keep(resource.kind.name)),
            _ => None,
        }
    }
}

impl Remedy<'_> {
    fn of_failure(failure: &StepFailure) -> Remedy<'_> {
        match failure {
            StepFailure::Cloud(problem) | StepFailure::TagsUnread(problem) => Remedy::of_problem(problem),
            StepFailure::LeftBehind => Remedy::TryLaterOrAskSupport,
            StepFailure::KeepsBeingMade => Remedy::StopOutsideManager,
            StepFailure::MayBeMeantToStay(_) => Remedy::CorrectTag,
            _ => Remedy::of_cause(failure.cause()),
        }
    }

    fn of_problem(problem: &Problem) -> Remedy<'_> {
        problem.remedy.as_deref().map_or(Remedy::of_cause(problem.cause), Remedy::Given)
    }

    fn of_cause(cause: Cause) -> Remedy<'static> {
        match cause {
            Cause::Denied => Remedy::GrantPermission,
            Cause::Protected => Remedy::LiftProtection,
            Cause::InUse => Remedy::FindWhatUsesIt,
            Cause::Credentials => Remedy::RenewCredentials,
            Cause::Unavailable => Remedy::TryLater,
            Cause::Unsupported => Remedy::DeleteYourself,
            Cause::Other => Remedy::FixTheCause,
        }
    }
}
