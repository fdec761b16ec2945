//! The result of a reap as plain data, which is also its JSON and its saved plan, and as a table.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use super::Judged;
use super::verdict::Ruling;
pub use super::verdict::Verdict;
use crate::failure::{Exit, Failure};
use crate::inventory::listing::Row;
use crate::report::{self, Report, Status, VERSION, text};
use crate::terminal::{Page, Tone};
use crate::words::{count, span};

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

#[derive(Serialize)]
pub struct ClusterReport {
    #[serde(flatten)]
    pub row: Row,
    pub verdict: Verdict,
    pub reason: String,
    pub due_at: Option<Timestamp>,
    pub result: Fate,
    pub error: Option<Failure>,
    pub destroy: Option<Report>,
}

impl ClusterReport {
    pub(super) fn overrule(&mut self, ruling: Ruling) {
        (self.verdict, self.reason, self.due_at) = (ruling.verdict, ruling.reason, ruling.due_at);
    }

    pub(super) fn finish(&mut self, report: Report) {
        self.result = match report.outcome {
            report::Outcome::Incomplete => Fate::Incomplete,
            report::Outcome::Interrupted => Fate::Interrupted,
            _ if self.verdict == Verdict::Stale => Fate::Untagged,
            _ => Fate::Destroyed,
        };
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

#[derive(Serialize)]
pub struct AccountReport {
    pub account: Option<String>,
    pub regions: Vec<Arc<str>>,
    rules: Option<serde_json::Value>,
    /// Whether everything was read that a policy does not forbid.
    pub complete: bool,
    pub error: Option<Failure>,
    pub warnings: Vec<String>,
    pub clusters: Vec<ClusterReport>,
}

impl AccountReport {
    pub(super) fn of(judged: &Judged<'_>) -> AccountReport {
        let inventory = &judged.inventory;
        let clusters = inventory.clusters.iter().zip(judged.rulings.iter().cloned()).map(|(cluster, ruling)| {
            let Ruling { verdict, reason, due_at } = ruling;
            ClusterReport {
                row: Row::of(cluster),
                verdict,
                reason,
                due_at,
                result: Fate::Untouched,
                error: None,
                destroy: None,
            }
        });
        AccountReport {
            account: Some(inventory.scout.provider.account().to_owned()),
            regions: inventory.regions.clone(),
            rules: Some(judged.assignment.rules.to_json()),
            complete: inventory.is_complete(),
            error: None,
            warnings: inventory.warnings.clone(),
            clusters: clusters.collect(),
        }
    }

    pub(super) fn failed(account: Option<String>, failure: Failure) -> AccountReport {
        AccountReport {
            account,
            regions: Vec::new(),
            rules: None,
            complete: false,
            error: Some(failure),
            warnings: Vec::new(),
            clusters: Vec::new(),
        }
    }

    pub fn name(&self) -> &str {
        self.account.as_deref().unwrap_or("unknown")
    }
}

#[derive(Serialize)]
pub struct ReapReport {
    version: u32,
    outcome: &'static str,
    pub dry_run: bool,
    pub started: Timestamp,
    pub seconds: f64,
    /// Why the whole run was refused.
    pub error: Option<Failure>,
    pub accounts: Vec<AccountReport>,
    #[serde(skip)]
    pub exit: Exit,
}

impl ReapReport {
    pub(super) fn new(
        accounts: Vec<AccountReport>,
        error: Option<Failure>,
        dry_run: bool,
        interrupted: bool,
        started: Timestamp,
        took: Duration,
    ) -> ReapReport {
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

    pub fn summary(&self) -> String {
        let tally = |test: fn(&ClusterReport) -> bool| self.clusters().filter(|(_, cluster)| test(cluster)).count();
        let (due, kept) = (tally(|c| c.verdict == Verdict::Due), tally(|c| c.verdict != Verdict::Due));
        let unread = self.accounts.iter().filter(|account| !account.complete).count();
        let unread = if unread > 0 {
            format!(" {} could not be read in full.", count(unread, "account"))
        } else {
            String::new()
        };
        let facts = format!("{} due, {kept} not, in {}", count(due, "cluster"), count(self.accounts.len(), "account"));
        match self.exit {
            Exit::CouldNotLook => "Could not look. Nothing has been changed.".into(),
            _ if self.error.is_some() => "Refused. Nothing has been changed.".into(),
            _ if self.dry_run => format!("{facts}.{unread} Nothing has been changed; --yes destroys what is due."),
            exit => format!(
                "{}{facts}: {} destroyed and {} stuck in {}.{unread}",
                if exit == Exit::Interrupted { "Interrupted. " } else { "" },
                tally(|c| c.result == Fate::Destroyed),
                tally(|c| c.result.is_stuck()),
                span(Duration::from_secs_f64(self.seconds))
            ),
        }
    }

    pub fn page(&self) -> Page {
        let mut page = Page::default();
        for account in self.accounts.iter().filter(|account| account.error.is_none()) {
            page.gap()
                .line(Tone::Strong, format!("Account {}, {}", account.name(), count(account.regions.len(), "region")));
            let cells = |cluster: &ClusterReport| {
                let (tone, word) = match (cluster.result, cluster.verdict) {
                    (Fate::Untouched, Verdict::Kept) => (Tone::Plain, "kept"),
                    (Fate::Untouched, verdict) => (Tone::Warn, verdict.title()),
                    (fate, _) => (if fate.is_stuck() { Tone::Bad } else { Tone::Good }, fate.title()),
                };
                let row = &cluster.row;
                (
                    tone,
                    [row.infra_id.clone(), row.place(), row.state_title().into(), word.into(), cluster.reason.clone()],
                )
            };
            if !account.clusters.is_empty() {
                page.table(
                    ["INFRA ID", "REGION", "STATE", "VERDICT", "REASON"],
                    account.clusters.iter().map(cells).collect(),
                );
            }
            page.warnings(&account.warnings);
            for cluster in account.clusters.iter().filter(|cluster| cluster.result.is_stuck()) {
                page.gap().line(Tone::Bad, format!("{}: {}", cluster.row.infra_id, cluster.result.title()));
                cluster
                    .error
                    .iter()
                    .for_each(|failure| _ = page.line(Tone::Plain, format!("  {}", failure.sentence())));
                cluster.destroy.iter().for_each(|report| text::blockers(&mut page, report));
            }
        }
        page.gap().line(if self.exit == Exit::Done { Tone::Good } else { Tone::Bad }, self.summary());
        page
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
