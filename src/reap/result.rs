//! What a reap did, or would do.

use std::time::Duration;

use jiff::Timestamp;
use tagsweep_api::{Class, Id};

use super::account::AssessedAccount;
use super::assessment::{Assessment, Verdict};
use super::basis::Assignment;
use super::rules::Rules;
use crate::failure::Exit;
use crate::model::{
    Abort, Cluster, ClusterIndex, ClusterOutcome, DestroyResult, IdVec, Listings, Mode, Outcome, Region, RunFacts,
    Target, Warning,
};
use crate::ownership;

/// One cluster's verdict, and what came of it.
pub struct ClusterResult {
    /// As the first listing showed it.
    pub cluster: Cluster,
    pub assessment: Assessment,
    /// The assessment is not the first one: listing again, just before the deletes, changed the verdict.
    pub was_reassessed: bool,
    /// It is due, but the saved plan does not list it.
    pub is_not_in_plan: bool,
    /// The data that goes with a cluster that is due. A saved plan agrees to the loss of no other.
    pub data: Vec<Id>,
    pub outcome: ClusterOutcome,
    /// Why it was refused or failed or, in a dry run, would be.
    pub abort: Option<Abort>,
    pub destroy: Option<DestroyResult>,
    /// What its destroy leaves, or would leave, without being incomplete.
    pub warnings: Vec<Warning>,
}

impl ClusterResult {
    /// Whether it is left, or would be, because something could not be read.
    pub fn is_left_unread(&self) -> bool {
        match &self.abort {
            Some(abort) if self.outcome == ClusterOutcome::Untouched => abort.exit() == Exit::CouldNotLook,
            _ => self.assessment.rests_on_unread(),
        }
    }

    pub(super) fn finish(&mut self, destroy: DestroyResult) {
        self.outcome = match destroy.outcome {
            Outcome::Incomplete => ClusterOutcome::Incomplete,
            Outcome::Interrupted => ClusterOutcome::Interrupted,
            _ if self.assessment.verdict == Verdict::Stale => ClusterOutcome::Untagged,
            _ => ClusterOutcome::Destroyed,
        };
        self.warnings = destroy.leftover_warnings();
        self.destroy = Some(destroy);
    }

    /// Takes in how a change of its notice has ended.
    pub(super) fn record(&mut self, ended: Result<ClusterOutcome, Abort>) {
        match ended {
            Ok(outcome) => self.outcome = outcome,
            Err(abort) => self.abort(abort, Mode::Delete),
        }
    }

    pub(super) fn abort(&mut self, abort: Abort, mode: Mode) {
        self.outcome = match abort.exit() {
            _ if mode == Mode::DryRun => ClusterOutcome::Untouched,
            Exit::Refused => ClusterOutcome::Refused,
            Exit::Interrupted => ClusterOutcome::Interrupted,
            _ => ClusterOutcome::Failed,
        };
        self.abort = Some(abort);
    }
}

/// One account's clusters, and what they were assessed by.
pub struct AccountResult {
    /// It is kept even if the account could not be read, so that a plan which is made from this result loses no rule.
    pub assignment: Assignment,
    /// `None` if it was neither named nor reached.
    pub account: Option<String>,
    /// The regions that were read.
    pub regions: Vec<Region>,
    /// When its clusters were assessed.
    pub assessed_at: Timestamp,
    was_read_in_full: bool,
    /// Why none of its clusters could be assessed.
    pub abort: Option<Abort>,
    pub warnings: Vec<Warning>,
    pub clusters: IdVec<ClusterIndex, ClusterResult>,
}

impl AccountResult {
    /// With every cluster as yet untouched.
    pub(super) fn of(account: &AssessedAccount<'_>) -> AccountResult {
        let inventory = &account.inventory;
        let result_of = |(index, cluster): (ClusterIndex, &Cluster)| {
            let assessment = account.assessments[index].clone();
            ClusterResult {
                cluster: cluster.clone(),
                data: if assessment.verdict.is_due_by_rules() {
                    data_of(cluster, &inventory.listings, &account.assignment.rules)
                } else {
                    Vec::new()
                },
                assessment,
                was_reassessed: false,
                is_not_in_plan: account.not_in_plan.contains(&index),
                outcome: ClusterOutcome::Untouched,
                abort: None,
                destroy: None,
                warnings: Vec::new(),
            }
        };
        let mut warnings = inventory.warnings();
        let unused_keep_tags = account.unused_keep_tags();
        if !unused_keep_tags.is_empty() {
            warnings.push(Warning::KeepTagsOnNoCluster(unused_keep_tags));
        }
        AccountResult {
            assignment: account.assignment.clone(),
            account: Some(inventory.account().to_owned()),
            regions: inventory.regions.clone(),
            assessed_at: Timestamp::now(),
            was_read_in_full: inventory.is_complete(),
            abort: None,
            warnings,
            clusters: inventory.clusters.with_ids().map(result_of).collect(),
        }
    }

    pub(super) fn aborted(assignment: &Assignment, abort: Abort) -> AccountResult {
        AccountResult {
            assignment: assignment.clone(),
            account: assignment.account.clone(),
            regions: Vec::new(),
            assessed_at: Timestamp::now(),
            was_read_in_full: false,
            abort: Some(abort),
            warnings: Vec::new(),
            clusters: IdVec::default(),
        }
    }

    /// Whether everything was read, but for what a policy forbids and no due cluster depends on.
    pub fn is_complete(&self) -> bool {
        self.was_read_in_full && !self.clusters.iter().any(ClusterResult::is_left_unread)
    }
}

/// The data that would go with a cluster, untagged parts included.
fn data_of(cluster: &Cluster, listings: &Listings, rules: &Rules) -> Vec<Id> {
    let target = Target { included: rules.include.clone(), ..cluster.target() };
    let ownership = ownership::decide(listings, &target, &RunFacts::default());
    let data = ownership.to_delete().filter(|resource| resource.class == Class::Data);
    data.filter(|data| target.missing_include(data).is_none()).map(|data| data.id.clone()).collect()
}

/// A whole run.
pub struct ReapResult {
    pub mode: Mode,
    pub started: Timestamp,
    /// When the saved plan was made, if the run follows one.
    pub plan_saved: Option<Timestamp>,
    pub took: Duration,
    pub was_interrupted: bool,
    /// Why the whole run was refused.
    pub refusal: Option<Abort>,
    pub accounts: Vec<AccountResult>,
}

impl ReapResult {
    pub fn exit(&self) -> Exit {
        let is_amiss = |account: &AccountResult| {
            !account.is_complete() || account.clusters.iter().any(|cluster| cluster.outcome.is_stuck())
        };
        if self.was_interrupted {
            Exit::Interrupted
        } else if let Some(refusal) = &self.refusal {
            refusal.exit()
        } else if !self.accounts.is_empty() && self.accounts.iter().all(|account| account.abort.is_some()) {
            Exit::CouldNotLook
        } else if self.accounts.iter().any(is_amiss) {
            Exit::Incomplete
        } else {
            Exit::Done
        }
    }
}
