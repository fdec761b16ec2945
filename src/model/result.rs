//! What a destroy did, or would do.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use tagsweep_api::{Id, Resource};

use super::blocker::Blocker;
use super::cluster::Condition;
use super::ids::{BlockerId, IdVec};
use super::ownership::Verdict;
use super::reason::Reason;
use super::target::Target;
use super::warning::{Emptied, Warning};

/// Of every JSON document that the program writes. Fields may be added without raising it.
pub const JSON_VERSION: u32 = 1;

/// Whether a command changes anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    DryRun,
    Delete,
}

/// How a destroy ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Planned,
    Destroyed,
    NothingFound,
    /// All that was found is meant to stay.
    NothingToDelete,
    Incomplete,
    Interrupted,
}

/// What the reaper did with a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ClusterOutcome {
    Untouched,
    /// It was tagged with the day on which it was first seen.
    #[serde(rename = "stamped")]
    Tagged,
    /// Its stale `shared` tags were removed.
    Untagged,
    /// Notice was given that it is due.
    Announced,
    /// It is no longer due, and its notice was removed.
    NoticeWithdrawn,
    Destroyed,
    Incomplete,
    Refused,
    Failed,
    Interrupted,
}

impl ClusterOutcome {
    /// Whether the reaper set out to change the cluster, and did not finish.
    pub fn is_stuck(self) -> bool {
        use ClusterOutcome::*;
        matches!(self, Incomplete | Refused | Failed | Interrupted)
    }
}

/// What a destroy means to do with a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Delete,
    /// The cloud deletes it with its holder.
    Follow,
    /// Not the cluster's, but on its way out, and waited for.
    Wait,
    Untag,
    Keep,
}

impl Action {
    pub fn is_deletion(self) -> bool {
        matches!(self, Action::Delete | Action::Follow)
    }
}

/// How far that has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ItemStatus {
    Planned,
    Done,
    /// It stays, as it is meant to.
    Kept,
    /// Its delete was sent, and not seen to end.
    Going,
    /// It stays, because of a blocker.
    Left,
}

/// One resource of a result.
#[derive(Clone, Debug)]
pub struct Item {
    pub resource: Arc<Resource>,
    pub verdict: Verdict,
    pub reason: Reason,
    pub action: Action,
    pub status: ItemStatus,
    /// The ids that it waits for.
    pub after: Vec<Id>,
    pub blocker: Option<BlockerId>,
    /// Since the run began.
    pub started: Option<Duration>,
    pub ended: Option<Duration>,
    /// Whether it is in the chain of waits that the run ended with.
    pub is_critical: bool,
    /// What it has lost, if it is left.
    pub emptied: Option<Emptied>,
}

/// What a person wants to know of a cluster before saying yes.
#[derive(Clone, Copy, Debug)]
pub struct Overview {
    pub condition: Condition,
    pub machines: usize,
    /// How many of the machines are stopped.
    pub stopped: usize,
    pub created: Option<Timestamp>,
}

/// A finished run or a plan. It is complete exactly when it has no blocker.
#[derive(Clone, Debug)]
pub struct DestroyResult {
    pub target: Arc<Target>,
    pub account: String,
    pub mode: Mode,
    pub outcome: Outcome,
    /// Only in a plan, and only if something of the cluster was found.
    pub overview: Option<Overview>,
    pub domains: Vec<String>,
    pub took: Duration,
    /// In the order of their kinds and names.
    pub items: Vec<Item>,
    pub blockers: IdVec<BlockerId, Blocker>,
    pub warnings: Vec<Warning>,
}

impl DestroyResult {
    /// Its warnings, and what is kept in the same form, for a result that does not show this one in full.
    pub fn leftover_warnings(&self) -> Vec<Warning> {
        let kept = self.items.iter().filter(|item| item.status == ItemStatus::Kept);
        let kept = kept.map(|item| Warning::Kept(item.resource.clone(), item.reason.clone()));
        kept.chain(self.warnings.iter().cloned()).collect()
    }
}
