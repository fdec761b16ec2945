//! The reaper's YAML config. It is strict, since a misspelt keep rule deletes a cluster.

use std::collections::BTreeSet;
use std::fmt;
use std::marker::PhantomData;
use std::path::Path;
use std::time::Duration;

use clap::ValueEnum;
use serde::{Deserialize, Deserializer, de};

use super::file::{self, MEBIBYTE};
use super::yaml;
use crate::failure::{self, Failure};
use crate::gaps::TAG_INDEX;
use crate::identity::TagPattern;
use crate::identity::is_placeholder;
use crate::identity::maker::Maker;
use crate::inventory::REGIONS;
use crate::words::near;

/// Each account gets its own copy of the common rules.
const MOST_RULES: usize = 1_000_000;

/// A value with a check of its own. The check runs while the YAML is read, so that its error has a line.
#[derive(Clone, Debug)]
pub struct Checked<C: Check>(pub C::Value);

pub trait Check {
    type Value: Clone + fmt::Debug;
    const EXPECTED: &'static str;
    fn check(text: &str) -> Result<Self::Value, String>;
}

macro_rules! checks {
    ($($name:ident: $value:ty, $expected:literal, $check:expr;)*) => {$(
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
    AccountId: String, "an account's id", super::account;
    Role: String, "a role's ARN", super::role;
    Region: String, "a region", super::region;
    Share: f64, "a fraction", super::rate_share;
    Length: Duration, "a duration, such as 24h", super::time::duration;
    Tag: TagPattern, "KEY or KEY=VALUE", tag;
    Key: String, "a tag's key", key;
    Pattern: String, "a name or pattern", pattern;
    AcceptedGap: String, "a kind, a region or tag-index", gap;
    MadeBy: Maker, "a maker's name", maker;
    Count: usize, "a number", |text: &str| text.trim().parse().map_err(|_| "is not a whole number".to_owned());
    Switch: bool, "true or false", switch;
}

fn version(text: &str) -> Result<(), String> {
    if ["1", "1.0"].contains(&text) {
        Ok(())
    } else {
        Err("is not a version that this tagsweep reads; it reads 1".into())
    }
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
    match () {
        () if text.contains(['“', '”', '„', '‘', '’']) => Err("has curly quotes; use straight ones".into()),
        () if text.contains(['\u{a0}', '\u{200b}', '–', '—']) => {
            Err("has a typographic dash or space; type it anew".into())
        }
        () if text.contains(',') => Err("has a comma; give each item on its own".into()),
        () if is_placeholder(text) => Err("has a variable or placeholder that was never filled in".into()),
        () if text.trim().is_empty() => Err("is empty".into()),
        () => Ok(()),
    }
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
    let text = text.trim().to_lowercase();
    let names = || tagsweep_aws::kinds().into_iter().map(|kind| kind.name).chain([TAG_INDEX, REGIONS]);
    match near(&text, names()).first() {
        _ if names().any(|name| name == text) || super::region(&text).is_ok() => Ok(text),
        Some(close) => Err(format!("is not a kind, a region or {TAG_INDEX}; did you mean {close}?")),
        None => Err(format!("is not a kind, a region or {TAG_INDEX}")),
    }
}

fn maker(text: &str) -> Result<Maker, String> {
    Maker::from_str(text, true).map_err(|_| {
        let names =
            Maker::value_variants().iter().filter_map(|maker| Some(maker.to_possible_value()?.get_name().to_owned()));
        format!("is not one of {}", names.collect::<Vec<_>>().join(", "))
    })
}

impl<'de, C: Check> Deserialize<'de> for Checked<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Reader<C>(PhantomData<C>);
        impl<C: Check> de::Visitor<'_> for Reader<C> {
            type Value = Checked<C>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(C::EXPECTED)
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Checked<C>, E> {
                C::check(text).map(Checked).map_err(|why| E::custom(format!("\"{text:.80}\" {why}")))
            }
        }
        // As text, so that an account's id keeps its leading zeros.
        deserializer.deserialize_str(Reader(PhantomData))
    }
}

/// A key that is present must have a value: `max-clusters:` with its number lost must not read as "no limit".
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// A key with nothing under it, as when all its items are commented out.
fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// A list that is refused later if it is empty: `names:` with its items lost must not read as "any name".
fn present_list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<Vec<T>>, D::Error> {
    or_empty(deserializer).map(Some)
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "rules, such as `older-than: 24h`")]
pub struct RulesEntry {
    #[serde(deserialize_with = "present")]
    pub older_than: Option<Checked<Length>>,
    pub grace: Option<Checked<Length>>,
    #[serde(deserialize_with = "or_empty")]
    pub expiry_tags: Vec<Checked<Key>>,
    #[serde(deserialize_with = "or_empty")]
    pub keep_tags: Vec<Checked<Tag>>,
    #[serde(deserialize_with = "or_empty")]
    pub keep_names: Vec<Checked<Pattern>>,
    #[serde(deserialize_with = "present_list")]
    pub names: Option<Vec<Checked<Pattern>>>,
    pub made_by: Option<Vec<Checked<MadeBy>>>,
    pub stale_tags: Option<Checked<Switch>>,
}

impl RulesEntry {
    fn len(&self) -> usize {
        let optional = self.names.as_ref().map_or(0, Vec::len) + self.made_by.as_ref().map_or(0, Vec::len);
        self.expiry_tags.len() + self.keep_tags.len() + self.keep_names.len() + optional
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "an account, such as `id: \"123456789012\"`")]
pub struct AccountEntry {
    pub id: Checked<AccountId>,
    pub role: Option<Checked<Role>>,
    pub external_id: Option<String>,
    #[serde(default, deserialize_with = "present_list")]
    pub regions: Option<Vec<Checked<Region>>>,
    #[serde(default, deserialize_with = "or_empty")]
    pub rules: RulesEntry,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a config that starts with `version: 1`")]
pub struct Config {
    version: Option<Checked<Version>>,
    #[serde(deserialize_with = "present_list")]
    pub regions: Option<Vec<Checked<Region>>>,
    #[serde(deserialize_with = "present")]
    pub max_clusters: Option<Checked<Count>>,
    pub rate_share: Option<Checked<Share>>,
    #[serde(deserialize_with = "or_empty")]
    pub accept_gaps: Vec<Checked<AcceptedGap>>,
    #[serde(deserialize_with = "or_empty")]
    pub rules: RulesEntry,
    #[serde(deserialize_with = "present_list")]
    accounts: Option<Vec<AccountEntry>>,
}

impl Config {
    pub fn accounts(&self) -> &[AccountEntry] {
        self.accounts.as_deref().unwrap_or_default()
    }

    pub fn read(path: &Path) -> failure::Result<Config> {
        Config::parse(&file::read(path, MEBIBYTE)?)
            .map_err(|why| Failure::bad_input(format!("{}: {why}", file::name(path))))
    }

    pub fn parse(bytes: &[u8]) -> Result<Config, String> {
        let text = file::decode(bytes).map_err(|why| format!("it {why}"))?;
        let config: Config = yaml::parse(&text)?;
        if config.version.is_none() {
            return Err("the key `version` is missing; start the file with `version: 1`".into());
        }
        if config.accounts.as_ref().is_some_and(Vec::is_empty) {
            return Err("`accounts` must not be empty; leave the key out to mean the credentials' account".into());
        }
        if config.accounts().len() * config.rules.len() > MOST_RULES {
            return Err(format!("its accounts times the items of its common rules pass the limit of {MOST_RULES}"));
        }
        let mut ids = BTreeSet::new();
        for AccountEntry { id: Checked(id), role, .. } in config.accounts() {
            if !ids.insert(id) {
                return Err(format!("the account {id} is listed twice"));
            }
            if let Some(Checked(role)) = role.as_ref().filter(|Checked(role)| !role.contains(&format!("::{id}:"))) {
                return Err(format!("the role {role} is not in the account {id} that it is listed for"));
            }
        }
        let sections = config.accounts().iter().map(|account| (&account.regions, &account.rules));
        for (regions, rules) in sections.chain([(&config.regions, &config.rules)]) {
            if regions.as_ref().is_some_and(Vec::is_empty) || rules.names.as_ref().is_some_and(Vec::is_empty) {
                return Err("`regions` and `names` must not be empty; leave the key out to mean all".into());
            }
        }
        Ok(config)
    }
}
