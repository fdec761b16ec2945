//! A reap's result in Prometheus' text format.
//!
//! No label holds a user's text, so none needs escaping and the number of series is bounded.

use std::fmt::Display;

use super::document::{AccountReport, ClusterReport, ReapReport};
use crate::model::ClusterOutcome;
use crate::reap::Verdict;
use crate::report::json;

/// Each has a sample even when it is zero, so that an alert can rely on the series.
const VERDICTS: [Verdict; 7] = {
    use Verdict::*;
    [Kept, Uncertain, Undated, Stale, Unannounced, Announced, Due]
};
const RESULTS: [ClusterOutcome; 10] = {
    use ClusterOutcome::*;
    [Untouched, Tagged, Untagged, Announced, NoticeWithdrawn, Destroyed, Incomplete, Refused, Failed, Interrupted]
};

pub fn text(report: &ReapReport) -> String {
    let mut file = Gauges { accounts: &report.accounts, text: String::new(), name: "" };
    file.begin("clusters", "Clusters by verdict.");
    for verdict in VERDICTS {
        file.count_clusters("verdict", &json::name(verdict), |cluster| cluster.verdict == verdict);
    }
    file.begin("results", "Clusters by what the run did with them.");
    for result in RESULTS {
        file.count_clusters("result", &json::name(result), |cluster| cluster.result == result);
    }
    file.begin("deleted_resources", "Resources that the run deleted.")
        .each_account("", |account| account.clusters.iter().map(ClusterReport::deleted).sum());
    file.begin("account_readable", "Whether the account could be read.")
        .each_account("", |account| account.complete.into());
    file.begin("dry_run", "Whether the run only reported.").sample("", u8::from(report.dry_run));
    file.begin("exit_code", "The run's exit code.").sample("", report.exit as u8);
    file.begin("duration_seconds", "How long the run took.").sample("", report.seconds);
    file.begin("start_time_seconds", "When the run began, in Unix time.").sample("", report.started.as_second());
    file.text
}

/// The file so far. Samples belong to the gauge that was begun last.
struct Gauges<'a> {
    accounts: &'a [AccountReport],
    text: String,
    name: &'static str,
}

impl Gauges<'_> {
    fn begin(&mut self, name: &'static str, help: &str) -> &mut Self {
        self.text += &format!("# HELP tagsweep_reap_{name} {help}\n# TYPE tagsweep_reap_{name} gauge\n");
        self.name = name;
        self
    }

    fn sample(&mut self, labels: &str, value: impl Display) {
        self.text += &format!("tagsweep_reap_{}{labels} {value}\n", self.name);
    }

    fn each_account(&mut self, more_labels: &str, value: impl Fn(&AccountReport) -> usize) {
        for account in self.accounts {
            self.sample(&format!("{{account=\"{}\"{more_labels}}}", account.name()), value(account));
        }
    }

    fn count_clusters(&mut self, label: &str, value: &str, counts: impl Fn(&ClusterReport) -> bool) {
        let count = |account: &AccountReport| account.clusters.iter().filter(|cluster| counts(cluster)).count();
        self.each_account(&format!(",{label}=\"{value}\""), count);
    }
}
