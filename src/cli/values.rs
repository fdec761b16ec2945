//! Checks the values of flags.
//!
//! Clap runs the checks that are the same everywhere. The others run once the platform is known, which for a destroy is
//! when its file has been read.

use std::ffi::OsStr;
use std::time::Duration;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use tagsweep_api::Conventions;
use tagsweep_api::conventions::Nouns;
use tagsweep_api::text::without_password;

use crate::failure::{self, Failure};
use crate::input::platform_checks::on_any;
use crate::input::{self, checks};
use crate::model::TagPattern;
use crate::platforms;
use crate::words::{near, plural};

/// One of several equal shares of a config's accounts.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// Counted from 0, and less than `count`.
    pub index: usize,
    pub count: usize,
}

/// Takes any text, and gives shells and the help the words that some platform accepts.
#[derive(Clone)]
pub struct Suggested(Vec<&'static str>);

impl Suggested {
    pub fn platforms() -> Suggested {
        Suggested::by(|conventions| vec![conventions.name()])
    }

    pub fn kinds() -> Suggested {
        Suggested::by(|conventions| conventions.kinds().iter().map(|kind| kind.name).collect())
    }

    pub fn makers() -> Suggested {
        Suggested::by(|conventions| conventions.makers().iter().map(|maker| maker.name()).collect())
    }

    pub fn include_values() -> Suggested {
        Suggested::by(checks::include_values)
    }

    fn by(words_of: fn(&'static dyn Conventions) -> Vec<&'static str>) -> Suggested {
        let mut words = Vec::new();
        for word in platforms::conventions().into_iter().flat_map(words_of) {
            if !words.contains(&word) {
                words.push(word);
            }
        }
        Suggested(words)
    }
}

impl TypedValueParser for Suggested {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().copied().map(PossibleValue::new)))
    }
}

/// Checks one value of a flag. The error reads as clap's own do.
pub fn checked<T>(flag: &str, text: &str, check: impl Fn(&str) -> Result<T, String>) -> failure::Result<T> {
    let shown = without_password(text);
    said(check(text)).map_err(|why| Failure::bad_input(format!("invalid value '{shown}' for '{flag}': {why}")))
}

pub fn all_checked<T>(
    flag: &str,
    texts: &[String],
    check: impl Fn(&str) -> Result<T, String>,
) -> failure::Result<Vec<T>> {
    texts.iter().map(|text| checked(flag, text, &check)).collect()
}

/// Checks the values of a flag, each of which must be right on one of these platforms.
pub fn all_on_any<T>(
    platforms: &[&'static dyn Conventions],
    flag: &str,
    texts: &[String],
    check: impl Fn(&'static dyn Conventions, &str) -> Result<T, String>,
) -> failure::Result<Vec<T>> {
    all_checked(flag, texts, |text| on_any(platforms, |platform| check(platform, text)))
}

pub fn regions(platforms: &[&'static dyn Conventions], texts: &[String]) -> failure::Result<Vec<String>> {
    all_on_any(platforms, "--region", texts, |platform, text| platform.check_region(text))
}

/// An ID that another platform would take is most often a forgotten `--platform`. The default needs none, and
/// its IDs may look like another's mistake, such as a project's number.
pub fn account(platforms: &[&'static dyn Conventions], text: Option<&str>) -> failure::Result<Option<String>> {
    let Some(text) = text else { return Ok(None) };
    let checked = checked("--account", text, |text| on_any(platforms, |platform| platform.check_account(text)));
    checked.map(Some).map_err(|failure| {
        let mut others = platforms::conventions().into_iter().filter(|other| other.name() != platforms::USUAL);
        match others.find(|other| other.looks_like_account(text)) {
            Some(other) => {
                let Nouns { cloud, account, .. } = other.nouns();
                failure.remedy(format!("If you mean the {cloud} {account}, pass --platform {}.", other.name()))
            }
            None => failure,
        }
    })
}

pub fn included(platforms: &[&'static dyn Conventions], texts: &[String]) -> failure::Result<Vec<&'static str>> {
    all_on_any(platforms, "--include", texts, checks::include_value_on)
}

/// A kind's name, from that name or from what the output calls it, in the singular or the plural.
pub fn kind(conventions: &dyn Conventions, text: &str) -> Result<&'static str, String> {
    let dashed = |words: &str| words.trim().to_lowercase().replace(' ', "-");
    let (typed, names) = (dashed(text), Vec::from_iter(conventions.kinds().iter().map(|kind| kind.name)));
    let is_typed = |word: &str| typed == word || typed == plural(word);
    let by_name = names.iter().find(|name| is_typed(name));
    let found = by_name.or_else(|| names.iter().find(|name| is_typed(&dashed(&conventions.kind_title(name)))));
    if let Some(name) = found {
        return Ok(name);
    }
    let kinds = conventions.kinds();
    let of_service: Vec<_> = kinds.iter().filter(|kind| dashed(kind.service) == typed).map(|kind| kind.name).collect();
    Err(match near(&typed, names.iter().copied()).first() {
        _ if !of_service.is_empty() => format!("is a service, not a kind; its kinds are {}", of_service.join(", ")),
        Some(close) => format!("is no kind of resource; did you mean {close}?"),
        None => format!("is no kind of resource; the kinds are {}", names.join(", ")),
    })
}

pub fn duration(text: &str) -> Result<Duration, String> {
    said(input::time::duration(text))
}

pub fn moment(text: &str) -> Result<jiff::Timestamp, String> {
    input::time::moment(text).ok_or("it is not a date, such as 2027-03-31 or 2027-03-31T17:00:00Z".into())
}

pub fn timeout(text: &str) -> Result<Duration, String> {
    match duration(text)? {
        Duration::ZERO => Err("there is always a deadline, so it cannot be zero".into()),
        limit => Ok(limit),
    }
}

pub fn tag(text: &str) -> Result<TagPattern, String> {
    said(checks::tag(text))
}

pub fn pattern(text: &str) -> Result<String, String> {
    said(checks::pattern(text))
}

/// A tag's key, or a cluster's name.
pub fn key(text: &str) -> Result<String, String> {
    said(checks::key(text))
}

pub fn domain(text: &str) -> Result<String, String> {
    said(input::domain(text))
}

pub fn rate_share(text: &str) -> Result<f64, String> {
    said(input::rate_share(text))
}

pub fn shard(text: &str) -> Result<Shard, String> {
    let read = || {
        let (index, count) = text.split_once('/')?;
        Some(Shard { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
    };
    read().filter(|shard| shard.index < shard.count).ok_or("expected I/N with I from 0 to N-1, such as 0/3".into())
}

/// The checks' errors are predicates, which need a subject.
fn said<T>(result: Result<T, String>) -> Result<T, String> {
    result.map_err(|why| format!("it {why}"))
}
