//! A report saved with `--out`, read back as the list of what may be removed.

use std::path::Path;

use serde::Deserialize;

use super::verdict::Verdict;
use crate::failure::{Failure, Result};
use crate::input::config::RulesEntry;
use crate::input::file::{self, MEBIBYTE};
use crate::inventory::Cluster;
use crate::report::VERSION;

/// Only these fields are read, so a later release may add others.
#[derive(Deserialize)]
pub struct SavedPlan {
    accounts: Vec<Account>,
}

#[derive(Deserialize)]
struct Account {
    account: Option<String>,
    /// Absent for an account that could not be read.
    rules: Option<RulesEntry>,
    clusters: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    infra_id: String,
    made_by: String,
    regions: Vec<String>,
    verdict: Verdict,
}

impl SavedPlan {
    pub fn read(path: &Path) -> Result<SavedPlan> {
        let parse = |bytes: &[u8]| {
            let text = file::decode(bytes).map_err(|why| format!("it {why}"))?;
            let document: serde_json::Value = serde_json::from_str(&text).map_err(|error| error.to_string())?;
            match document["version"].as_u64() {
                Some(version) if version == u64::from(VERSION) => {
                    serde_json::from_str(&text).map_err(|error| error.to_string())
                }
                Some(version) => Err(format!("it has version {version}, and this tagsweep reads {VERSION}")),
                None => Err("it has no version".to_owned()),
            }
        };
        parse(&file::read(path, 64 * MEBIBYTE)?).map_err(|why| {
            Failure::bad_input(format!("{} is not a saved plan: {why}", file::name(path)))
                .remedy("`tagsweep reap --out FILE` writes one.")
        })
    }

    /// The rules by which an account was judged. With no account named, those of the plan's only one.
    pub fn rules(&self, account: Option<&str>) -> Option<&RulesEntry> {
        let fits =
            |saved: &&Account| account.map_or(self.accounts.len() == 1, |id| saved.account.as_deref() == Some(id));
        self.accounts.iter().find(fits)?.rules.as_ref()
    }

    /// Whether it had this verdict then, in all the regions that it is in now.
    pub fn lists(&self, account: &str, cluster: &Cluster, verdict: Verdict) -> bool {
        let is_set = cluster.maker == crate::identity::maker::Maker::Ccoctl;
        let entries = self
            .accounts
            .iter()
            .filter(|saved| saved.account.as_deref() == Some(account))
            .flat_map(|saved| &saved.clusters);
        entries.filter(|entry| entry.verdict == verdict && entry.infra_id == cluster.id).any(|entry| {
            (entry.made_by == "ccoctl") == is_set
                && cluster.regions.iter().all(|now| entry.regions.iter().any(|then| **now == **then))
        })
    }
}
