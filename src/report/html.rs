//! One self-contained page, with no script, to keep as a CI artifact.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::text::{grouped, summary};
use super::{Action, Item, Report, Status};
use crate::failure::Failure;
use crate::words::printable;

pub fn document(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(include_str!("page.css").replace('\n', " "))) }
            }
            body { h1 { (title) } (body) }
        }
    };
    // Maud has made markup inert. This does the same for control characters, of which the template has none.
    printable(&page.into_string()) + "\n"
}

pub fn of_destroy(report: &Report) -> String {
    document(&format!("tagsweep destroy: {}", report.cluster.label), details(report))
}

pub fn of_failure(title: &str, failure: &Failure) -> String {
    document(title, html! { p.outcome.bad { (failure.sentence()) } })
}

pub fn details(report: &Report) -> Markup {
    let of = |status| report.resources.iter().filter(|item| item.status == status).collect::<Vec<_>>();
    html! {
        p.outcome.bad[!report.blockers.is_empty()] { (summary(report)) }
        dl {
            dt { "Account" } dd { (report.account) }
            @for region in &report.regions { dt { "Region" } dd { (region) } }
            @for domain in &report.cluster.domains { dt { "Domain" } dd { (domain) } }
            @for endpoint in &report.endpoints { dt { "Endpoint" } dd { (endpoint.name) " at " (endpoint.url) } }
        }
        @if !report.blockers.is_empty() { h2 { "What stays, and why" } }
        @for (blockers, held) in grouped(report) {
            div.blocker {
                @for subject in blockers.iter().filter_map(|blocker| blocker.subject.as_ref()) { p { strong { (subject) } } }
                p { (blockers[0].message) }
                @if !held.is_empty() {
                    details { summary { "It keeps " (held.len()) " more" } ul { @for item in held { li { (item.kind) " " (item.label) } } } }
                }
                p { strong { (blockers[0].remedy) } }
            }
        }
        (warnings(&report.warnings))
        (table("Kept", &of(Status::Kept)))
        (table("Plan", &of(Status::Planned)))
        (timeline(report))
    }
}

pub fn warnings(warnings: &[String]) -> Markup {
    html! { @if !warnings.is_empty() { h2 { "Warnings" } ul { @for warning in warnings { li { (warning) } } } } }
}

fn table(title: &str, items: &[&Item]) -> Markup {
    html! {
        @if !items.is_empty() {
            h2 { (title) }
            div.scroll { table {
                tr { th { "Kind" } th { "Resource" } th { "Why" } }
                @for item in items {
                    tr {
                        td.word { (item.kind) @if item.data { " " strong { "(data)" } } }
                        td { (item.label) @if item.action == Action::Untag { " " em { "(only its tag goes)" } } }
                        td.faint { (item.reason) }
                    }
                }
            } }
        }
    }
}

fn timeline(report: &Report) -> Markup {
    let spans = report.resources.iter().filter_map(|item| Some((item.started?, item.ended, item)));
    let spans = spans.filter(|(_, ended, item)| ended.is_some() || item.status == Status::Going);
    let mut spans: Vec<_> = spans.map(|(start, end, item)| (start, end.unwrap_or(report.seconds), item)).collect();
    spans.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let percent = |seconds: f64| seconds / report.seconds.max(0.001) * 100.0;
    html! {
        @if !spans.is_empty() {
            h2 { "Timeline" }
            p.faint { "Rows marked ▸ are the critical path: each waited for the one before it, and the last ended the run." }
            div.row { span {} div.axis { span { "0 s" } span { (format!("{:.0} s", report.seconds)) } } span {} }
            @for (start, end, item) in spans {
                div.row.critical[item.critical] title=(format!("{} {}: {}", item.kind, item.label, item.reason)) {
                    span.name { @if item.critical { "▸ " } (item.kind) " " (item.label) }
                    div { div.bar style=(format!("margin-left:{:.1}%;width:{:.1}%", percent(start), percent(end - start))) {} }
                    span.time { (format!("{:.1} s", end - start)) }
                }
            }
        }
    }
}
