//! A reap's result, for people.

use super::document::{AccountReport, ClusterReport, ReapReport};
use crate::failure::Exit;
use crate::model::ClusterOutcome;
use crate::reap::Verdict;
use crate::report::destroy::{self, Length};
use crate::report::page::{Page, Tone};
use crate::words::{capitalised, count};

pub fn page(report: &ReapReport) -> Page {
    let mut page = Page::default();
    for account in report.assessed_accounts() {
        let name = capitalised(&report.words.account(account.name()));
        page.gap().line(Tone::Strong, format!("{name}, {}", count(account.regions.len(), "region")));
        clusters(&mut page, account);
    }
    page.gap().line(if report.exit == Exit::Done { Tone::Good } else { Tone::Bad }, report.summary());
    page
}

fn clusters(page: &mut Page, account: &AccountReport) {
    if !account.clusters.is_empty() {
        page.table(["INFRA ID", "REGION", "STATE", "VERDICT", "REASON"], account.clusters.iter().map(cells).collect());
    }
    page.warnings(&account.all_warnings());
    for cluster in account.clusters.iter().filter(|cluster| cluster.has_trouble()) {
        page.gap().line(Tone::Bad, format!("{}: {}", cluster.row.infra_id, cluster.standing()));
        if let Some(failure) = &cluster.error {
            page.line(Tone::Plain, format!("  {}", failure.sentence()));
        }
        if let Some(report) = &cluster.destroy {
            destroy::blockers(page, report, Length::Full);
        }
    }
}

fn cells(cluster: &ClusterReport) -> (Tone, [String; 5]) {
    let tone = match (cluster.result, cluster.verdict) {
        _ if cluster.has_trouble() => Tone::Bad,
        (ClusterOutcome::Untouched, Verdict::Kept) => Tone::Plain,
        (ClusterOutcome::Untouched, _) => Tone::Warn,
        _ => Tone::Good,
    };
    let row = &cluster.row;
    (
        tone,
        [row.infra_id.to_string(), row.place(), row.state_title().into(), cluster.standing(), cluster.reason.clone()],
    )
}
