//! A destroy's plan and result, for people.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Action, Blocker, Item, Outcome, Report, Status};
use crate::failure::Failure;
use crate::ownership::Verdict;
use crate::terminal::{Page, Tone};
use crate::words::{count, span};

pub fn failure(failure: &Failure) -> Page {
    let mut page = Page::default();
    page.spans([(Tone::Bad, "error: "), (Tone::Plain, &failure.message)]);
    failure.details.iter().chain(&failure.remedy).for_each(|line| _ = page.line(Tone::Plain, format!("  {line}")));
    page
}

pub fn page(report: &Report) -> Page {
    let mut page = Page::default();
    if report.dry_run {
        plan(&mut page, report);
    }
    listing(&mut page, "Kept", report.resources.iter().filter(|item| item.action == Action::Keep));
    blockers(&mut page, report);
    page.warnings(&report.warnings);
    let tone = if report.blockers.is_empty() { Tone::Good } else { Tone::Bad };
    page.gap().line(tone, summary(report));
    page
}

fn plan(page: &mut Page, report: &Report) {
    let cluster = &report.cluster;
    let mut fact =
        |name: &str, value: String| _ = page.spans([(Tone::Faint, format!("{name:<9}")), (Tone::Strong, value)]);
    fact("Account", report.account.clone());
    fact("Region", if report.regions.is_empty() { "none".into() } else { report.regions.join(", ") });
    fact("Cluster", cluster.label.clone());
    cluster.domains.iter().for_each(|domain| fact("Domain", domain.clone()));
    report.endpoints.iter().for_each(|endpoint| fact("Endpoint", format!("{} at {}", endpoint.name, endpoint.url)));
    listing(page, "To delete", report.deletions(Status::Planned));
    let untagged =
        report.resources.iter().filter(|item| item.action == Action::Untag && item.status == Status::Planned);
    listing(page, "Shared: only the cluster's tag is removed", untagged);
}

fn by_kind<'a>(items: impl Iterator<Item = &'a Item>) -> BTreeMap<(bool, &'static str), Vec<&'a Item>> {
    let mut kinds: BTreeMap<_, Vec<_>> = BTreeMap::new();
    items.for_each(|item| kinds.entry((item.data, item.kind)).or_default().push(item));
    kinds
}

/// Data comes last, next to the question.
fn listing<'a>(page: &mut Page, title: &str, items: impl Iterator<Item = &'a Item>) {
    let kinds = by_kind(items);
    if !kinds.is_empty() {
        page.gap().line(Tone::Strong, title);
    }
    for ((data, kind), items) in kinds {
        let mark = if data && items[0].is_deletion() { "  DATA: cannot be recovered" } else { "" };
        page.spans([(Tone::Plain, format!("  {}", count(items.len(), kind))), (Tone::Warn, mark.into())]);
        let (followers, named): (Vec<_>, Vec<_>) =
            items.into_iter().partition(|item| item.action == Action::Follow && !data);
        for item in named {
            let is_plain = item.verdict == Verdict::Owned && item.reason.starts_with("tagged");
            let reason = if is_plain { String::new() } else { format!("  {}", item.reason) };
            page.spans([(Tone::Plain, format!("    {}", item.label)), (Tone::Faint, reason)]);
        }
        if !followers.is_empty() {
            page.line(Tone::Faint, format!("    {} going with an instance, a VPC or another holder", followers.len()));
        }
    }
}

/// Blockers that say the same of different resources are shown as one.
pub fn grouped(report: &Report) -> Vec<(Vec<&Blocker>, Vec<&Item>)> {
    let mut groups: Vec<(Vec<&Blocker>, Vec<&Item>)> = Vec::new();
    let mut places = BTreeMap::new();
    let group_of: Vec<_> = (report.blockers.iter())
        .map(|blocker| {
            let at = *places.entry((&blocker.message, &blocker.remedy)).or_insert(groups.len());
            groups.resize_with(groups.len().max(at + 1), Default::default);
            groups[at].0.push(blocker);
            at
        })
        .collect();
    for item in report.resources.iter().filter(|item| matches!(item.status, Status::Left | Status::Going)) {
        if let Some(blocker) = item.blocker.filter(|&blocker| report.blockers[blocker].id.as_ref() != Some(&item.id)) {
            groups[group_of[blocker]].1.push(item);
        }
    }
    groups
}

pub fn blockers(page: &mut Page, report: &Report) {
    for (blockers, held) in grouped(report) {
        let (first, stays) = (blockers[0], if report.dry_run { "would stay" } else { "stays" });
        page.gap();
        for subject in blockers.iter().filter_map(|blocker| blocker.subject.as_ref()) {
            page.spans([(Tone::Bad, format!("{stays}: ")), (Tone::Plain, subject.clone())]);
        }
        match first.subject {
            Some(_) => page.line(Tone::Plain, format!("  {}", first.message)),
            None => page.spans([(Tone::Bad, "error: "), (Tone::Plain, &first.message)]),
        };
        if !held.is_empty() {
            page.line(Tone::Plain, if first.subject.is_some() { "  It keeps:" } else { "  Left:" });
        }
        for item in held {
            let note = match (item.action, item.status) {
                (Action::Untag, _) => "  the cluster's tag on it",
                (Action::Wait, _) => "  not part of the cluster, and on its way out",
                _ if item.emptied.is_some() => "  has lost objects",
                (_, Status::Going) => "  being deleted",
                _ => "",
            };
            page.spans([(Tone::Plain, format!("    {} {}", item.kind, item.label)), (Tone::Faint, note.into())]);
        }
        page.line(Tone::Strong, format!("  {}", first.remedy));
    }
}

pub fn summary(report: &Report) -> String {
    let cluster = &report.cluster.label;
    let regions =
        if report.regions.is_empty() { String::new() } else { format!(", region {}", report.regions.join(", ")) };
    let place = format!("account {}{regions}", report.account);
    let deleted =
        count(report.deletions(if report.dry_run { Status::Planned } else { Status::Done }).count(), "resource");
    let left = report.leftovers().count();
    let untagged =
        report.resources.iter().filter(|item| item.action == Action::Untag && item.status == Status::Done).count();
    let untagged = if untagged > 0 { format!(", {untagged} untagged") } else { String::new() };
    let time = span(Duration::from_secs_f64(report.seconds));
    match report.outcome {
        Outcome::NothingFound => format!("Found nothing of {cluster} in {place}, nor in its IAM and DNS."),
        Outcome::NothingToDelete => format!("Nothing to delete: all that is left of {cluster} in {place} is kept."),
        Outcome::Planned => {
            let data = report.deletions(Status::Planned).filter(|item| item.data).count();
            let left = if report.blockers.is_empty() { String::new() } else { format!("; {left} would stay") };
            format!("Plan: {deleted} to delete, {data} of them data{left}. Nothing has been changed.")
        }
        Outcome::Destroyed => format!("Destroyed {cluster} in {place}: {deleted} deleted{untagged} in {time}."),
        Outcome::Incomplete | Outcome::Interrupted => {
            let word = if report.outcome == Outcome::Incomplete { "Incomplete" } else { "Interrupted" };
            let left = if left == 0 { "more may be left".into() } else { format!("{left} left") };
            format!("{word}: {deleted} of {cluster} deleted in {time}, {left}, in {place}.")
        }
    }
}
