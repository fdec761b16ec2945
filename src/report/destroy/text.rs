//! A destroy's plan or result, for people.

use super::document::Report;
use super::plan;
use super::sections::{self, Length};
use crate::report::page::{Page, Tone};

/// `plan_length` is for a plan. A result always names all that is left.
pub fn page(report: &Report, plan_length: Length) -> Page {
    let mut page = Page::default();
    if report.dry_run {
        plan::write(&mut page, report, plan_length);
    } else {
        sections::kept(&mut page, report, Length::Full);
        sections::blockers(&mut page, report, Length::Full);
    }
    sections::look_alikes(&mut page, report, if report.dry_run { plan_length } else { Length::Full });
    page.warnings(&report.other_warnings);
    let tone = if report.blockers.is_empty() { Tone::Good } else { Tone::Bad };
    page.gap().line(tone, report.summary());
    page
}
