//! YAML within stated limits, and a diagnosis of the usual slips.

use serde::de::DeserializeOwned;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};
use serde_saphyr::{Error, MergeKeyPolicy, Options};
use tagsweep_api::text::{NOT_UTF_8, is_garbled};

use crate::words::near;

const MOST_DEPTH: usize = 16;
/// Values, with those that aliases repeat.
const MOST_VALUES: usize = 100_000;
/// Each takes another reading of the file.
const MOST_TIGHT_COMMENTS: usize = 100;

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let (mut text, mut spaces_added) = (text.to_owned(), 0);
    loop {
        let error = match serde_saphyr::from_str_with_options(&text, options()) {
            Ok(parsed) => return folded_value(&text).map_or(Ok(parsed), Err),
            Err(error) => error,
        };
        match tight_comment(&text, &error) {
            Some(at) if spaces_added < MOST_TIGHT_COMMENTS => text.insert(at, ' '),
            _ => return Err(explain(&text, &error)),
        }
        spaces_added += 1;
    }
}

/// Where the error is a comment right after a bracket or a quote. Version 1 of the config allows that, and YAML does not.
fn tight_comment(text: &str, error: &Error) -> Option<usize> {
    let place = error.location()?;
    let line_start: usize =
        text.split_inclusive('\n').take((place.line() as usize).checked_sub(1)?).map(str::len).sum();
    let (offset, found) = text[line_start..].char_indices().nth((place.column() as usize).checked_sub(1)?)?;
    let at = line_start + offset;
    (found == '#' && text[..at].ends_with([']', '}', '"', '\''])).then_some(at)
}

fn options() -> Options {
    serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MOST_DEPTH,
            flow_nesting_limit: MOST_DEPTH,
            max_nodes: MOST_VALUES,
            max_total_scalar_bytes: 8 << 20,
            enforce_alias_anchor_ratio: false,
        },
        // A merge would let one list of keep tags silently replace another.
        merge_keys: MergeKeyPolicy::AsOrdinary,
        null_as_string: true,
        with_snippet: false,
    }
}

/// YAML joins a list's item that is indented too far to the one above, and `owner=a - team=b` then keeps nothing.
fn folded_value(text: &str) -> Option<String> {
    let mut events = Parser::new_from_str(text).map_while(Result::ok).take(4 * MOST_VALUES);
    events.find_map(|(event, span)| match event {
        Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. }
            if span.start.line() != span.end.line() && value.contains(' ') =>
        {
            Some(format!(
                "lines {} to {} are read as the one value \"{value:.80}\"; indent the items of a list alike",
                span.start.line(),
                span.end.line()
            ))
        }
        _ => None,
    })
}

/// The parser's message, without its advice for programmers, and with ours for whoever wrote the file.
fn explain(text: &str, error: &Error) -> String {
    let own_words = error.to_string();
    let (line_number, column) = error.location().map_or((1, 1), |at| (at.line(), at.column()));
    let words = own_words.split(" at line ").next().unwrap_or_default();
    let words = [", set Duplicate", "; use from_str"]
        .iter()
        .fold(words, |words, advice| words.split(advice).next().unwrap_or(words));
    let line = text.lines().nth((line_number as usize).saturating_sub(1)).unwrap_or_default();
    let indent = &line[..line.len() - line.trim_start().len()];
    let mut quoted = words.split('`').skip(1).step_by(2);
    let hint = match () {
        () if words.contains("budget breached") || words.contains("limit exceeded") => {
            return format!(
                "it passes the limit of {MOST_DEPTH} levels of nesting, or of {MOST_VALUES} values, \
                 counting those that aliases repeat"
            );
        }
        () if indent.contains('\t') => "; YAML must be indented with spaces, not tabs".into(),
        () if line.starts_with("```") => "; remove the Markdown code fence".into(),
        () if line.contains('\u{a0}') => "; the line has a non-breaking space; type it anew".into(),
        () if is_garbled(line) && !words.contains(NOT_UTF_8) => format!("; the line {NOT_UTF_8}"),
        () if words.contains("unknown field") => {
            match quoted.next().and_then(|word| near(word, quoted).first().copied()) {
                Some(known) => format!("; did you mean `{known}`?"),
                None => "; check its spelling and its indentation".into(),
            }
        }
        () if words.contains("expected sequence") => "; write a list, such as [a, b]".into(),
        () if words.contains("expected mapping") => "; write `key: value` lines, with a space after each colon".into(),
        () if words.contains("expected string") => "; write KEY=VALUE for a tag, and otherwise one plain value".into(),
        () if words.contains("anchor") => "; put a pattern that starts with * in double quotes".into(),
        () => String::new(),
    };
    format!("{words:.400} at line {line_number} column {column}{hint}")
}
