//! A plan, in the order in which a person needs it to say yes: which cluster, what is lost, what stays, what goes.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use tagsweep_api::conventions::Nouns;

use super::document::{Item, Report};
use super::sections::{self, Length, MOST_NAMED, OfKind, by_kind};
use crate::model::{Action, Condition, Extent, ItemStatus, Overview, Verdict};
use crate::report::page::{COLUMNS, Page, Tone};
use crate::words::{count, plural, span};

/// How many of each sort of resource that a person may want to save a short plan names, whatever the screen holds.
const MOST_AT_RISK_NAMED: usize = 20;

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
    let Some(usage) = &cluster.usage else { return };
    if let Some(owner) = &usage.owner {
        fact("Owner", owner);
    }
    if let Some(size) = report.words.size(usage.size) {
        fact("Size", &size);
    }
    if let Some(dollars) = usage.estimated_usd_a_day {
        fact("Cost", &format!("{}, at list prices", report.words.daily_cost(dollars)));
    }
}

fn state(overview: &Overview, report: &Report) -> String {
    let nouns = report.words.nouns;
    let machines = count(overview.machines, nouns.machine);
    match overview.condition {
        Condition::Running if overview.stopped > 0 => format!("running: {machines}, {} stopped", overview.stopped),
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

/// What lacks the cluster's tag may be somebody else's, so it is always named. The machines' own disks are only
/// counted, so that the data which people made stands out.
fn data_lost(page: &mut Page, report: &Report, length: Length) {
    let data = report.deletions(ItemStatus::Planned).filter(|item| item.data);
    let (tagged, untagged): (Vec<_>, Vec<_>) = data.partition(|item| item.is_tagged);
    let machines = report.deletions(ItemStatus::Planned).filter(|item| item.is_machine).count();
    let machines_with_disks = if report.words.conventions.machines_contain_disks() { machines } else { 0 };
    if tagged.is_empty() && untagged.is_empty() && machines_with_disks == 0 {
        page.gap().line(Tone::Strong, "No data will be lost.");
        return;
    }
    let is_all_final = tagged.iter().all(|item| item.restorable.is_empty());
    let exception = if is_all_final { "" } else { " except as noted" };
    page.gap().line(Tone::Warn, format!("Data that will be lost, and cannot be recovered{exception}:"));
    let nouns = report.words.nouns;
    for item in &untagged {
        let why = format!("  has no {} of the cluster's; {}", nouns.tag, item.reason);
        page.spans([(Tone::Plain, format!("  {} {}", item.kind_title, item.label)), (Tone::Warn, why)]);
    }
    let (disks, separate): (Vec<_>, Vec<_>) = tagged.into_iter().partition(|item| item.goes_with_machine);
    let and = if separate.is_empty() && untagged.is_empty() { "" } else { "and " };
    for kind in by_kind(separate).iter().rev() {
        sections::list(page, "  ", &kind.0, length.most(MOST_AT_RISK_NAMED), |item| &item.restorable);
    }
    for kind in by_kind(disks) {
        let (disks, machines) = (kind.counted(), plural(nouns.machine));
        page.line(Tone::Plain, format!("  {and}{disks} that {} deletes with the {machines}", nouns.cloud));
    }
    if machines_with_disks > 0 {
        page.line(Tone::Plain, format!("  {and}the disks of {}", count(machines_with_disks, nouns.machine)));
    }
}

fn what_stays(page: &mut Page, report: &Report, length: Length) {
    let shared = format!("Shared, so only the cluster's {} is removed:", report.words.nouns.tag);
    sections::kept(page, report, length);
    let untagged: Vec<_> = report.with(Action::Untag, ItemStatus::Planned).collect();
    if !untagged.is_empty() {
        page.gap().line(Tone::Strong, shared);
        sections::list(page, "  ", &untagged, length.most(MOST_NAMED), |_| "");
    }
    sections::blockers(page, report, length);

    // A warning may be of something that stays, or that could not be listed.
    let is_all_known = report.warnings.is_empty() && report.cluster.extent == Extent::Whole;
    let does_all_go = report.blockers.is_empty() && report.resources.iter().all(|item| item.action != Action::Keep);
    if is_all_known && does_all_go && untagged.is_empty() {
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
    match length {
        Length::Short => untagged_network_resources(page, report),
        Length::Full => services.iter().for_each(|(service, items)| every_resource(page, service, items)),
    }
}

/// Somebody may have made these by hand.
fn untagged_network_resources(page: &mut Page, report: &Report) {
    let deleted = report.with(Action::Delete, ItemStatus::Planned);
    let items: Vec<_> = deleted.filter(|item| item.verdict == Verdict::Contained).collect();
    if !items.is_empty() {
        let Nouns { tagged, container, .. } = report.words.nouns;
        page.gap().line(Tone::Strong, format!("Among them, un{tagged} but in the cluster's {container}:"));
        sections::list(page, "  ", &items, MOST_AT_RISK_NAMED, |_| "");
    }
}

/// The counts of as many kinds as fit in so many columns.
fn kinds_within(columns: usize, kinds: &[OfKind<'_>]) -> String {
    let counts: Vec<_> = kinds.iter().map(OfKind::counted).collect();
    let first = |shown: usize| {
        let others = if shown < counts.len() { " and others" } else { "" };
        format!("({}{others})", counts[..shown].join(", "))
    };
    (1..=counts.len()).rev().map(first).find(|line| line.len() <= columns).unwrap_or_default()
}

fn every_resource(page: &mut Page, service: &str, items: &[&Item]) {
    page.gap().line(Tone::Strong, format!("{service}:"));
    for kind in by_kind(items.iter().copied()) {
        let mark = match kind.0[0] {
            Item { data: false, .. } => String::new(),
            Item { restorable, .. } if restorable.is_empty() => "  DATA: cannot be recovered".into(),
            Item { restorable, .. } => format!("  DATA: {restorable}"),
        };
        page.spans([(Tone::Plain, format!("  {}", kind.counted())), (Tone::Warn, mark)]);
        for item in kind.0 {
            let reason = if item.is_tagged { String::new() } else { format!("  {}", item.reason) };
            page.spans([(Tone::Plain, format!("    {}", item.label)), (Tone::Faint, reason)]);
        }
    }
}
