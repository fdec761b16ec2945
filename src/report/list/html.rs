//! The clusters as a page for a browser. The reaper's page has the same columns.

use maud::{Markup, html};

use super::document::ClusterLists;
use super::row::Row;
use crate::report::html::{document, warnings};

pub fn page(lists: &ClusterLists) -> String {
    let body = html! {
        @for unread in &lists.errors { div.blocker { p { (unread.error.sentence()) } } }
        @for list in &lists.accounts {
            p.outcome.bad[!list.is_complete] { (list.summary()) " " (list.total_cost().unwrap_or_default()) }
            @let columns = CommonColumns::of(list.clusters.iter());
            @if !list.clusters.is_empty() {
                div.scroll { table {
                    tr { (columns.titles()) th { "Made by" } th { "Notes" } }
                    @for row in &list.clusters {
                        tr.faint[row.is_only_a_trace()] {
                            (columns.cells(row))
                            td.word { (row.made_by.title()) }
                            td.faint.prose { (row.notes().join("; ")) }
                        }
                    }
                } }
            }
            (warnings(&list.warnings))
        }
    };
    document("tagsweep list", body)
}

/// The columns that every table of clusters begins with.
pub struct CommonColumns {
    /// The highest cost, against which each cluster's bar is drawn. `None` if none has an estimate.
    highest_cost: Option<f64>,
}

impl CommonColumns {
    pub fn of<'a>(rows: impl Iterator<Item = &'a Row>) -> CommonColumns {
        CommonColumns { highest_cost: rows.filter_map(|row| row.usage.estimated_usd_a_day).reduce(f64::max) }
    }

    pub fn titles(&self) -> Markup {
        html! {
            @for title in ["Infra ID", "Owner", "Region", "State"] { th { (title) } }
            @for title in ["Age", "vCPUs", "Disk GiB", "Gateways"] { th.number { (title) } }
            @if self.highest_cost.is_some() { th.number { "Est. $/day" } }
        }
    }

    pub fn cells(&self, row: &Row) -> Markup {
        let size = row.usage.size;
        html! {
            td.word { (row.infra_id) }
            td.word { (row.usage.owner.as_deref().unwrap_or("-")) }
            td.word { (row.place()) }
            td.word { (row.state_title()) }
            td.number { (row.age()) }
            @for amount in [size.vcpus, size.disk_gib, size.gateways] { td.number { (amount) } }
            @if let Some(highest) = self.highest_cost {
                @let cost = row.usage.estimated_usd_a_day.filter(|cost| *cost > 0.0);
                td.number {
                    (row.usage.cost())
                    @if let Some(cost) = cost { div.bar style=(format!("width: {:.0}%", 100.0 * cost / highest)) {} }
                }
            }
        }
    }
}
