//! What every JSON document has in common.

use std::time::Duration;

use serde::Serialize;

use crate::failure::{Exit, Failure};
use crate::model::JSON_VERSION;
use crate::words::is_unsafe_for_terminal;

/// The document of a command that ended with an error.
pub fn of_failure(failure: &Failure) -> String {
    let outcome = match failure.exit {
        Exit::Refused => "refused",
        Exit::Interrupted => "interrupted",
        _ => "error",
    };
    text(&serde_json::json!({"version": JSON_VERSION, "outcome": outcome, "error": failure}))
}

/// A length of time, to the millisecond.
pub fn seconds(duration: Duration) -> f64 {
    duration.as_millis() as f64 / 1000.0
}

/// The word by which JSON gives one of an enum's variants.
pub fn name(variant: impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|name| name.as_str().map(str::to_owned)).expect("it has no fields")
}

/// Indented, with a final newline.
pub fn text(document: &impl Serialize) -> String {
    safe_for_terminal(&serde_json::to_string_pretty(document).expect("every key is a string"))
}

/// On one line, with a final newline.
pub fn line(document: &impl Serialize) -> String {
    safe_for_terminal(&serde_json::to_string(document).expect("every key is a string"))
}

fn safe_for_terminal(text: &str) -> String {
    // JSON may well go to a terminal. Serde has escaped the ASCII controls; the others stand only in strings.
    let mut escaped = String::with_capacity(text.len() + 1);
    for c in text.chars() {
        if !c.is_ascii() && is_unsafe_for_terminal(c) || c == '\u{7f}' {
            c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| escaped += &format!("\\u{unit:04x}"));
        } else {
            escaped.push(c);
        }
    }
    escaped + "\n"
}

#[cfg(test)]
mod tests {
    #[test]
    fn json_holds_nothing_that_could_act_on_a_terminal() {
        let name = "é\u{9b}2J\u{202e}\u{7f}\u{e0041}\n";
        let text = super::text(&[name]);
        assert_eq!(text, "[\n  \"é\\u009b2J\\u202e\\u007f\\udb40\\udc41\\n\"\n]\n");
        assert_eq!(serde_json::from_str::<[String; 1]>(&text).unwrap(), [name]);
    }
}
