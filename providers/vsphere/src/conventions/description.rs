//! tagsweep's marks in the description of a cluster's tag, which is all that some clusters have to write on.

use super::keys::OWN;
use crate::objects::Pairs;

/// What the installer writes in its tag and its category.
pub const OF_THE_INSTALLER: &str = "Added by openshift-install do not remove";

/// A mark is `tagsweep/KEY=VALUE`, or the key alone, to the end of its line. People also type one after other words.
fn mark_in(line: &str) -> Option<(&str, &str, &str)> {
    let (before, mark) = line.split_at(line.find(OWN)?);
    let key_ends = mark.find(|letter: char| letter == '=' || letter.is_whitespace()).unwrap_or(mark.len());
    let (key, rest) = mark.split_at(key_ends);
    Some((before, key.trim_end_matches(['.', ',', ';', ':']), rest.trim_start().trim_start_matches('=').trim()))
}

pub fn marks(description: &str) -> Pairs {
    description.lines().filter_map(mark_in).map(|(_, key, value)| (key.into(), value.into())).collect()
}

/// The same description with this mark set or, with no value, removed.
pub fn with_mark(description: &str, key: &str, value: Option<&str>) -> String {
    let without_it = |line| match mark_in(line) {
        Some((before, own, _)) if own == key => Some(before.trim_end()).filter(|before| !before.is_empty()),
        _ => Some(line),
    };
    let mut lines: Vec<_> = description.lines().filter_map(without_it).map(String::from).collect();
    lines.extend(value.map(|value| format!("{key}={value}")));
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_is_replaced_and_removed_and_all_else_stays() {
        let first = with_mark(OF_THE_INSTALLER, "tagsweep/keep-until", Some("1"));
        let second = with_mark(&with_mark(&first, "tagsweep/keep", Some("a=b")), "tagsweep/keep-until", Some("2"));
        assert_eq!(
            marks(&second),
            [("tagsweep/keep".into(), "a=b".into()), ("tagsweep/keep-until".into(), "2".into())]
        );
        assert_eq!(
            with_mark(&with_mark(&second, "tagsweep/keep", None), "tagsweep/keep-until", None),
            OF_THE_INSTALLER
        );
    }

    #[test]
    fn a_mark_counts_however_it_was_typed() {
        for typed in ["tagsweep/keep", "Ours.\r\n tagsweep/keep = yes ", "Do not remove, tagsweep/keep."] {
            assert_eq!(marks(typed)[0].0, "tagsweep/keep", "{typed}");
        }
        assert_eq!(with_mark("Ours. tagsweep/keep=1", "tagsweep/keep", None), "Ours.");
    }
}
