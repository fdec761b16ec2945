//! Compares a whole output with its snapshot, in the folder of the test crate that includes this file.

use crate::properties::Output;

/// The log's lines, and dates.
const FILTERS: [(&str, &str); 2] = [
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ (error|warning|info|debug) .*\n", ""),
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", "[date]"),
];

pub fn pin(name: &str, output: &Output) {
    let mut settings = insta::Settings::clone_current();
    settings.set_prepend_module_to_snapshot(false);
    settings.set_snapshot_path(concat!("../", env!("CARGO_CRATE_NAME"), "/snapshots"));
    settings.set_omit_expression(true);
    settings.set_filters(FILTERS.to_vec());
    let Output { code, out, err } = output;
    settings.bind(|| insta::assert_snapshot!(name, format!("exit {code}\n--- stdout\n{out}--- stderr\n{err}")));
}
