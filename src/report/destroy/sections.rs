//! The parts that a plan and a result have in common: lists of resources, and blockers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use tagsweep_api::conventions::OwnTag;

use super::document::{BlockerGroup, Item, Report};
use crate::model::{Action, ItemStatus};
use crate::report::page::{Page, Tone};
use crate::words::count;

/// How many resources a short list names.
pub const MOST_NAMED: usize = 4;

/// How much of a list of resources is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// Enough to decide by, so that a plan fits a screen.
    Short,
    Full,
}

impl Length {
    /// How many resources a list may name, if a short one names this many.
    pub fn most(self, when_short: usize) -> usize {
        if self == Length::Short { when_short } else { usize::MAX }
    }
}

/// Resources of one kind. There is at least one.
pub struct OfKind<'a>(pub Vec<&'a Item>);

impl OfKind<'_> {
    /// Such as `6 volumes`.
    pub fn counted(&self) -> String {
        count(self.0.len(), &self.0[0].kind_title)
    }
}

/// The most numerous kind comes first.
pub fn by_kind<'a>(items: impl IntoIterator<Item = &'a Item>) -> Vec<OfKind<'a>> {
    let mut kinds: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for item in items {
        kinds.entry(item.kind).or_default().push(item);
    }
    let mut kinds: Vec<_> = kinds.into_values().map(OfKind).collect();
    kinds.sort_by_key(|kind| Reverse(kind.0.len()));
    kinds
}

/// A line for each resource, with a note after it. After `most` of them, the rest are counted.
pub fn list(page: &mut Page, indent: &str, items: &[&Item], most: usize, note: impl Fn(&Item) -> &str) {
    let (named, rest) = cut(items, most);
    for item in named {
        let note = if note(item).is_empty() { String::new() } else { format!("  {}", note(item)) };
        page.spans([(Tone::Plain, format!("{indent}{} {}", item.kind_title, item.label)), (Tone::Faint, note)]);
    }
    if !rest.is_empty() {
        let kinds: Vec<_> = by_kind(rest.iter().copied()).iter().map(OfKind::counted).collect();
        page.line(Tone::Plain, format!("{indent}and {} besides (--all names them)", kinds.join(", ")));
    }
}

/// What is meant to stay, each with its reason. It does not make a destroy incomplete.
pub fn kept(page: &mut Page, report: &Report, length: Length) {
    let items: Vec<_> = report.with(Action::Keep, ItemStatus::Kept).collect();
    if items.is_empty() {
        return;
    }
    page.gap().line(Tone::Strong, "Kept on purpose:");
    list(page, "  ", &items, length.most(MOST_NAMED), |item| &item.reason);
    if items.iter().any(|item| item.gets_keep_tag) {
        let (tag, key) = (report.words.nouns.tag, report.words.conventions.own_key(OwnTag::Keep));
        page.line(Tone::Faint, format!("  What a flag keeps gets the {tag} {key}, so that no reaper takes it."));
    }
}

/// Each root cause, with what stays because of it and what to do.
pub fn blockers(page: &mut Page, report: &Report, length: Length) {
    for BlockerGroup { blockers, held } in report.blocker_groups() {
        let first = blockers[0];
        let heading = if first.is_in_the_way {
            "in the way: "
        } else if report.dry_run {
            "cannot be deleted: "
        } else {
            "not deleted: "
        };
        page.gap();
        for subject in blockers.iter().filter_map(|blocker| blocker.subject.as_deref()) {
            page.spans([(Tone::Bad, heading), (Tone::Plain, subject)]);
        }
        match first.subject {
            Some(_) => page.line(Tone::Plain, format!("  {}", first.message)),
            None => page.spans([(Tone::Bad, "error: "), (Tone::Plain, &first.message)]),
        };
        if !held.is_empty() {
            page.line(Tone::Plain, if first.subject.is_some() { "  Kept because of it:" } else { "  Left:" });
            list(page, "    ", &held, length.most(MOST_NAMED), state_of_held);
        }
        page.line(Tone::Strong, format!("  {}", first.remedy));
    }
}

/// What stays although it may have come from the cluster. Those with the same reason stand together, above it.
pub fn look_alikes(page: &mut Page, report: &Report, length: Length) {
    if report.look_alikes.is_empty() {
        return;
    }
    page.gap().line(Tone::Warn, "Look-alikes, which may have come from the cluster, and stay:");
    for alike in report.look_alikes.chunk_by(|one, next| one.reason == next.reason) {
        let (named, rest) = cut(alike, length.most(MOST_NAMED));
        for look_alike in named {
            page.line(Tone::Plain, format!("  {}", look_alike.subject));
        }
        if !rest.is_empty() {
            page.line(Tone::Plain, format!("  and {} more (--all names them)", rest.len()));
        }
        page.line(Tone::Faint, format!("    {}", alike[0].reason));
    }
}

/// The items to name, and those to count. To count a single one would take as many lines as to name it.
fn cut<T>(items: &[T], most: usize) -> (&[T], &[T]) {
    let is_cut = items.len().saturating_sub(most) > 1;
    items.split_at(if is_cut { most } else { items.len() })
}

fn state_of_held(item: &Item) -> &str {
    match (item.action, item.status) {
        (Action::Untag, _) => "still marked as shared with the cluster",
        (Action::Wait, _) => "not part of the cluster, and already being deleted",
        _ if item.emptied.is_some() => "has lost objects",
        (_, ItemStatus::Going) => "being deleted",
        _ => "",
    }
}
