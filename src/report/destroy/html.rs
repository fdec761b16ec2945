//! A destroy's plan or result as a page for a browser.

use maud::{Markup, html};

use super::document::{BlockerGroup, Item, Report};
use crate::model::{Action, ItemStatus};
use crate::report::html::{document, warnings};
use crate::words::{capitalised, count};

pub fn page(report: &Report) -> String {
    document(&format!("tagsweep destroy: {}", report.cluster.label), details(report))
}

/// The body of the page, which the reaper's page also has for each of its clusters.
pub fn details(report: &Report) -> Markup {
    let of = |status| report.resources.iter().filter(|item| item.status == status).collect::<Vec<_>>();
    html! {
        p.outcome.bad[!report.blockers.is_empty()] { (report.summary()) }
        dl {
            dt { (capitalised(report.words.nouns.account)) } dd { (report.account) }
            @for region in &report.regions { dt { "Region" } dd { (region) } }
            @for domain in &report.cluster.domains { dt { "Domain" } dd { (domain) } }
            @for endpoint in &report.endpoints { dt { "Endpoint" } dd { (endpoint.name) " at " (endpoint.url) } }
        }
        @if !report.blockers.is_empty() { h2 { "What stays, and why" } }
        @for BlockerGroup { blockers, held } in report.blocker_groups() {
            div.blocker {
                @for subject in blockers.iter().filter_map(|blocker| blocker.subject.as_ref()) { p { strong { (subject) } } }
                p { (blockers[0].message) }
                @if !held.is_empty() {
                    details { summary { "Kept because of it: " (count(held.len(), "resource")) } ul { @for item in held { li { (item.kind_title) " " (item.label) } } } }
                }
                p { strong { (blockers[0].remedy) } }
            }
        }
        (warnings(&report.warnings))
        (table("Kept", &of(ItemStatus::Kept)))
        (table("Plan", &of(ItemStatus::Planned)))
        (timeline(report))
    }
}

fn table(title: &str, items: &[&Item]) -> Markup {
    html! {
        @if !items.is_empty() {
            h2 { (title) }
            div.scroll { table {
                tr { th { "Kind" } th { "Resource" } th { "Why" } }
                @for item in items {
                    tr {
                        td.word { (item.kind_title) @if item.data { " " strong { "(data)" } } }
                        td { (item.label) @if item.action == Action::Untag { " " em { "(only its tag goes)" } } }
                        td.faint { (item.reason) }
                    }
                }
            } }
        }
    }
}

/// When one delete ran, in seconds since the run began.
struct Span<'a> {
    start: f64,
    end: f64,
    item: &'a Item,
}

impl<'a> Span<'a> {
    /// A delete that was not seen to end lasts as long as the run.
    fn of(item: &'a Item, report: &Report) -> Option<Span<'a>> {
        let end = item.ended.or((item.status == ItemStatus::Going).then_some(report.seconds))?;
        Some(Span { start: item.started?, end, item })
    }
}

fn timeline(report: &Report) -> Markup {
    let mut spans: Vec<_> = report.resources.iter().filter_map(|item| Span::of(item, report)).collect();
    spans.sort_by(|a, b| a.start.total_cmp(&b.start).then(a.end.total_cmp(&b.end)));
    let percent = |seconds: f64| seconds / report.seconds.max(0.001) * 100.0;
    html! {
        @if !spans.is_empty() {
            h2 { "Timeline" }
            p.faint { "Rows marked ▸ are the critical path: each waited for the one before it, and the last ended the run." }
            div.row { span {} div.axis { span { "0 s" } span { (format!("{:.0} s", report.seconds)) } } span {} }
            @for Span { start, end, item } in spans {
                div.row.critical[item.critical] title=(format!("{} {}: {}", item.kind_title, item.label, item.reason)) {
                    span.name { @if item.critical { "▸ " } (item.kind_title) " " (item.label) }
                    div { div.bar style=(format!("margin-left:{:.1}%;width:{:.1}%", percent(start), percent(end - start))) {} }
                    span.time { (format!("{:.1} s", end - start)) }
                }
            }
        }
    }
}
