//! A reap's result as a page for a browser.

use maud::{Markup, html};

use super::document::{AccountReport, ReapReport};
use crate::failure::Exit;
use crate::report::html::{document, warnings};
use crate::report::wording::outcome_title;
use crate::report::{destroy, json};
use crate::words::capitalised;

pub fn page(report: &ReapReport) -> String {
    let body = html! {
        p.outcome.bad[report.exit != Exit::Done] { (report.summary()) }
        p.faint { "Started at " (format!("{:.0}", report.started)) }
        @for failure in report.failures() { div.blocker { p { (failure.sentence()) } } }
        @for account in report.assessed_accounts() {
            h2 { (capitalised(&report.words.account(account.name()))) }
            (table(account))
            (warnings(&account.all_warnings()))
            (details(account))
        }
    };
    document("tagsweep reap", body)
}

fn table(account: &AccountReport) -> Markup {
    html! {
        div.scroll { table {
            tr { @for title in ["Infra ID", "Region", "State", "Age", "Verdict", "Result", "Reason"] { th { (title) } } }
            @for cluster in &account.clusters {
                tr {
                    td.word { (cluster.row.infra_id) }
                    td.word { (cluster.row.place()) }
                    td.word { (cluster.row.state_title()) }
                    td.word { (cluster.row.age()) }
                    td.word { (json::name(cluster.verdict)) }
                    td.word.bad[cluster.has_trouble()] { (outcome_title(cluster.result)) }
                    td.faint { (cluster.reason) }
                }
            }
        } }
    }
}

fn details(account: &AccountReport) -> Markup {
    html! {
        @for cluster in account.clusters.iter().filter(|cluster| cluster.destroy.is_some() || cluster.error.is_some()) {
            details.cluster open[cluster.has_trouble()] {
                summary { strong { (cluster.row.infra_id) } ": " (cluster.standing()) }
                @if let Some(error) = &cluster.error { div.blocker { p { (error.sentence()) } } }
                @if let Some(report) = &cluster.destroy { (destroy::html::details(report)) }
            }
        }
    }
}
