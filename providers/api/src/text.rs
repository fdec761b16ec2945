//! Checks of typed text that are the same on every platform.
//!
//! An error is a predicate, written to follow the name of the field or flag: "is not a domain".

use jiff::Timestamp;

/// What is said of a value that holds the mark which decoding leaves for a byte that it cannot read.
pub const NOT_UTF_8: &str = "has a character that is not UTF-8; save the file as UTF-8";

/// Whether decoding had to replace a byte of this text, so that the value could only be guessed.
pub fn is_garbled(text: &str) -> bool {
    text.contains(char::REPLACEMENT_CHARACTER)
}

/// Whether the text holds a shell's, a template's or a manual's stand-in for a value.
pub fn is_placeholder(text: &str) -> bool {
    text.contains(['$', '%', '`']) || text.contains("{{") || (text.contains('<') && text.contains('>'))
}

/// A DNS domain, in lower case and with no final dot.
pub fn domain(text: &str) -> Result<String, String> {
    if is_placeholder(text) {
        return Err("has a variable or placeholder that was never filled in".into());
    }
    let domain = text.trim().trim_end_matches('.').to_lowercase();
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    let is_label = |label: &str| !label.is_empty() && label.bytes().all(is_allowed);
    if domain.len() <= 253 && domain.contains('.') && domain.split('.').all(is_label) {
        Ok(domain)
    } else {
        Err("is not a domain, such as demo.example.com".into())
    }
}

/// A time with its offset, or a bare date, which means the end of that day in UTC.
pub fn moment(text: &str) -> Option<Timestamp> {
    let text = text.trim();
    let is_bare_date = text.len() == 10 && text.matches('-').count() == 2;
    if is_bare_date { format!("{text}T23:59:59Z").parse().ok() } else { text.parse().ok() }
}

/// A value as an error may quote it. What has the form `user:password@host` loses all before the host.
pub fn without_password(text: &str) -> String {
    let may_hold_one =
        |before: &str| !before.starts_with("arn:") && before.trim_start_matches("https://").contains(':');
    match text.rsplit_once('@') {
        Some((before, host)) if may_hold_one(before) => format!("***@{host}"),
        _ => text.to_owned(),
    }
}
