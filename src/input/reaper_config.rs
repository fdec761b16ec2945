//! The reaper's YAML config. It is strict, since a misspelt keep rule deletes a cluster.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Deserializer, de};
use tagsweep_api::Conventions;
use tagsweep_api::text::{NOT_UTF_8, is_garbled};

use super::checks::*;
use super::file::{self, MEBIBYTE};
use super::platform_checks::{self, Accounts, Outline, Platforms};
use super::yaml;
use crate::failure::{self, Failure};
use crate::platforms;

/// Each account gets its own copy of the common rules.
const MOST_RULES: usize = 1_000_000;

/// A key that is present must have a value: `max-clusters:` with its number lost must not read as "no limit".
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// A key with nothing under it, as when all its items are commented out.
fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// A list that is empty when its items are lost: `names:` must not then read as "any name", nor `include:` as inherited.
fn present_list<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    or_empty(deserializer).map(Some)
}

/// The error does not quote the secret.
fn secret<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match Option::<String>::deserialize(deserializer)? {
        Some(text) if is_garbled(&text) => Err(de::Error::custom(format!("the value {NOT_UTF_8}"))),
        text => Ok(text),
    }
}

/// One layer of rules. What it leaves out is taken from the layers below.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "rules, such as `older-than: 24h`")]
pub struct RuleLayer {
    #[serde(deserialize_with = "present")]
    pub older_than: Option<Checked<Length>>,
    pub grace: Option<Checked<Length>>,
    #[serde(deserialize_with = "present")]
    pub notice: Option<Checked<Length>>,
    #[serde(deserialize_with = "or_empty")]
    pub owner_tags: Vec<Checked<Key>>,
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
    #[serde(deserialize_with = "present_list")]
    pub include: Option<Vec<Checked<Include>>>,
}

impl RuleLayer {
    fn len(&self) -> usize {
        let optional = self.names.as_ref().map_or(0, Vec::len)
            + self.made_by.as_ref().map_or(0, Vec::len)
            + self.include.as_ref().map_or(0, Vec::len);
        self.expiry_tags.len() + self.keep_tags.len() + self.keep_names.len() + self.owner_tags.len() + optional
    }
}

/// One account to reap, and what holds for it alone. It has no `Debug`, since the external ID is a secret.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "an account, such as `id: \"123456789012\"`")]
pub struct AccountSection {
    pub id: Checked<AccountId>,
    /// `None` for the platform of `--platform`.
    #[serde(default, deserialize_with = "present")]
    pub platform: Option<Checked<PlatformName>>,
    pub role: Option<Checked<Role>>,
    #[serde(default, deserialize_with = "secret")]
    pub external_id: Option<String>,
    #[serde(default, deserialize_with = "present_list")]
    pub regions: Option<Vec<Checked<Region>>>,
    #[serde(default, deserialize_with = "or_empty")]
    pub rules: RuleLayer,
}

impl AccountSection {
    pub fn platform_or(&self, default: &'static dyn Conventions) -> &'static dyn Conventions {
        self.platform.as_ref().map_or(default, |named| named.0)
    }
}

/// The whole file. Once read, it lists no account twice and has no empty list that would mean "all".
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a config that starts with `version: 1`")]
pub struct ReaperConfig {
    version: Option<Checked<Version>>,
    #[serde(deserialize_with = "present_list")]
    pub regions: Option<Vec<Checked<Region>>>,
    #[serde(deserialize_with = "present")]
    pub max_clusters: Option<Checked<Count>>,
    pub rate_share: Option<Checked<Share>>,
    #[serde(deserialize_with = "or_empty")]
    pub accept_gaps: Vec<Checked<AcceptedGap>>,
    #[serde(deserialize_with = "or_empty")]
    pub rules: RuleLayer,
    #[serde(deserialize_with = "present_list")]
    accounts: Option<Accounts<AccountSection>>,
}

impl ReaperConfig {
    pub fn accounts(&self) -> &[AccountSection] {
        self.accounts.as_ref().map_or(&[], |accounts| &accounts.0)
    }

    pub fn read(platforms: &Platforms, path: &Path) -> failure::Result<ReaperConfig> {
        ReaperConfig::parse(platforms, &file::read(path, MEBIBYTE)?)
            .map_err(|why| Failure::bad_input(format!("{}: {why}", file::name(path))))
    }

    pub fn parse(platforms: &Platforms, bytes: &[u8]) -> Result<ReaperConfig, String> {
        let text = file::decode(bytes)?;
        let outline: Option<Outline> = yaml::parse(&text).ok();
        if let Some(left_out) = outline.as_ref().and_then(Outline::left_out) {
            return Err(left_out.sentence());
        }
        if !platforms.has_default && outline.as_ref().is_none_or(Outline::needs_default) {
            // An error in the file's syntax is of more use than the one below.
            yaml::parse::<Outline>(&text)?;
            return Err(format!("{}; give each account a `platform`, or pass --platform", platforms::no_default()));
        }
        let config: ReaperConfig = platform_checks::reading(platforms, outline, || yaml::parse(&text))?;
        if config.version.is_none() {
            return Err("the key `version` is missing; start the file with `version: 1`".into());
        }
        if config.accounts.as_ref().is_some_and(|accounts| accounts.0.is_empty()) {
            return Err("`accounts` must not be empty; leave the key out to mean the credentials' account".into());
        }
        if config.accounts().len() * config.rules.len() > MOST_RULES {
            return Err(format!("its accounts times the items of its common rules pass the limit of {MOST_RULES}"));
        }
        let mut ids = BTreeSet::new();
        for account @ AccountSection { id: Checked(id), role, .. } in config.accounts() {
            let conventions = account.platform_or(platforms.default);
            if !ids.insert(id) {
                return Err(format!("the account {id} is listed twice"));
            }
            if let Some(Checked(role)) = role.as_ref().filter(|Checked(role)| !conventions.role_is_in(role, id)) {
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
