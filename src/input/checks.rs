//! The values of the reaper's config, each with its check. The flags and a saved plan use the same checks.

use std::collections::BTreeSet;
use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use serde::{Deserialize, Deserializer, de};
use tagsweep_api::Conventions;
use tagsweep_api::conventions::Maker;
use tagsweep_api::text::{NOT_UTF_8, is_garbled, is_placeholder};

use super::platform_checks::{self, platform_named};
use crate::model::{REGIONS, TAG_INDEX, TagPattern};
use crate::words::{near, plural};

pub(crate) fn values<C: Check>(list: &[Checked<C>]) -> Vec<C::Value> {
    list.iter().map(|checked| checked.0.clone()).collect()
}

/// A value with a check of its own. The check runs while the YAML is read, so that its error has a line.
#[derive(Clone, Debug)]
pub struct Checked<C: Check>(pub C::Value);

/// How one type of value is read from text. The error is a predicate, to follow the value: "is not a region".
pub trait Check {
    type Value: Clone + fmt::Debug;
    /// What is asked for where something other than text is found.
    const EXPECTED: &'static str;
    fn check(text: &str) -> Result<Self::Value, String>;
}

macro_rules! checks {
    ($($name:ident: $value:ty, $expected:literal, $check:expr;)*) => {$(
        #[doc = concat!("The check for ", $expected, ".")]
        #[derive(Clone, Debug)]
        pub struct $name;

        impl Check for $name {
            type Value = $value;
            const EXPECTED: &'static str = $expected;

            fn check(text: &str) -> Result<$value, String> {
                $check(text)
            }
        }
    )*};
}

checks! {
    Version: (), "the version, 1", version;
    PlatformName: &'static dyn Conventions, "a platform's name", platform_named;
    AccountId: String, "an account's id", |text| platform_checks::check(|platform| platform.check_account(text));
    Role: String, "a role", |text| platform_checks::check(|platform| platform.check_role(text));
    Region: String, "a region", |text| platform_checks::check(|platform| platform.check_region(text));
    Share: f64, "a fraction", crate::input::rate_share;
    Length: Duration, "a duration, such as 24h", crate::input::time::duration;
    Tag: TagPattern, "KEY or KEY=VALUE", tag;
    Key: String, "a tag's key", key;
    Pattern: String, "a name or pattern", pattern;
    AcceptedGap: String, "a kind, a region or tag-index", gap;
    MadeBy: Maker, "a maker's name", |text| platform_checks::check(|platform| maker_on(platform, text));
    Include: &'static str, "a kind to include", |text| platform_checks::check(|platform| include_value_on(platform, text));
    Count: usize, "a number", whole_number;
    Switch: bool, "true or false", switch;
}

fn version(text: &str) -> Result<(), String> {
    if ["1", "1.0"].contains(&text) {
        Ok(())
    } else {
        Err("is not a version that this tagsweep reads; it reads 1".into())
    }
}

fn whole_number(text: &str) -> Result<usize, String> {
    text.trim().parse().map_err(|_| "is not a whole number".into())
}

fn switch(text: &str) -> Result<bool, String> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" => Ok(true),
        "false" | "no" | "off" => Ok(false),
        _ => Err("is neither true nor false".into()),
    }
}

/// What a word processor or a forgotten variable leaves would make a keep rule match nothing.
fn check_typed(text: &str) -> Result<(), String> {
    let fault = if text.contains(['“', '”', '„', '‘', '’']) {
        "has curly quotes; use straight ones"
    } else if text.contains(['\u{a0}', '\u{200b}', '–', '—']) {
        "has a typographic dash or space; type it anew"
    } else if text.contains(',') {
        "has a comma; give each item on its own"
    } else if is_placeholder(text) {
        "has a variable or placeholder that was never filled in"
    } else if text.trim().is_empty() {
        "is empty"
    } else {
        return Ok(());
    };
    Err(fault.into())
}

pub fn tag(text: &str) -> Result<TagPattern, String> {
    check_typed(text)?;
    if text.contains(['*', '?']) || text.contains(": ") {
        return Err("is not KEY or KEY=VALUE; tags are compared exactly, with no wildcards".into());
    }
    text.parse().map_err(|_| "is not KEY or KEY=VALUE".into())
}

pub fn key(text: &str) -> Result<String, String> {
    check_typed(text).map(|()| text.trim().to_owned())
}

pub fn pattern(text: &str) -> Result<String, String> {
    let text = key(text)?;
    if text.chars().all(|c| c.is_alphanumeric() || "-_.*?".contains(c)) && !text.ends_with(".*") {
        Ok(text)
    } else {
        Err("is not a pattern of names: only * and ? are special, and it is no regular expression (write NAME*, not NAME.*)".into())
    }
}

/// Something that the reaper may be told to do without.
pub fn gap(text: &str) -> Result<String, String> {
    platform_checks::check(|platform| gap_on(platform, text))
}

pub(crate) fn gap_on(conventions: &dyn Conventions, text: &str) -> Result<String, String> {
    let text = text.trim().to_lowercase();
    let names: Vec<_> = conventions.kinds().iter().map(|kind| kind.name).chain([TAG_INDEX, REGIONS]).collect();
    if names.contains(&text.as_str()) || conventions.check_region(&text).is_ok() {
        return Ok(text);
    }
    let hint = near(&text, names).first().map(|close| format!("; did you mean {close}?")).unwrap_or_default();
    Err(format!("is not a kind, a region or {TAG_INDEX}{hint}"))
}

pub(crate) fn maker_on(conventions: &dyn Conventions, text: &str) -> Result<Maker, String> {
    let makers = conventions.makers();
    makers.iter().copied().find(|maker| maker.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
        format!("is not one of {}", makers.iter().map(|maker| maker.name()).collect::<Vec<_>>().join(", "))
    })
}

/// A value of `--include`, in the singular or the plural.
pub(crate) fn include_value_on(conventions: &dyn Conventions, text: &str) -> Result<&'static str, String> {
    let (typed, values) = (text.trim().to_lowercase(), include_values(conventions));
    let is_typed = |name: &str| typed == name || typed == plural(name);
    if let Some(value) = values.iter().find(|value| is_typed(value)) {
        return Ok(value);
    }
    let typed_kind = conventions.kinds().into_iter().find(|kind| is_typed(kind.name));
    Err(match typed_kind.and_then(|kind| conventions.include_value_of(kind)) {
        Some(value) => format!("cannot be included alone; {value} includes it"),
        None if values.is_empty() => "is not needed, since every kind is deleted without it".into(),
        None => format!("is not one of {}; all other kinds are deleted without it", values.join(", ")),
    })
}

/// The values that `--include` takes.
pub(crate) fn include_values(conventions: &dyn Conventions) -> Vec<&'static str> {
    let values: BTreeSet<_> =
        conventions.kinds().into_iter().filter_map(|kind| conventions.include_value_of(kind)).collect();
    values.into_iter().collect()
}

impl<'de, C: Check> Deserialize<'de> for Checked<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// Takes text, and runs the check `C` on it.
        struct Reader<C>(PhantomData<C>);
        impl<C: Check> de::Visitor<'_> for Reader<C> {
            type Value = Checked<C>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(C::EXPECTED)
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Checked<C>, E> {
                let checked = if is_garbled(text) { Err(NOT_UTF_8.into()) } else { C::check(text) };
                checked
                    .map(Checked)
                    .map_err(|why| E::custom(format!("\"{:.80}\" {why}", tagsweep_api::text::without_password(text))))
            }
        }
        // As text, so that an account's id keeps its leading zeros.
        deserializer.deserialize_str(Reader(PhantomData))
    }
}
