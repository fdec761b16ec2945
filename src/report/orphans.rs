//! The result of `orphans`.

use std::sync::Arc;

use serde::Serialize;
use tagsweep_api::Resource;
use tagsweep_api::conventions::Nouns;

use super::page::{Page, Tone};
use super::wording::Words;
use crate::inventory::Inventory;
use crate::inventory::orphans::{Orphan, Orphans};
use crate::model::{Cluster, JSON_VERSION, Region, Warning};
use crate::words::{a, count, plural, some_of};

/// An account's orphans. This is the JSON, less the fields that serde skips.
#[derive(Serialize)]
pub struct OrphanList {
    version: u32,
    account: String,
    regions: Vec<Region>,
    /// Whether everything could be read.
    pub complete: bool,
    pub orphans: Vec<Entry>,
    warnings: Vec<String>,
    #[serde(skip)]
    words: Words,
}

/// One orphan.
#[derive(Serialize)]
pub struct Entry {
    #[serde(rename = "type")]
    sort: Sort,
    /// A cluster's infra ID, a set's name, or a resource's ID.
    id: String,
    name: String,
    reason: String,
    /// The command that removes it, if tagsweep has one.
    command: Option<String>,
    #[serde(skip)]
    label: String,
}

/// The sorts of orphan, in the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Sort {
    DanglingRecord,
    Remnant,
    StaleTags,
    UnusedSet,
    LookAlike,
}

impl OrphanList {
    /// `fallback_region` serves in the command for a set that is in no region.
    pub fn of(inventory: &Inventory, Orphans { found, unread }: &Orphans<'_>, fallback_region: &str) -> OrphanList {
        let words = Words::new(inventory.lister.conventions);
        let mut orphans: Vec<_> =
            found.iter().map(|orphan| Entry::of(orphan, inventory.account(), fallback_region, words)).collect();
        orphans.sort_by_key(|entry| entry.sort);
        let mut warnings = inventory.warnings();
        warnings.extend(unread.iter().map(|failure| Warning::NotListed(vec![failure.clone()])));
        OrphanList {
            version: JSON_VERSION,
            account: inventory.account().to_owned(),
            regions: inventory.regions.clone(),
            complete: inventory.is_complete() && unread.is_empty(),
            orphans,
            warnings: words.warnings(&warnings),
            words,
        }
    }

    pub fn page(&self) -> Page {
        let mut page = Page::default();
        for entries in self.orphans.chunk_by(|a, b| a.sort == b.sort) {
            page.gap().line(Tone::Strong, self.title(entries[0].sort));
            for entry in entries {
                page.line(Tone::Plain, format!("  {}", entry.label)).line(Tone::Faint, format!("    {}", entry.reason));
                if let Some(command) = &entry.command {
                    page.line(Tone::Plain, format!("    {command}"));
                }
            }
        }
        let found = if self.orphans.is_empty() { "No orphans".into() } else { count(self.orphans.len(), "orphan") };
        let unread = if self.complete { "" } else { ", as far as it could be read" };
        let summary = format!("{found} in {}{unread}.", self.words.searched(&self.account, &self.regions));
        page.warnings(&self.warnings).gap().line(Tone::Strong, summary);
        page
    }

    fn title(&self, sort: Sort) -> String {
        let Nouns { tag, machine, .. } = self.words.nouns;
        match sort {
            Sort::DanglingRecord => {
                "DNS records that somebody could take over. Check them, and delete them yourself:".into()
            }
            Sort::Remnant => format!("Clusters that have no {machine} left:"),
            Sort::StaleTags => format!("Shared {} of clusters that are gone:", plural(tag)),
            Sort::UnusedSet => "ccoctl sets that no running cluster is named like:".into(),
            Sort::LookAlike => "Look-alikes, which tagsweep never deletes:".into(),
        }
    }
}

impl Entry {
    fn of(orphan: &Orphan<'_>, account: &str, fallback_region: &str, words: Words) -> Entry {
        let Nouns { tag, container, account: account_noun, .. } = words.nouns;
        let of_cluster = |sort, cluster: &Cluster, reason, command| {
            let (id, name) = (cluster.id.to_string(), cluster.name().to_owned());
            Entry { sort, label: id.clone(), id, name, reason, command }
        };
        let of_resource = |sort, resource: &Resource, reason| {
            let (id, name) = (resource.id.to_string(), resource.name.clone());
            Entry { sort, id, name, reason, command: None, label: words.resource(resource) }
        };
        let some = |resources: &[Arc<Resource>]| {
            some_of(&Vec::from_iter(resources.iter().map(|resource| words.resource(resource))), 3)
        };
        match orphan {
            Orphan::Remnant(cluster) => {
                let command = words.destroy_command(cluster, account);
                of_cluster(Sort::Remnant, cluster, format!("it has {}", some(&cluster.own)), Some(command))
            }
            Orphan::StaleTags(cluster) => {
                let command = words.destroy_command(cluster, account);
                of_cluster(
                    Sort::StaleTags,
                    cluster,
                    format!("its {tag} is on {}", some(&cluster.shared)),
                    Some(command),
                )
            }
            Orphan::UnusedSet(set) => {
                let command = words.set_removal(&set.id, set.regions.first().map_or(fallback_region, |region| region));
                of_cluster(Sort::UnusedSet, set, format!("it has {}", some(&set.own)), command)
            }
            Orphan::WeakLead(lead) => {
                let reason = format!("{} is named after it, but has no cluster's {tag}", a(container));
                of_cluster(Sort::LookAlike, lead, reason, None)
            }
            Orphan::LookAlike(cluster, likeness, resource) => {
                of_resource(Sort::LookAlike, resource, format!("{} ({})", words.likeness(*likeness), cluster.id))
            }
            Orphan::DanglingRecord(record, target) => {
                let reason = format!("it points at {}, which was not found in this {account_noun}", target.name);
                of_resource(Sort::DanglingRecord, record, reason)
            }
        }
    }
}
