//! Reads what people hand the program: files, dates and durations.

pub mod config;
pub(crate) mod file;
mod json;
pub mod metadata;
pub mod time;
mod yaml;

use crate::identity::is_placeholder;

/// Checks the form only: AWS opens new regions all the time.
pub fn region(text: &str) -> Result<String, String> {
    let text = text.trim();
    let parts: Vec<_> = text.split('-').collect();
    let is_word = |part: &&str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_lowercase());
    match parts.split_last() {
        Some((number, words))
            if (2..=4).contains(&words.len()) && words.iter().all(is_word) && is_number(number, 1..=2) =>
        {
            Ok(text.to_owned())
        }
        _ if is_placeholder(text) => Err("is a variable or placeholder that was never filled in".into()),
        _ => Err("is not a region's name, such as us-east-1".into()),
    }
}

/// Also takes the form in which the console shows it, `1234-5678-9012`.
pub fn account(text: &str) -> Result<String, String> {
    let digits = text.trim().replace('-', "");
    if is_number(&digits, 12..=12) { Ok(digits) } else { Err("is not an account's id, which has 12 digits".into()) }
}

pub fn role(text: &str) -> Result<String, String> {
    match text.trim().splitn(6, ':').collect::<Vec<_>>()[..] {
        ["arn", _, "iam", "", id, name] if account(id).is_ok() && name.starts_with("role/") => {
            Ok(text.trim().to_owned())
        }
        _ => Err("is not a role's ARN, such as arn:aws:iam::123456789012:role/NAME".into()),
    }
}

pub fn domain(text: &str) -> Result<String, String> {
    let domain = text.trim().trim_end_matches('.').to_lowercase();
    let is_label =
        |label: &str| !label.is_empty() && label.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
    match () {
        () if is_placeholder(text) => Err("has a variable or placeholder that was never filled in".into()),
        () if domain.len() <= 253 && domain.contains('.') && domain.split('.').all(is_label) => Ok(domain),
        () => Err("is not a domain, such as demo.example.com".into()),
    }
}

pub fn rate_share(text: &str) -> Result<f64, String> {
    let share = text.trim().parse().ok().filter(|share| (0.01..=1.0).contains(share));
    share.ok_or_else(|| "is not a fraction from 0.01 to 1".into())
}

fn is_number(text: &str, digits: std::ops::RangeInclusive<usize>) -> bool {
    digits.contains(&text.len()) && text.bytes().all(|b| b.is_ascii_digit())
}
