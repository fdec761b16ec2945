//! A plan, in the order in which a person needs it to say yes: which cluster, what is lost, what stays, what goes.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;

use super::document::{Item, Report};
use super::sections::{self, Length, OfKind, by_kind};
use crate::model::{Action, Condition, Extent, ItemStatus, Overview};
use crate::report::page::{Page, Tone};
use crate::words::{count, plural, span};

/// The width of an ordinary terminal.
const COLUMNS: usize = 80;

pub fn write(page: &mut Page, report: &Report, length: Length) {
    facts(page, report);
    if report.resources.is_empty() && report.blockers.is_empty() {
        return;
    }
    data_lost(page, report, length);
    what_stays(page, report, length);
    what_goes(page, report, length);
}

fn facts(page: &mut Page, report: &Report) {
    let mut fact = |name: &str, value: &str| {
        page.spans([(Tone::Faint, format!("{name:<9}").as_str()), (Tone::Strong, value)]);
    };
    let cluster = &report.cluster;
    match &cluster.domains[..] {
        [] => fact("Cluster", &cluster.label),
        domains => fact("Cluster", &format!("{} ({})", cluster.label, domains.join(", "))),
    }
    fact("Where", &report.place());
    for endpoint in &report.endpoints {
        fact("Endpoint", &format!("{} at {}", endpoint.name, endpoint.url));
    }
    if let Some(overview) = &cluster.overview {
        // A part of a cluster does not tell the state of the whole.
        if cluster.extent == Extent::Whole {
            fact("State", &state(overview, report));
        }
        fact("Age", &overview.created.map_or("unknown".into(), age));
    }
}

fn state(overview: &Overview, report: &Report) -> String {
    let nouns = report.words.nouns;
    let machines = count(overview.machines, nouns.machine);
    match overview.condition {
        Condition::Running => format!("running, on {machines}"),
        Condition::Stopped => format!("stopped, with {machines}"),
        Condition::FailedInstall => format!("install failed or under way: {machines}, with the bootstrap node"),
        Condition::Remnant | Condition::WeakLead => format!("not running: it has no {}", plural(nouns.machine)),
        Condition::StaleTags => format!("not running here: only its shared {} are left", plural(nouns.tag)),
    }
}

fn age(created: Timestamp) -> String {
    let age = Duration::try_from(Timestamp::now().duration_since(created)).unwrap_or_default();
    format!("{}, since {created:.0}", span(age))
}

/// Disks that go with their machines are only counted, so that the data which people made stands out.
fn data_lost(page: &mut Page, report: &Report, length: Length) {
    let data = report.deletions(ItemStatus::Planned).filter(|item| item.data);
    let (followers, separate): (Vec<_>, Vec<_>) = data.partition(|item| item.action == Action::Follow);
    if followers.is_empty() && separate.is_empty() {
        page.gap().line(Tone::Strong, "No data will be lost.");
        return;
    }
    page.gap().line(Tone::Warn, "Data that will be lost, and cannot be recovered:");
    for kind in by_kind(separate).iter().rev() {
        sections::list(page, "  ", &kind.0, length, |_| "");
    }
    for kind in by_kind(followers) {
        page.line(Tone::Plain, format!("  {} of the cluster's {}", kind.counted(), plural(report.words.nouns.machine)));
    }
}

fn what_stays(page: &mut Page, report: &Report, length: Length) {
    let shared = format!("Shared, so only the cluster's {} is removed:", report.words.nouns.tag);
    sections::titled(page, "Kept:", report.with(Action::Keep, ItemStatus::Kept), length);
    let untagged: Vec<_> = report.with(Action::Untag, ItemStatus::Planned).collect();
    if !untagged.is_empty() {
        page.gap().line(Tone::Strong, shared);
        sections::list(page, "  ", &untagged, length, |_| "");
    }
    sections::blockers(page, report, length);

    let does_all_go = report.blockers.is_empty() && report.resources.iter().all(|item| item.action != Action::Keep);
    if does_all_go && untagged.is_empty() && report.cluster.extent == Extent::Whole {
        page.gap().line(Tone::Strong, "Nothing that the cluster owns will stay.");
    }
}

fn what_goes(page: &mut Page, report: &Report, length: Length) {
    let mut services: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for item in report.deletions(ItemStatus::Planned) {
        services.entry(item.service).or_default().push(item);
    }
    let Some(width) = services.keys().map(|service| service.len()).max() else { return };
    let hint = if length == Length::Short { "  (--all lists every resource)" } else { "" };
    page.gap().spans([(Tone::Strong, "To delete:"), (Tone::Faint, hint)]);
    for (service, items) in &services {
        let total = format!("  {service:<width$} {:>4}  ", items.len());
        let kinds = kinds_within(COLUMNS.saturating_sub(total.len()), &by_kind(items.iter().copied()));
        page.spans([(Tone::Plain, total), (Tone::Faint, kinds)]);
    }
    if length == Length::Full {
        for (service, items) in &services {
            every_resource(page, service, items);
        }
    }
}

/// The counts of as many kinds as fit in so many columns.
fn kinds_within(columns: usize, kinds: &[OfKind<'_>]) -> String {
    let counts: Vec<_> = kinds.iter().map(OfKind::counted).collect();
    let first = |shown: usize| counts[..shown].join(", ") + if shown < counts.len() { " and others" } else { "" };
    (1..=counts.len()).rev().map(first).find(|line| line.len() <= columns).unwrap_or_default()
}

fn every_resource(page: &mut Page, service: &str, items: &[&Item]) {
    page.gap().line(Tone::Strong, format!("{service}:"));
    for kind in by_kind(items.iter().copied()) {
        let mark = if kind.0[0].data { "  DATA: cannot be recovered" } else { "" };
        page.spans([(Tone::Plain, format!("  {}", kind.counted())), (Tone::Warn, mark.into())]);
        for item in kind.0 {
            let reason = if item.has_plain_reason { String::new() } else { format!("  {}", item.reason) };
            page.spans([(Tone::Plain, format!("    {}", item.label)), (Tone::Faint, reason)]);
        }
    }
}
