//! The clusters as a table that fits an ordinary terminal. What has no room in it goes on a line under its cluster.

use console::{measure_text_width, truncate_str};
use tagsweep_api::conventions::{Maker, Nouns};

use super::document::ClusterList;
use super::row::Row;
use crate::report::page::{COLUMNS, Page, Tone};
use crate::words::{a, printable};

/// The spaces after each column but the last, and before a line under a cluster.
const GAP: usize = 2;

/// One column. An empty cell means that there is nothing to say.
struct Column {
    title: &'static str,
    cell: fn(&Row) -> String,
    /// What stands before the value where the column has no room. With none, the value is then left out.
    label: &'static str,
}

/// These always have room.
const FIRST: [Column; 4] = [
    Column { title: "INFRA ID", cell: |row| row.infra_id.to_string(), label: "" },
    Column { title: "REGION", cell: short_place, label: "" },
    Column { title: "STATE", cell: |row| row.state_title().into(), label: "" },
    Column { title: "AGE", cell: Row::age, label: "" },
];

/// The most wanted first.
const FURTHER: [Column; 9] = [
    Column { title: "OWNER", cell: |row| row.usage.owner.clone().unwrap_or_default(), label: "owner" },
    Column { title: "EST. $/DAY", cell: |row| row.usage.cost(), label: "est. $/day" },
    Column { title: "VCPUS", cell: |row| unless_zero(row.usage.size.vcpus), label: "vCPUs" },
    Column { title: "GIB", cell: |row| unless_zero(row.usage.size.disk_gib), label: "disk GiB" },
    Column { title: "GATEWAYS", cell: |row| unless_zero(row.usage.size.gateways), label: "gateways" },
    Column { title: "MADE BY", cell: other_maker, label: "made by" },
    Column { title: "NAME", cell: other_name, label: "name" },
    Column { title: "MACHINES", cell: |row| row.machines.to_string(), label: "" },
    Column { title: "RESOURCES", cell: |row| row.resources.to_string(), label: "" },
];

pub fn page(lists: &[ClusterList]) -> Page {
    let mut page = Page::default();
    for list in lists {
        if !list.clusters.is_empty() {
            table(page.gap(), &list.clusters);
        }
        page.warnings(&list.warnings).gap();
        if let Some(removal) = list.words.set_removal("NAME", "REGION").filter(|_| list.sets() > 0) {
            page.line(Tone::Faint, format!("To remove a ccoctl set: {removal}"));
        }
        if list.weak_leads() > 0 {
            let Nouns { container, tag, .. } = list.words.nouns;
            let lead = format!("{} with a cluster's name and no cluster's {tag}", a(container));
            page.line(Tone::Faint, format!("A weak lead is {lead}. tagsweep never deletes one."));
        }
        page.line(Tone::Strong, list.summary());
        if let Some(total) = list.total_cost() {
            page.line(Tone::Plain, total);
        }
    }
    page
}

fn table(page: &mut Page, rows: &[Row]) {
    let width_of = |column: &Column| {
        let cells = rows.iter().map(|row| measure_text_width(&printable(&(column.cell)(row))));
        cells.chain([column.title.len()]).max().unwrap_or_default() + GAP
    };
    let (mut shown, mut below): (Vec<_>, Vec<_>) = (FIRST.iter().collect(), Vec::new());
    for column in FURTHER.iter().filter(|column| rows.iter().any(|row| !(column.cell)(row).is_empty())) {
        let used: usize = shown.iter().map(|shown| width_of(shown)).sum();
        if used + width_of(column) - GAP <= COLUMNS { shown.push(column) } else { below.push(column) }
    }
    let widths: Vec<_> = shown.iter().map(|column| width_of(column)).collect();
    page.cells(Tone::Strong, shown.iter().map(|column| column.title.to_owned()), &widths);
    for row in rows {
        let cells =
            shown.iter().map(|column| (column.cell)(row)).map(|cell| if cell.is_empty() { "-".into() } else { cell });
        page.cells(if row.is_only_a_trace() { Tone::Faint } else { Tone::Plain }, cells, &widths);
        for line in lines_below(row, &below).into_iter().chain(row.notes()) {
            page.line(Tone::Faint, truncate_str(&format!("{:GAP$}{}", "", printable(&line)), COLUMNS, "..."));
        }
    }
}

/// The values of the columns that had no room, on as few lines as hold them.
fn lines_below(row: &Row, columns: &[&Column]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for column in columns.iter().filter(|column| !column.label.is_empty() && !(column.cell)(row).is_empty()) {
        let phrase = format!("{} {}", column.label, (column.cell)(row));
        match lines.last_mut() {
            Some(line) if GAP + line.len() + ", ".len() + phrase.len() <= COLUMNS => *line += &format!(", {phrase}"),
            _ => lines.push(phrase),
        }
    }
    lines
}

/// Its home, and how many other regions it is in.
fn short_place(row: &Row) -> String {
    let place = row.place();
    match place.split_once(',') {
        Some((home, others)) => format!("{home}+{}", others.split(',').count()),
        None => place,
    }
}

/// Its name, where the ID does not begin with that.
fn other_name(row: &Row) -> String {
    if row.infra_id.starts_with(&row.name) { String::new() } else { row.name.clone() }
}

fn other_maker(row: &Row) -> String {
    if row.made_by == Maker::OPENSHIFT { String::new() } else { row.made_by.title().into() }
}

pub fn unless_zero(amount: u64) -> String {
    if amount == 0 { String::new() } else { amount.to_string() }
}
