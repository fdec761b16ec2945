//! The clusters as CSV, for a spreadsheet.

use super::document::ClusterList;
use super::row::Row;
use crate::report::json;
use crate::words::printable;

/// A column's title, which is its key in JSON too, and its cell.
type Column = (&'static str, fn(&Row) -> Option<String>);

const COLUMNS: [Column; 19] = [
    ("infra_id", |row| Some(row.infra_id.to_string())),
    ("name", |row| Some(row.name.clone())),
    ("regions", |row| Some(row.place())),
    ("domain", |row| row.domain.clone()),
    ("made_by", |row| Some(row.made_by.name().into())),
    ("state", |row| Some(json::name(row.state))),
    ("created", |row| row.created.map(|at| format!("{at:.0}"))),
    ("expires", |row| row.expires.clone()),
    ("owner", |row| row.usage.owner.clone()),
    ("machines", |row| Some(row.machines.to_string())),
    ("resources", |row| Some(row.resources.to_string())),
    ("vcpus", |row| Some(row.usage.size.vcpus.to_string())),
    ("disk_gib", |row| Some(row.usage.size.disk_gib.to_string())),
    ("gateways", |row| Some(row.usage.size.gateways.to_string())),
    ("estimated_usd_a_day", |row| Some(row.usage.cost())),
    ("announced", |row| row.announced.map(|at| format!("{at:.0}"))),
    ("kept_until", |row| row.kept_until.clone()),
    ("kept_by", |row| row.kept_by.clone()),
    ("keep_reason", |row| row.keep_reason.clone()),
];

pub fn text(lists: &[ClusterList]) -> String {
    // Quotes keep a cell whole in a spreadsheet that splits at semicolons too.
    let mut file = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
    let in_memory = "it is written to memory";
    file.write_record(["account"].into_iter().chain(COLUMNS.map(|(title, _)| title))).expect(in_memory);
    for list in lists {
        for row in &list.clusters {
            let cells = COLUMNS.iter().map(|(_, cell)| as_text(&cell(row).unwrap_or_default()));
            file.write_record([list.account.clone()].into_iter().chain(cells)).expect(in_memory);
        }
    }
    String::from_utf8(file.into_inner().expect(in_memory)).expect("every cell is text")
}

/// A spreadsheet takes a cell for a formula by its first character, unless an apostrophe comes before that.
fn as_text(cell: &str) -> String {
    let cell = printable(cell);
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_cell_becomes_a_formula() {
        for formula in ["=SUM(1,2)", "+1", "-1+2", "@A1", "  =1", "\t=1", "\r=1"] {
            let cell = super::as_text(formula);
            assert!(!cell.trim_start().starts_with(['=', '+', '-', '@']), "{cell}");
        }
        assert_eq!(super::as_text("a=b"), "a=b");
    }
}
