//! A reap's result, for people.

use super::document::{AccountReport, ClusterReport, ReapReport};
use crate::failure::Exit;
use crate::model::ClusterOutcome;
use crate::reap::{Notice, Verdict};
use crate::report::Words;
use crate::report::destroy::{self, Length};
use crate::report::list::text::unless_zero;
use crate::report::page::{Page, Tone};
use crate::words::{capitalised, count};

pub fn page(report: &ReapReport) -> Page {
    let mut page = Page::default();
    if let Some(age) = report.plan_age() {
        page.line(Tone::Plain, age);
    }
    for account in report.assessed_accounts() {
        let name = capitalised(&account.words.account(account.name()));
        let with_regions = format!("{name}, {}", count(account.regions.len(), "region"));
        page.gap().line(Tone::Strong, if account.words.conventions.has_regions() { with_regions } else { name });
        clusters(&mut page, account);
        notices(&mut page, report, account);
    }
    page.gap().line(if report.exit == Exit::Done { Tone::Good } else { Tone::Bad }, report.summary());
    page
}

fn clusters(page: &mut Page, account: &AccountReport) {
    if !account.clusters.is_empty() {
        let head =
            ["INFRA ID", "REGION", "STATE", "OWNER", "VCPUS", "GIB", "GATEWAYS", "EST. $/DAY", "VERDICT", "REASON"];
        page.table(head, account.clusters.iter().map(cells).collect());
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

/// The notice that is given where there is no webhook.
pub fn notice_page(notices: &[Notice<'_>], words: Words) -> Page {
    let mut page = Page::default();
    page.warnings(&["there is no webhook, so this notice is given only here".into()]);
    for &Notice { cluster, account, deadline } in notices {
        let notice = words.notice(cluster.usage.owner.as_ref().map(|owner| owner.name.as_str()), deadline);
        write_notice(&mut page, &cluster.id, &notice, &words.keep_command(cluster, account));
    }
    page
}

fn notices(page: &mut Page, report: &ReapReport, account: &AccountReport) {
    for cluster in &account.clusters {
        let Some((deadline, command)) = cluster.notice() else { continue };
        let notice = report.words.notice(cluster.row.usage.owner.as_deref(), deadline);
        write_notice(page.gap(), &cluster.row.infra_id, &notice, command);
    }
}

fn write_notice(page: &mut Page, id: &str, notice: &str, command: &str) {
    page.line(Tone::Warn, format!("{id} {notice}. To keep it:")).line(Tone::Plain, format!("  {command}"));
}

fn cells(cluster: &ClusterReport) -> (Tone, [String; 10]) {
    let tone = match (cluster.result, cluster.verdict) {
        _ if cluster.has_trouble() => Tone::Bad,
        (ClusterOutcome::Untouched, Verdict::Kept) => Tone::Plain,
        (ClusterOutcome::Untouched, _) => Tone::Warn,
        _ => Tone::Good,
    };
    let (row, size) = (&cluster.row, cluster.row.usage.size);
    let cells = [
        row.infra_id.to_string(),
        row.place(),
        row.state_title().into(),
        row.usage.owner.clone().unwrap_or_default(),
        unless_zero(size.vcpus),
        unless_zero(size.disk_gib),
        unless_zero(size.gateways),
        row.usage.cost(),
        cluster.standing(),
        cluster.reason.clone(),
    ];
    (tone, cells)
}
