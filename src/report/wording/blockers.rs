//! What keeps a destroy from being complete, and what to do about it.

use tagsweep_api::conventions::Nouns;
use tagsweep_api::{Cause, Relation, Resource};

use super::{RUN_AGAIN, Words};
use crate::model::{Blocker, BlockerCause, Command, FlagRemedy, Remedy, Standing, StepFailure, Stop};
use crate::words::{a, plural};

impl Words {
    /// What is the matter. "It" is the blocker's resource.
    pub fn blocker(&self, blocker: &Blocker) -> String {
        let Nouns { tag, tagged, zone, .. } = self.nouns;
        match &blocker.cause {
            BlockerCause::Uses { relation, used, standing } => {
                format!("it {} and {}", self.tie(*relation, used), self.standing(standing))
            }
            BlockerCause::KeptMachine(reason) => {
                format!("it is kept ({}), and needs the cluster's storage and shared {tag}s", self.reason(reason))
            }
            BlockerCause::UntaggedNode => {
                format!("it is named as one of the cluster's nodes and uses its resources, but does not have its {tag}")
            }
            BlockerCause::Protected(protection) => format!("it has {protection}"),
            BlockerCause::UnprovedRecord => format!(
                "it has the cluster's name and is in {} that the cluster shares, but its target cannot be shown to be \
                 the cluster's",
                a(zone)
            ),
            BlockerCause::NotInPlan => {
                "it would now go with the cluster, but the plan that was agreed to did not delete it".into()
            }
            BlockerCause::NotIncluded(word) => format!("it is the cluster's, but goes only with --include {word}"),
            BlockerCause::TaggedByOther { cluster, .. } => {
                format!("the cluster {cluster}, which still exists, has {tagged} it too")
            }
            BlockerCause::Namesake(region) => {
                format!("it is global, and may belong to the cluster of the same name in {region}")
            }
            BlockerCause::Failed(failure) | BlockerCause::Stopped(Stop::Fatal(failure)) => self.step_failure(failure),
            BlockerCause::NotListed(failure) => self.could_not_list(std::slice::from_ref(failure)),
            BlockerCause::Stopped(Stop::Interrupted) => "the run was interrupted".into(),
            BlockerCause::Stopped(Stop::Deadline) => "the time ran out".into(),
            BlockerCause::Stopped(Stop::MachinesStay) => {
                format!("none of its {} could be deleted, so the reaper leaves the rest", plural(self.nouns.machine))
            }
            BlockerCause::Stopped(Stop::Reprieved) => "the run stopped, because the cluster has a reprieve".into(),
            BlockerCause::Cycle => "these resources wait for each other".into(),
        }
    }

    /// What to do, in whole sentences. It names only flags that the command has.
    pub fn advice(&self, blocker: &Blocker, command: Command) -> String {
        let remedy = self.remedy(blocker.remedy(), command);
        match blocker.flag_remedy().filter(|_| command == Command::Destroy) {
            None => remedy,
            Some(FlagRemedy::DisableProtection) => format!("{remedy} Or pass --disable-protection."),
            Some(FlagRemedy::Keep(kind)) => format!("{remedy} To leave it, pass --keep {kind}."),
            Some(FlagRemedy::KeepUnknownKinds) => {
                format!("{remedy} To do without it, and leave any resource of an unknown kind, pass --keep other.")
            }
        }
    }

    pub(super) fn step_failure(&self, failure: &StepFailure) -> String {
        let Nouns { cloud, tag, .. } = self.nouns;
        match failure {
            StepFailure::Cloud(problem) => problem.message.clone(),
            StepFailure::TagsUnread(problem) => format!("its {tag}s could not be read again: {problem}"),
            StepFailure::TagsChanged => format!("its {tag}s were changed during the run"),
            StepFailure::LeftBehind => format!("what it belonged to is gone, and {cloud} has not removed it"),
            StepFailure::StillThere => "it was expected to go, and is still there".into(),
            StepFailure::DeleteHasNoEffect => "its delete was accepted several times, and had no effect".into(),
            StepFailure::StillListed => "it is still listed, although it was deleted".into(),
            StepFailure::KeepsBeingMade => format!("something keeps making new resources with the cluster's {tag}s"),
            StepFailure::MayBeMeantToStay(key) => {
                format!("it was found after the deletes had begun, and its {tag} {key} may be meant to keep it")
            }
        }
    }

    fn tie(&self, relation: Relation, used: &Resource) -> String {
        let used = self.resource(used);
        match relation {
            Relation::In => format!("is in {used}"),
            Relation::Controls => format!("would replace {used}"),
            Relation::GoesWith | Relation::BuiltInto => format!("would be deleted with {used}"),
            Relation::Uses | Relation::Needs | Relation::PartOf | Relation::Inside => format!("uses {used}"),
        }
    }

    fn standing(&self, standing: &Standing) -> String {
        match standing {
            Standing::Kept(reason) => format!("is kept ({})", self.reason(reason)),
            Standing::Unreadable(problem) => format!("could not be read ({problem})"),
            Standing::OtherClusters(cluster) => format!("has the {} of the cluster {cluster}", self.nouns.tag),
            Standing::Foreign => "is not part of the cluster".into(),
        }
    }

    fn remedy(&self, remedy: Remedy<'_>, command: Command) -> String {
        let Nouns { cloud, tag, terminate, zone, .. } = self.nouns;
        match remedy {
            Remedy::Given(advice) => advice.to_owned(),
            Remedy::GrantPermission => format!("Grant the permission, {RUN_AGAIN}"),
            Remedy::LiftProtection => format!("Turn its protection off, {RUN_AGAIN}"),
            Remedy::FindWhatUsesIt => format!("Find and remove what uses it, {RUN_AGAIN}"),
            Remedy::RenewCredentials => format!("Renew the credentials, {RUN_AGAIN}"),
            Remedy::TryLater => "Run this command again later.".into(),
            Remedy::TryLaterOrAskSupport => {
                format!("Run this command again later. If it stays for hours, ask {cloud} support to remove it.")
            }
            Remedy::DeleteYourself => format!("Delete it yourself, {RUN_AGAIN}"),
            Remedy::FixTheCause => format!("Fix the cause, {RUN_AGAIN}"),
            Remedy::RemoveWhenUnneeded => format!("Delete what is in the way when you no longer need it, {RUN_AGAIN}"),
            Remedy::TerminateOrMove => format!("{terminate} or move it, {RUN_AGAIN}"),
            Remedy::DeleteOrMove => format!("Delete or move it, {RUN_AGAIN}"),
            Remedy::TerminateOrTag => format!("{terminate} it, or give it the cluster's {tag}, {RUN_AGAIN}"),
            Remedy::DeleteRecordOrUntagZone => {
                format!("Delete it or, if it is in use, remove the cluster's {tag} from the {zone}, {RUN_AGAIN}")
            }
            Remedy::AgreeToNewPlan => match command {
                Command::Destroy => {
                    "If it is to go too, run this command again, with a new plan if you gave one.".into()
                }
                Command::Reap => "If it is to go too, save a new plan and carry that out.".into(),
            },
            Remedy::Include(word) => match command {
                Command::Destroy => format!("To delete it too, pass --include {word}."),
                Command::Reap => {
                    format!("To delete it too, pass --include {word}, or add that to `include` in the config.")
                }
            },
            Remedy::DestroyOtherOrUntag { key } => {
                format!("Destroy that cluster, or remove the {tag} {key}, {RUN_AGAIN}")
            }
            Remedy::DestroyNamesake => {
                "It goes when that cluster is destroyed. If it is this one's, delete it yourself.".into()
            }
            Remedy::StopOutsideManager => format!("Stop whatever manages the cluster from outside, {RUN_AGAIN}"),
            Remedy::CorrectTag => format!("Correct or remove that {}, {RUN_AGAIN}", self.nouns.tag),
            Remedy::OverruleReprieve => "To destroy the rest, run this command again with --ignore-keep.".into(),
            Remedy::FixWhatKeepsMachines => format!("Fix what keeps them, {RUN_AGAIN}"),
            Remedy::RunAgain => "Run this command again to finish.".into(),
            Remedy::RunAgainWithMoreTime => "Run this command again, with a longer --timeout if need be.".into(),
            Remedy::BreakCycle => format!("Delete one of them yourself, {RUN_AGAIN}"),
        }
    }
}

/// A blocker's `cause` in JSON. Programs match on these, so none may change.
pub fn cause_name(cause: &BlockerCause) -> &'static str {
    match cause {
        BlockerCause::Uses { standing: Standing::Kept(_), .. } | BlockerCause::KeptMachine(_) => "kept",
        BlockerCause::Uses { standing: Standing::Unreadable(_), .. } => "unreadable",
        BlockerCause::Uses { .. } | BlockerCause::UntaggedNode => "stranger",
        BlockerCause::Protected(_) => "protected",
        BlockerCause::UnprovedRecord => "unproved",
        BlockerCause::NotInPlan => "not-in-plan",
        BlockerCause::NotIncluded(_) => "not-included",
        BlockerCause::TaggedByOther { .. } | BlockerCause::Namesake(_) => "conflict",
        BlockerCause::NotListed(_) => "could-not-look",
        BlockerCause::Stopped(Stop::Interrupted) => "interrupted",
        BlockerCause::Stopped(Stop::Deadline) => "timeout",
        BlockerCause::Stopped(Stop::MachinesStay) => "in-use",
        BlockerCause::Stopped(Stop::Reprieved) => "kept",
        BlockerCause::Cycle => "error",
        BlockerCause::Failed(failure) | BlockerCause::Stopped(Stop::Fatal(failure)) => match failure.cause() {
            Cause::Denied => "denied",
            Cause::Protected => "protected",
            Cause::InUse => "in-use",
            Cause::Credentials => "credentials",
            Cause::Unavailable => "unavailable",
            Cause::Unsupported => "unsupported",
            Cause::Other => "error",
        },
    }
}
