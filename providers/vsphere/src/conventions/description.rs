//! tagsweep's marks in free text: the description of a cluster's tag, which is all that some clusters have to write on.

use std::ops::Range;

use super::keys::OWN;
use crate::objects::Pairs;

/// What the installer writes in its tag and its category.
pub const OF_THE_INSTALLER: &str = "Added by openshift-install do not remove";
/// Their values are people's own words, in which nothing is a mark.
const WITH_FREE_TEXT: [&str; 2] = ["tagsweep/keep-reason=", "tagsweep/kept-by="];

/// One mark, and where it stands in its line.
struct Mark<'a> {
    key: &'a str,
    value: &'a str,
    place: Range<usize>,
}

/// tagsweep writes `tagsweep/KEY=VALUE` on a line of its own. People also type marks among other words, and leave
/// out the value.
fn marks_in(line: &str) -> Vec<Mark<'_>> {
    let mut starts: Vec<_> = line.match_indices(OWN).map(|(start, _)| start).collect();
    if WITH_FREE_TEXT.iter().any(|start| line.starts_with(start)) {
        starts.truncate(1);
    }
    let ends = starts.iter().skip(1).copied().chain([line.len()]);
    let mark = |(&start, end): (&usize, usize)| {
        let name =
            line[start + OWN.len()..end].split(|it: char| !it.is_alphanumeric() && it != '-').next().unwrap_or("");
        let (key, rest) = line[start..end].split_at(OWN.len() + name.len());
        Mark { key, value: rest.trim_start().trim_start_matches(['=', ':']).trim(), place: start..end }
    };
    starts.iter().zip(ends).map(mark).collect()
}

pub fn marks(text: &str) -> Pairs {
    text.lines().flat_map(marks_in).map(|mark| (mark.key.into(), mark.value.into())).collect()
}

/// The same description with this mark set or, with no value, removed.
pub fn with_mark(description: &str, key: &str, value: Option<&str>) -> String {
    let mut lines = Vec::new();
    for line in description.lines() {
        let mut rest = line.to_owned();
        for mark in marks_in(line).into_iter().rev().filter(|mark| mark.key == key) {
            rest.replace_range(mark.place, "");
        }
        if rest == line {
            lines.push(rest);
        } else if !rest.trim().is_empty() {
            lines.push(rest.trim_end().to_owned());
        }
    }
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
        for typed in [
            "tagsweep/keep",
            "Ours.\r\n tagsweep/keep = yes ",
            "Do not remove, tagsweep/keep.",
            "tagsweep/owner=ann tagsweep/keep:true",
            "see wiki/tagsweep/faq - tagsweep/keep=true",
        ] {
            assert_eq!(marks(typed).last().unwrap().0, "tagsweep/keep", "{typed}");
        }
        assert_eq!(with_mark("Ours. tagsweep/keep=1 tagsweep/b", "tagsweep/keep", None), "Ours. tagsweep/b");
    }

    #[test]
    fn a_reason_may_speak_of_marks() {
        assert_eq!(marks("tagsweep/keep-reason=not tagsweep/keep").len(), 1);
    }
}
