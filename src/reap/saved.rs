//! A report saved with `--out`, read back as the list of what may be removed.

use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tagsweep_api::Id;
use tagsweep_api::conventions::Maker;
use tagsweep_api::text::{NOT_UTF_8, is_garbled};

use super::assessment::Verdict;
use crate::failure::{Failure, Result};
use crate::input::checks::{Checked, Region, values};
use crate::input::file::{self, MEBIBYTE};
use crate::input::platform_checks::{self, Accounts, Outline, Platforms};
use crate::input::reaper_config::RuleLayer;
use crate::model::{Cluster, Consent, JSON_VERSION};
use crate::platforms::LeftOut;

const LARGEST_FILE: u64 = 64 * MEBIBYTE;
/// Counted by their commas. The largest plan that `--out` can write within the limit on size has fewer.
const MOST_VALUES: usize = 3_000_000;

/// The one field that every later version has too.
#[derive(Deserialize)]
struct Versioned {
    version: Option<u64>,
}

/// What an earlier reap found due. Only these fields of its report are read, so a later release may add others.
#[derive(Deserialize)]
pub struct SavedPlan {
    pub started: Option<Timestamp>,
    error: Option<IgnoredAny>,
    accounts: Accounts<Account>,
}

/// How one account was assessed, and with what result.
#[derive(Deserialize)]
struct Account {
    account: Option<String>,
    /// May be absent for an account that could not be read.
    rules: Option<Box<RuleLayer>>,
    named_regions: Option<Vec<Checked<Region>>>,
    /// Those that were read. They stand in for `named_regions` in a plan that has none.
    #[serde(default)]
    regions: Vec<Checked<Region>>,
    #[serde(default)]
    accepted_gaps: Vec<String>,
    clusters: Vec<Entry>,
}

/// One cluster, as it was assessed then.
#[derive(Deserialize)]
struct Entry {
    infra_id: String,
    made_by: String,
    regions: Vec<String>,
    verdict: Verdict,
    /// Without it, as in the first plans of this version, the entry covers all of the cluster's data.
    data: Option<Vec<Id>>,
}

/// A platform that a plan names and this build lacks. A full build does not read the plan for this.
fn left_out_of(plan: &[u8]) -> Option<LeftOut> {
    LeftOut::all().next()?;
    serde_json::from_str::<Outline>(&file::decode(plan).ok()?).ok()?.left_out()
}

impl SavedPlan {
    pub fn read(platforms: &Platforms, path: &Path) -> Result<SavedPlan> {
        let bytes = file::read(path, LARGEST_FILE)?;
        if let Some(left_out) = left_out_of(&bytes) {
            return Err(Failure::bad_input(format!("{}: {}", file::name(path), left_out.sentence())));
        }
        SavedPlan::parse(platforms, &bytes).map_err(|why| {
            Failure::bad_input(format!("{} is not a saved plan: {why}", file::name(path)))
                .remedy("`tagsweep reap --out FILE` writes one.")
        })
    }

    fn parse(platforms: &Platforms, bytes: &[u8]) -> std::result::Result<SavedPlan, String> {
        if bytes.iter().filter(|byte| **byte == b',').nth(MOST_VALUES).is_some() {
            return Err(format!("it has more than the limit of {MOST_VALUES} values"));
        }
        let text = file::decode(bytes)?;
        if !text.trim_start().starts_with('{') {
            return Err("it is not a JSON object, in braces".into());
        }
        let shortened = |error: serde_json::Error| format!("{:.300}", error.to_string());
        match serde_json::from_str::<Versioned>(&text).map_err(shortened)?.version {
            Some(version) if version == u64::from(JSON_VERSION) => {
                let read = || serde_json::from_str::<SavedPlan>(&text);
                let plan = platform_checks::reading(platforms, serde_json::from_str(&text).ok(), read);
                plan.map_err(shortened)?.with_implied_rules().checked(&text)
            }
            Some(version) => Err(format!("it has version {version}, and this tagsweep reads {JSON_VERSION}")),
            None => Err("it has no version".to_owned()),
        }
    }

    /// A plan need not have `stale-tags` among its rules, but only that rule gives the verdict `stale`.
    fn with_implied_rules(mut self) -> SavedPlan {
        for account in &mut self.accounts.0 {
            if let Some(rules) = &mut account.rules
                && account.clusters.iter().any(|entry| entry.verdict == Verdict::Stale)
            {
                rules.stale_tags.get_or_insert(Checked(true));
            }
        }
        self
    }

    fn checked(self, text: &str) -> std::result::Result<SavedPlan, String> {
        if let Some(garbled) = self.ids().find(|id| is_garbled(id)) {
            let line = text.lines().position(|line| line.contains(garbled)).unwrap_or_default() + 1;
            return Err(format!("\"{garbled:.80}\", at line {line}, {NOT_UTF_8}"));
        }
        // A plan that is made from one without rules would have none either, and so on for every later night.
        if self.error.is_some() && self.accounts.0.is_empty() {
            return Err("the reap that wrote it could not start, so it holds no rules".into());
        }
        Ok(self)
    }

    /// Those of its clusters, and of their data.
    fn ids(&self) -> impl Iterator<Item = &str> {
        let entries = self.accounts.0.iter().flat_map(|account| &account.clusters);
        entries.flat_map(|entry| entry.data.iter().flatten().map(|id| &**id).chain([&*entry.infra_id]))
    }

    /// With no account named, the plan's only one.
    fn account(&self, id: Option<&str>) -> Option<&Account> {
        let fits = |saved: &&Account| id.map_or(self.accounts.0.len() == 1, |id| saved.account.as_deref() == Some(id));
        self.accounts.0.iter().find(fits)
    }

    /// The rules by which an account was assessed.
    pub fn rules(&self, account: Option<&str>) -> Option<&RuleLayer> {
        self.account(account)?.rules.as_deref()
    }

    /// The regions that the run was limited to. Empty for all that are enabled.
    pub fn regions(&self, account: Option<&str>) -> Vec<String> {
        self.account(account).map_or(Vec::new(), |saved| values(saved.named_regions.as_ref().unwrap_or(&saved.regions)))
    }

    pub fn accepted_gaps(&self, account: Option<&str>) -> &[String] {
        self.account(account).map_or(&[], |saved| &saved.accepted_gaps)
    }

    /// The cluster's entry, if it had this verdict then, in all the regions that it is in now.
    fn entry(&self, account: &str, cluster: &Cluster, verdict: Verdict) -> Option<&Entry> {
        let saved = self.accounts.0.iter().filter(|saved| saved.account.as_deref() == Some(account));
        saved.flat_map(|saved| &saved.clusters).find(|entry| {
            let was_a_set = entry.made_by == Maker::CCOCTL.name();
            let had_it = entry.verdict == verdict || (verdict == Verdict::Due && entry.verdict.awaits_notice());
            had_it
                && entry.infra_id == *cluster.id
                && was_a_set == cluster.is_set()
                && cluster.regions.iter().all(|now| entry.regions.iter().any(|then| **now == **then))
        })
    }

    pub fn lists(&self, account: &str, cluster: &Cluster, verdict: Verdict) -> bool {
        self.entry(account, cluster, verdict).is_some()
    }

    /// The data that the plan agreed to lose with a cluster that was due.
    pub fn consent(&self, account: &str, cluster: &Cluster) -> Option<Consent> {
        let planned = self.entry(account, cluster, Verdict::Due)?.data.as_ref()?.iter().cloned().collect();
        Some(Consent {
            planned,
            lists_every_delete: false,
            existing: Default::default(),
            planned_at: self.started.unwrap_or(Timestamp::MAX),
        })
    }
}
