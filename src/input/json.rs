//! Reads a JSON object, and names the usual slips in what is nearly one.

use tagsweep_api::json::{Object, ParseError};

/// The error never quotes the text, which may hold a password.
pub fn parse(text: &str) -> Result<Object, String> {
    Object::parse(text).map_err(|error| match error {
        ParseError::Syntax(error) => diagnose(text, &error),
        _ => "the file must be an object, in braces".into(),
    })
}

fn diagnose(text: &str, error: &serde_json::Error) -> String {
    if text.lines().any(|line| line.starts_with("baseDomain:")) {
        return "it is an install-config.yaml, which does not hold the infra ID; \
                use the install directory's metadata.json, or rebuild that with `tagsweep recover NAME`"
            .into();
    }
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let at = line.floor_char_boundary(error.column().saturating_sub(1));
    let own_words = error.to_string();
    let own_words = own_words.split(" at line ").next().unwrap_or_default();
    let cause = match line[at..].chars().next() {
        _ if own_words == "trailing comma" => "a trailing comma, which JSON does not allow",
        _ if error.is_eof() => "the file ends too soon: a closing quote, bracket or brace is missing",
        Some('“' | '”' | '„' | '‘' | '’') => "a curly quote; JSON needs straight double quotes",
        Some('\'') => "a single quote; JSON needs double quotes",
        Some('$' | '%' | '<') => "a variable or placeholder that was never filled in",
        Some('/' | '#') => "a comment, which JSON does not allow",
        Some('`') => "a Markdown code fence",
        Some('\u{a0}' | '\u{200b}') => "a non-breaking or invisible space, as from a web page",
        Some(char::REPLACEMENT_CHARACTER) => "a character that is not UTF-8, such as a curly quote",
        _ if own_words == "trailing characters" => "more text after the end of the JSON",
        _ => own_words,
    };
    format!("it is not valid JSON at line {}, column {}: {cause}", error.line(), line[..at].chars().count() + 1)
}
