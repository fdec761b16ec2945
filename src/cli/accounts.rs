//! Works out which accounts `list` and `reap` cover, and how each is reached. A config's may be on several platforms.

use std::collections::BTreeMap;
use std::sync::Arc;

use tagsweep_api::{Access, Cloud, Conventions};

use super::context::{Context, access_for};
use crate::failure::{Failure, Result};
use crate::input::checks;
use crate::input::reaper_config::{AccountSection, ReaperConfig};
use crate::report::Words;

/// The platforms on one of which a flag's value must be right, before a config is read. It may name any.
pub fn platforms_for_flags(context: &Context<'_>, has_config: bool) -> Vec<&'static dyn Conventions> {
    if has_config { context.choices().default_first() } else { vec![context.conventions()] }
}

/// The same once it is read, so that a misspelt region does not pass for one of a platform that it does not use.
pub fn platforms_in(context: &Context<'_>, config: &ReaperConfig) -> Vec<&'static dyn Conventions> {
    let default = context.conventions();
    let is_used = |platform: &&dyn Conventions| {
        config.accounts().iter().any(|entry| entry.platform_or(default).name() == platform.name())
    };
    let used: Vec<_> = context.choices().default_first().into_iter().filter(is_used).collect();
    if used.is_empty() { vec![default] } else { used }
}

/// One account, and the cloud through which it is reached.
pub struct Account<'a> {
    /// `None` for the credentials' own account, where the config lists none.
    pub entry: Option<&'a AccountSection>,
    pub conventions: &'static dyn Conventions,
    pub cloud: Arc<dyn Cloud>,
}

/// Reads the user's configuration of each platform that these entries are on, and of no other.
pub async fn open<'a>(
    context: &Context<'_>,
    entries: impl Iterator<Item = Option<&'a AccountSection>>,
) -> Result<Vec<Account<'a>>> {
    let (mut clouds, mut accounts) = (BTreeMap::new(), Vec::new());
    for entry in entries {
        let conventions = entry.map_or(context.conventions(), |entry| entry.platform_or(context.conventions()));
        if !clouds.contains_key(conventions.name()) {
            clouds.insert(conventions.name(), context.on(conventions).open_cloud(None).await?);
        }
        accounts.push(Account { entry, conventions, cloud: clouds[conventions.name()].clone() });
    }
    Ok(accounts)
}

impl Account<'_> {
    /// Its ID in the config, or else the one that `--account` names.
    pub fn id(&self, named: Option<&String>) -> Result<Option<String>> {
        match self.entry {
            Some(entry) => Ok(Some(entry.id.0.clone())),
            None => super::values::account(&[self.conventions], named.map(String::as_str)),
        }
    }

    /// Its platform's regions among those of the flags, or else of the config. `None` if neither names any.
    pub fn regions(&self, flagged: &[String], config: &ReaperConfig) -> Result<Option<Vec<String>>> {
        if !self.conventions.has_regions() {
            return Ok(None);
        }
        let configured = self.entry.and_then(|entry| entry.regions.as_ref()).or(config.regions.as_ref());
        let mut regions = match configured {
            _ if !flagged.is_empty() => flagged.to_vec(),
            Some(regions) => checks::values(regions),
            None => return Ok(None),
        };
        regions.retain(|region| self.conventions.check_region(region).is_ok());
        // To go on with none would mean every region.
        if regions.is_empty() {
            let words = Words::new(self.conventions);
            let whose = self.entry.map_or(String::new(), |entry| format!(" for {}", words.account(&entry.id.0)));
            return Err(Failure::bad_input(format!("no {} region is named{whose}", words.nouns.cloud))
                .remedy("Add one, or give each account its own `regions`."));
        }
        Ok(Some(regions))
    }

    pub fn access(&self, regions: &[String]) -> Access {
        Access {
            role: self.entry.and_then(|entry| Some(entry.role.as_ref()?.0.clone())),
            external_id: self.entry.and_then(|entry| entry.external_id.clone()),
            ..access_for(&*self.cloud, regions)
        }
    }
}
