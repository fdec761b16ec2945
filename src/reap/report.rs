//! The result of a reap as plain data, which is also its JSON and its saved plan.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use tagsweep_api::{Class, Id};

pub use super::verdict::Verdict;
use super::verdict::{Caveat, Ruling};
use super::{Assignment, Judged};
use crate::discover::World;
use crate::failure::{Exit, Failure};
use crate::inventory::Cluster;
use crate::inventory::listing::Row;
use crate::ownership::{Memory, judge};
use crate::report::{self, Report, Status, VERSION};
use crate::words::some_of;

/// What the run did with a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Untouched,
    Stamped,
    Untagged,
    Destroyed,
    Incomplete,
    Refused,
    Failed,
    Interrupted,
}

impl Fate {
    pub const ALL: [Fate; 8] = [
        Fate::Untouched,
        Fate::Stamped,
        Fate::Untagged,
        Fate::Destroyed,
        Fate::Incomplete,
        Fate::Refused,
        Fate::Failed,
        Fate::Interrupted,
    ];

    pub fn title(self) -> &'static str {
        ["untouched", "stamped", "untagged", "destroyed", "incomplete", "refused", "failed", "interrupted"]
            [self as usize]
    }

    pub fn is_stuck(self) -> bool {
        matches!(self, Fate::Incomplete | Fate::Refused | Fate::Failed | Fate::Interrupted)
    }
}

impl Verdict {
    pub const ALL: [Verdict; 5] = [Verdict::Kept, Verdict::Uncertain, Verdict::Undated, Verdict::Stale, Verdict::Due];

    pub fn title(self) -> &'static str {
        ["kept", "uncertain", "undated", "stale", "due"][self as usize]
    }
}

/// One cluster's verdict, and what came of it.
#[derive(Serialize)]
pub struct ClusterReport {
    #[serde(flatten)]
    pub row: Row,
    pub verdict: Verdict,
    pub reason: String,
    pub due_at: Option<Timestamp>,
    /// The data that goes with a cluster that is due. A saved plan agrees to the loss of no other.
    data: Vec<Id>,
    pub result: Fate,
    /// Why it was refused or failed or, in a preview, would be.
    pub error: Option<Failure>,
    pub destroy: Option<Report>,
    /// What its destroy leaves, or would leave, without being incomplete.
    pub warnings: Vec<String>,
    /// Whether it is left because something could not be read.
    #[serde(skip)]
    is_unread: bool,
}

impl ClusterReport {
    pub(super) fn overrule(&mut self, ruling: Ruling) {
        (self.verdict, self.reason, self.due_at) = (ruling.verdict, ruling.reason, ruling.due_at);
        self.is_unread = ruling.caveat == Some(Caveat::Unread);
    }

    /// Notes what a real run would meet.
    pub(super) fn foresee(&mut self, failure: Failure) {
        self.is_unread = failure.exit == Exit::CouldNotLook;
        self.error = Some(failure);
    }

    /// Whether it is stuck or, in a preview, would be.
    pub fn has_trouble(&self) -> bool {
        self.result.is_stuck() || self.error.is_some()
    }

    /// The result or, if nothing was done, the verdict.
    pub fn standing(&self) -> &'static str {
        match self.result {
            Fate::Untouched if self.error.is_some() => "blocked",
            Fate::Untouched => self.verdict.title(),
            fate => fate.title(),
        }
    }

    pub(super) fn finish(&mut self, report: Report) {
        self.result = match report.outcome {
            report::Outcome::Incomplete => Fate::Incomplete,
            report::Outcome::Interrupted => Fate::Interrupted,
            _ if self.verdict == Verdict::Stale => Fate::Untagged,
            _ => Fate::Destroyed,
        };
        self.warnings = report.leftover_warnings();
        self.destroy = Some(report);
    }

    pub(super) fn fail(&mut self, failure: Failure) {
        self.result = match failure.exit {
            Exit::Refused => Fate::Refused,
            Exit::Interrupted => Fate::Interrupted,
            _ => Fate::Failed,
        };
        self.error = Some(failure);
    }

    /// Why it is stuck, a sentence for each cause.
    pub fn troubles(&self) -> Vec<String> {
        let blockers = self.destroy.iter().flat_map(|report| &report.blockers);
        blockers
            .map(|blocker| format!("{}. {}", blocker.sentence().trim_end_matches('.'), blocker.remedy))
            .chain(self.error.iter().map(Failure::sentence))
            .collect()
    }

    pub fn deleted(&self) -> usize {
        self.destroy.as_ref().map_or(0, |report| report.deletions(Status::Done).count())
    }
}

/// One account's clusters, and the rules that they were judged by.
#[derive(Serialize)]
pub struct AccountReport {
    pub account: Option<String>,
    pub regions: Vec<Arc<str>>,
    rules: serde_json::Value,
    /// The regions that the run was limited to. Empty for all that are enabled.
    named_regions: Vec<String>,
    accepted_gaps: Vec<String>,
    /// Whether everything was read, but for what a policy forbids and no due cluster depends on.
    pub complete: bool,
    pub error: Option<Failure>,
    pub warnings: Vec<String>,
    pub clusters: Vec<ClusterReport>,
}

impl AccountReport {
    pub(super) fn of(judged: &Judged<'_>) -> AccountReport {
        let inventory = &judged.inventory;
        let clusters = inventory.clusters.iter().zip(judged.rulings.iter().cloned()).map(|(cluster, ruling)| {
            let Ruling { verdict, reason, due_at, caveat } = ruling;
            ClusterReport {
                row: Row::of(cluster),
                verdict,
                reason,
                due_at,
                data: if verdict == Verdict::Due { data_of(cluster, &inventory.world) } else { Vec::new() },
                result: Fate::Untouched,
                error: None,
                destroy: None,
                warnings: Vec::new(),
                is_unread: caveat == Some(Caveat::Unread),
            }
        });
        let unmatched: Vec<_> = judged.unmatched_keep_tags().map(ToString::to_string).collect();
        let unmatched =
            (!unmatched.is_empty()).then(|| format!("no cluster has the keep tag {}", some_of(&unmatched, 10)));
        AccountReport {
            account: Some(inventory.scout.provider.account().to_owned()),
            regions: inventory.regions.clone(),
            complete: inventory.is_complete(),
            warnings: inventory.warnings.iter().cloned().chain(unmatched).collect(),
            clusters: clusters.collect(),
            ..AccountReport::empty(judged.assignment)
        }
    }

    /// It keeps its rules, so that a plan which is made from this one loses none.
    fn empty(assignment: &Assignment) -> AccountReport {
        AccountReport {
            account: assignment.account.clone(),
            regions: Vec::new(),
            rules: assignment.rules.to_json(),
            named_regions: assignment.regions.clone(),
            accepted_gaps: assignment.accepted_gaps.clone(),
            complete: false,
            error: None,
            warnings: Vec::new(),
            clusters: Vec::new(),
        }
    }

    pub(super) fn failed(assignment: &Assignment, failure: Failure) -> AccountReport {
        AccountReport { error: Some(failure), ..AccountReport::empty(assignment) }
    }

    /// Its own warnings, and then its clusters'. One that many clusters have is given once.
    pub fn all_warnings(&self) -> Vec<String> {
        let mut clusters_with: BTreeMap<&String, Vec<&str>> = BTreeMap::new();
        for cluster in &self.clusters {
            cluster
                .warnings
                .iter()
                .for_each(|warning| clusters_with.entry(warning).or_default().push(&cluster.row.infra_id));
        }
        let of_clusters = clusters_with.into_iter().map(|(warning, ids)| format!("{}: {warning}", some_of(&ids, 3)));
        self.warnings.iter().cloned().chain(of_clusters.collect::<BTreeSet<_>>()).collect()
    }

    /// Why it is not complete.
    pub fn unread_reasons(&self) -> Vec<String> {
        let unread = self.clusters.iter().filter(|cluster| cluster.is_unread);
        let reasons = unread.map(|cluster| format!("{}: {}", cluster.row.infra_id, cluster.reason));
        self.error.iter().map(Failure::sentence).chain(reasons).chain(self.warnings.iter().cloned()).collect()
    }

    pub fn name(&self) -> &str {
        self.account.as_deref().unwrap_or("unknown")
    }
}

/// The data that would go with a cluster, untagged parts included.
fn data_of(cluster: &Cluster, world: &World) -> Vec<Id> {
    let judgement = judge(world, &cluster.target(), &Memory::default());
    judgement.doomed().filter(|resource| resource.class == Class::Data).map(|data| data.id.clone()).collect()
}

/// A whole run.
#[derive(Serialize)]
pub struct ReapReport {
    version: u32,
    outcome: &'static str,
    pub dry_run: bool,
    pub started: Timestamp,
    pub seconds: f64,
    /// Why the whole run was refused, or could not start.
    pub error: Option<Failure>,
    pub accounts: Vec<AccountReport>,
    #[serde(skip)]
    pub exit: Exit,
}

impl ReapReport {
    /// For a run that ended before it looked at any account.
    pub fn unstarted(failure: Failure, dry_run: bool) -> ReapReport {
        let interrupted = failure.exit == Exit::Interrupted;
        let report = ReapReport::new(Vec::new(), Some(failure), dry_run, interrupted, Timestamp::now(), Duration::ZERO);
        let is_error = matches!(report.exit, Exit::CouldNotLook | Exit::BadInput);
        ReapReport { outcome: if is_error { "error" } else { report.outcome }, ..report }
    }

    pub(super) fn new(
        mut accounts: Vec<AccountReport>,
        error: Option<Failure>,
        dry_run: bool,
        interrupted: bool,
        started: Timestamp,
        took: Duration,
    ) -> ReapReport {
        for account in &mut accounts {
            account.complete &= !account.clusters.iter().any(|cluster| cluster.is_unread);
        }
        let is_amiss = |account: &AccountReport| {
            !account.complete || account.clusters.iter().any(|cluster| cluster.result.is_stuck())
        };
        let (outcome, exit) = match &error {
            _ if interrupted => ("interrupted", Exit::Interrupted),
            Some(error) => ("refused", error.exit),
            None if !accounts.is_empty() && accounts.iter().all(|account| account.error.is_some()) => {
                ("error", Exit::CouldNotLook)
            }
            None if accounts.iter().any(is_amiss) => ("incomplete", Exit::Incomplete),
            None => (if dry_run { "planned" } else { "reaped" }, Exit::Done),
        };
        ReapReport {
            version: VERSION,
            outcome,
            dry_run,
            started,
            seconds: took.as_millis() as f64 / 1000.0,
            error,
            accounts,
            exit,
        }
    }

    pub fn clusters(&self) -> impl Iterator<Item = (&AccountReport, &ClusterReport)> {
        self.accounts.iter().flat_map(|account| account.clusters.iter().map(move |cluster| (account, cluster)))
    }

    /// What went wrong beyond any one cluster.
    pub fn failures(&self) -> Vec<Failure> {
        let of_accounts = self.accounts.iter().filter_map(|account| {
            let failure = account
                .error
                .as_ref()
                .filter(|failure| self.error.as_ref().is_none_or(|own| own.message != failure.message))?;
            let prefix = account.account.as_ref().map_or(String::new(), |id| format!("account {id}: "));
            Some(Failure { message: format!("{prefix}{}", failure.message), ..failure.clone() })
        });
        self.error.iter().cloned().chain(of_accounts).collect()
    }
}
