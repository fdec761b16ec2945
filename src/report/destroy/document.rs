//! A destroy's result in words. This is its JSON, less the fields that serde skips.

use std::collections::HashMap;
use std::time::Duration;

use serde::Serialize;
use tagsweep_api::conventions::TagMap;
use tagsweep_api::{Class, Id};

use crate::failure::Exit;
use crate::model::{
    self, Action, BlockerCause, BlockerId, Command, DestroyResult, Emptied, Extent, IdVec, ItemStatus, JSON_VERSION,
    Mode, Outcome, Overview, Reason, Region, Verdict, Warning,
};
use crate::report::UsageFields;
use crate::report::json::seconds;
use crate::report::wording::{Words, cause_name};
use crate::words::{count, span};

/// One destroy, planned or done. `docs/json.md` says what each field means.
#[derive(Serialize)]
pub struct Report {
    version: u32,
    pub outcome: Outcome,
    pub dry_run: bool,
    pub account: String,
    pub regions: Vec<Region>,
    pub cluster: Cluster,
    pub endpoints: Vec<Endpoint>,
    pub seconds: f64,
    pub resources: Vec<Item>,
    pub blockers: IdVec<BlockerId, Blocker>,
    /// All of them, those about look-alikes too.
    pub warnings: Vec<String>,
    pub look_alikes: Vec<LookAlike>,
    /// The warnings that `look_alikes` does not stand for.
    #[serde(skip)]
    pub other_warnings: Vec<String>,
    #[serde(skip)]
    stopped_while_listing: bool,
    #[serde(skip)]
    pub words: Words,
}

/// Which cluster was meant.
#[derive(Serialize)]
pub struct Cluster {
    infra_id: Option<String>,
    name: Option<String>,
    pub domains: Vec<String>,
    identifier: Vec<TagMap>,
    /// Only in a plan.
    #[serde(flatten)]
    pub usage: Option<UsageFields>,
    #[serde(skip)]
    pub label: String,
    #[serde(skip)]
    pub extent: Extent,
    #[serde(skip)]
    pub overview: Option<Overview>,
}

/// Where `metadata.json` sends one service's calls.
#[derive(Serialize)]
pub struct Endpoint {
    pub name: String,
    pub url: String,
}

/// One resource, and what became of it.
#[derive(Serialize)]
pub struct Item {
    pub id: Id,
    pub kind: &'static str,
    name: String,
    region: Option<Region>,
    pub data: bool,
    pub verdict: Verdict,
    pub reason: String,
    pub action: Action,
    pub status: ItemStatus,
    pub after: Vec<Id>,
    pub blocker: Option<BlockerId>,
    /// Seconds since the run began.
    pub started: Option<f64>,
    pub ended: Option<f64>,
    pub critical: bool,
    pub emptied: Option<Emptied>,
    #[serde(skip)]
    pub kind_title: String,
    #[serde(skip)]
    pub service: &'static str,
    #[serde(skip)]
    pub label: String,
    /// For how long its delete can be undone, in words. Empty if it cannot.
    #[serde(skip)]
    pub restorable: String,
    /// It has the cluster's tag, a reason which goes without saying.
    #[serde(skip)]
    pub is_tagged: bool,
    /// It is a disk that the cloud deletes together with its machine.
    #[serde(skip)]
    pub goes_with_machine: bool,
    #[serde(skip)]
    pub is_machine: bool,
    /// Only a flag keeps it, so the run writes the keep tag on it.
    #[serde(skip)]
    pub gets_keep_tag: bool,
}

/// One root cause of something staying.
#[derive(Serialize)]
pub struct Blocker {
    pub id: Option<Id>,
    kind: Option<&'static str>,
    name: Option<String>,
    cause: &'static str,
    pub message: String,
    pub remedy: String,
    /// Its resource, in words.
    #[serde(skip)]
    pub subject: Option<String>,
    /// Its resource was never to be deleted, but keeps others from it.
    #[serde(skip)]
    pub is_in_the_way: bool,
    /// It is a listing that failed, so more may be left than is known.
    #[serde(skip)]
    may_hide_more: bool,
}

/// A resource that stays, and may have come from the cluster.
#[derive(Serialize)]
pub struct LookAlike {
    id: Id,
    kind: &'static str,
    name: String,
    pub reason: String,
    /// Its resource, in words.
    #[serde(skip)]
    pub subject: String,
}

/// Blockers that say the same of different resources, and all else that stays because of them.
#[derive(Default)]
pub struct BlockerGroup<'a> {
    pub blockers: Vec<&'a Blocker>,
    pub held: Vec<&'a Item>,
}

impl Report {
    pub fn of(result: &DestroyResult, endpoints: &[tagsweep_api::Endpoint]) -> Report {
        let (target, words) = (&result.target, Words::new(result.target.conventions()));
        let cluster = Cluster {
            infra_id: target.identity.infra_id().map(str::to_owned),
            name: target.name.clone(),
            domains: result.domains.clone(),
            identifier: target.identity.maps().iter().map(|map| TagMap::clone(map)).collect(),
            usage: None,
            label: words.target(target),
            extent: target.extent,
            overview: result.overview,
        };
        let endpoint =
            |given: &tagsweep_api::Endpoint| Endpoint { name: given.service.clone(), url: given.url.clone() };
        let (look_alikes, other_warnings) = LookAlike::split_from(&result.warnings, &words);
        Report {
            version: JSON_VERSION,
            outcome: result.outcome,
            dry_run: result.mode == Mode::DryRun,
            account: result.account.clone(),
            regions: target.regions.clone(),
            cluster,
            endpoints: endpoints.iter().map(endpoint).collect(),
            seconds: seconds(result.took),
            resources: result.items.iter().map(|item| Item::of(item, &words)).collect(),
            blockers: result.blockers.iter().map(|blocker| Blocker::of(blocker, target.command, &words)).collect(),
            warnings: words.warnings(&result.warnings),
            look_alikes,
            other_warnings,
            stopped_while_listing: result
                .warnings
                .iter()
                .any(|warning| matches!(warning, Warning::StoppedWhileListing)),
            words,
        }
    }

    pub fn exit(&self) -> Exit {
        match self.outcome {
            Outcome::Incomplete => Exit::Incomplete,
            Outcome::Interrupted => Exit::Interrupted,
            _ => Exit::Done,
        }
    }

    pub fn deletions(&self, status: ItemStatus) -> impl Iterator<Item = &Item> {
        self.resources.iter().filter(move |item| item.action.is_deletion() && item.status == status)
    }

    pub fn with(&self, action: Action, status: ItemStatus) -> impl Iterator<Item = &Item> {
        self.resources.iter().filter(move |item| item.action == action && item.status == status)
    }

    /// In the order of their first blockers.
    pub fn blocker_groups(&self) -> Vec<BlockerGroup<'_>> {
        let mut groups: Vec<BlockerGroup<'_>> = Vec::new();
        let mut positions = HashMap::new();
        for blocker in self.blockers.iter() {
            let position = *positions.entry(blocker.text()).or_insert_with(|| {
                groups.push(BlockerGroup::default());
                groups.len() - 1
            });
            groups[position].blockers.push(blocker);
        }
        for item in self.resources.iter().filter(|item| item.is_unfinished()) {
            let blocker = item.blocker.map(|id| &self.blockers[id]);
            if let Some(blocker) = blocker.filter(|blocker| blocker.id.as_ref() != Some(&item.id)) {
                groups[positions[&blocker.text()]].held.push(item);
            }
        }
        groups
    }

    /// The account and the regions.
    pub fn place(&self) -> String {
        let account = self.words.account(&self.account);
        if self.regions.is_empty() { account } else { format!("{account}, region {}", self.regions.join(", ")) }
    }

    /// How it ended, in one line.
    pub fn summary(&self) -> String {
        let (cluster, place, nouns) = (&self.cluster.label, self.place(), self.words.nouns);
        let deleted = count(self.deletions(ItemStatus::Done).count(), "resource");
        let left = self.resources.iter().filter(|item| item.is_unfinished() && item.action != Action::Wait).count();
        let may_be_more = self.stopped_while_listing || self.blockers.iter().any(|blocker| blocker.may_hide_more);
        let at_least = if may_be_more { "at least " } else { "" };
        let time = span(Duration::from_secs_f64(self.seconds));
        match self.outcome {
            Outcome::NothingFound => {
                let global = format!(", nor among its {} and DNS resources", nouns.global);
                let global = if self.words.conventions.has_regions() { &global } else { "" };
                format!("Found nothing of {cluster} in {place}{global}.")
            }
            Outcome::NothingToDelete => format!("Nothing to delete: all that is left of {cluster} in {place} is kept."),
            Outcome::Planned => {
                let planned = count(self.deletions(ItemStatus::Planned).count(), "resource");
                let data = self.deletions(ItemStatus::Planned).filter(|item| item.data).count();
                let left = match left {
                    _ if self.blockers.is_empty() => String::new(),
                    0 => "; more may stay".into(),
                    left => format!("; {at_least}{left} would stay"),
                };
                format!("Plan: {planned} to delete, {data} of them data{left}. Nothing has been changed.")
            }
            Outcome::Destroyed => {
                let untagged = match self.with(Action::Untag, ItemStatus::Done).count() {
                    0 => String::new(),
                    untagged => format!(", {untagged} un{}", nouns.tagged),
                };
                format!("Destroyed {cluster} in {place}: {deleted} deleted{untagged} in {time}.")
            }
            Outcome::Incomplete | Outcome::Interrupted => {
                let word = if self.outcome == Outcome::Incomplete { "Incomplete" } else { "Interrupted" };
                let left = if left == 0 { "more may be left".into() } else { format!("{at_least}{left} left") };
                format!("{word}: {deleted} of {cluster} deleted in {time}, {left}, in {place}.")
            }
        }
    }
}

impl Item {
    fn of(item: &model::Item, words: &Words) -> Item {
        let resource = &item.resource;
        Item {
            id: resource.id.clone(),
            kind: resource.kind.name,
            name: resource.name.clone(),
            region: resource.region.clone(),
            data: resource.class == Class::Data,
            verdict: item.verdict,
            reason: words.reason(&item.reason),
            action: item.action,
            status: item.status,
            after: item.after.clone(),
            blocker: item.blocker,
            started: item.started.map(seconds),
            ended: item.ended.map(seconds),
            critical: item.is_critical,
            emptied: item.emptied,
            kind_title: words.kind(resource.kind.name),
            service: resource.kind.service,
            label: words.conventions.display_name(resource),
            restorable: words.restorable(resource.kind.name).unwrap_or_default(),
            is_tagged: matches!(item.reason, Reason::Tagged(_)),
            goes_with_machine: item.action == Action::Follow && resource.kind.separable,
            is_machine: resource.class == Class::Machine,
            gets_keep_tag: item.reason.is_a_flag() && resource.kind.taggable,
        }
    }

    fn is_unfinished(&self) -> bool {
        matches!(self.status, ItemStatus::Left | ItemStatus::Going)
    }
}

impl LookAlike {
    /// The look-alikes that these warnings name, and the other warnings. What could not be read looks like nothing.
    fn split_from(warnings: &[Warning], words: &Words) -> (Vec<LookAlike>, Vec<String>) {
        let (mut look_alikes, mut others) = (Vec::new(), Vec::new());
        for warning in warnings {
            match warning {
                Warning::LookAlikes(likeness, resources) if *likeness != model::LookAlike::Unreadable => {
                    look_alikes.extend(resources.iter().map(|resource| LookAlike {
                        id: resource.id.clone(),
                        kind: resource.kind.name,
                        name: resource.name.clone(),
                        reason: words.likeness(*likeness),
                        subject: words.resource(resource),
                    }));
                }
                _ => others.push(words.warning(warning)),
            }
        }
        (look_alikes, others)
    }
}

impl Blocker {
    fn of(blocker: &model::Blocker, command: Command, words: &Words) -> Blocker {
        use BlockerCause::{KeptMachine, UntaggedNode, Uses};
        let resource = blocker.resource.as_deref();
        Blocker {
            id: blocker.id().cloned(),
            kind: resource.map(|resource| resource.kind.name),
            name: resource.map(|resource| resource.name.clone()),
            cause: cause_name(&blocker.cause),
            message: words.blocker(blocker),
            remedy: words.advice(blocker, command),
            subject: resource.map(|resource| words.resource(resource)),
            is_in_the_way: matches!(blocker.cause, Uses { .. } | KeptMachine(_) | UntaggedNode),
            may_hide_more: matches!(blocker.cause, BlockerCause::NotListed(_)),
        }
    }

    /// All of it on one line.
    pub fn sentence(&self) -> String {
        let subject = self.subject.as_ref().map(|subject| format!("{subject}: ")).unwrap_or_default();
        format!("{subject}{}. {}", self.message.trim_end_matches('.'), self.remedy)
    }

    /// What it says, whatever its resource.
    fn text(&self) -> [&str; 2] {
        [&self.message, &self.remedy]
    }
}
