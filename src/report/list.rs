//! The result of `list`. Its rows also show the reaper's clusters, and the candidates for an ambiguous name.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use tagsweep_api::Scope;
use tagsweep_api::conventions::{Maker, Nouns};

use super::page::{Page, Tone};
use super::wording::Words;
use crate::inventory::Inventory;
use crate::model::{Cluster, Condition, InfraId, JSON_VERSION, NotADate, Region};
use crate::words::{a, count, span};

/// One cluster, as JSON gives it.
#[derive(Serialize)]
pub struct Row {
    pub infra_id: InfraId,
    name: String,
    region: Option<Region>,
    regions: Vec<Region>,
    domain: Option<String>,
    made_by: Maker,
    state: Condition,
    created: Option<Timestamp>,
    age_seconds: Option<u64>,
    /// A date, or the tag's value where that is none.
    expires: Option<String>,
    machines: usize,
    resources: usize,
    shared: usize,
}

impl Row {
    /// The cluster as it was at the time `now`.
    pub fn of(cluster: &Cluster, now: Timestamp) -> Row {
        let created = cluster.birth().map(|birth| birth.at);
        let expires = match cluster.expiry(&[cluster.conventions().expiry_key()]) {
            Ok(Some(expiry)) if expiry.is_the_clusters || expiry.at > now => Some(format!("{:.0}", expiry.at)),
            Ok(_) => None,
            Err(NotADate(tag)) => Some(tag.value),
        };
        Row {
            infra_id: cluster.id.clone(),
            name: cluster.name().to_owned(),
            region: cluster.regions.first().cloned(),
            regions: cluster.regions.clone(),
            domain: cluster.domain.clone(),
            made_by: cluster.maker,
            state: cluster.condition,
            created,
            age_seconds: created.map(|created| now.duration_since(created).as_secs().max(0).unsigned_abs()),
            expires,
            machines: cluster.machines().count(),
            resources: cluster.own.len(),
            shared: cluster.shared.len(),
        }
    }

    pub fn age(&self) -> String {
        self.age_seconds.map_or("-".into(), |seconds| span(Duration::from_secs(seconds)))
    }

    pub fn place(&self) -> String {
        if self.regions.is_empty() { "global".into() } else { self.regions.join(",") }
    }

    pub fn state_title(&self) -> &'static str {
        match self.state {
            _ if self.made_by == Maker::CCOCTL => "credentials",
            Condition::Running => "running",
            Condition::Stopped => "stopped",
            Condition::FailedInstall => "failed install",
            Condition::Remnant => "remnant",
            Condition::StaleTags => "stale tags only",
            Condition::WeakLead => "weak lead",
        }
    }

    fn cells(&self) -> (Tone, [String; 9]) {
        let is_only_a_trace = matches!(self.state, Condition::StaleTags | Condition::WeakLead);
        let cells = [
            self.infra_id.to_string(),
            self.name.clone(),
            self.place(),
            self.made_by.title().into(),
            self.state_title().into(),
            self.age(),
            self.expires.clone().unwrap_or("-".into()),
            self.machines.to_string(),
            self.resources.to_string(),
        ];
        (if is_only_a_trace { Tone::Faint } else { Tone::Plain }, cells)
    }
}

/// Enough about a cluster to tell it from others of the same name.
pub fn one_line(cluster: &Cluster) -> String {
    let row = Row::of(cluster, Timestamp::now());
    let age = if row.created.is_some() { format!("{} old", row.age()) } else { "age unknown".into() };
    format!("{} ({}, {}, {age}, {})", row.infra_id, row.place(), row.state_title(), count(row.machines, "machine"))
}

/// An account's clusters, as JSON gives them.
#[derive(Serialize)]
pub struct ClusterList {
    version: u32,
    account: String,
    regions: Vec<Region>,
    /// The scopes that could not be read.
    unread: Vec<String>,
    clusters: Vec<Row>,
    warnings: Vec<String>,
    #[serde(skip)]
    words: Words,
}

impl ClusterList {
    pub fn of(inventory: &Inventory) -> ClusterList {
        let (words, now) = (Words::new(inventory.lister.conventions), Timestamp::now());
        let unread = inventory.unread.iter().filter(|failure| !matches!(failure.scope, Scope::Presence(_)));
        ClusterList {
            version: JSON_VERSION,
            account: inventory.account().to_owned(),
            regions: inventory.regions.clone(),
            unread: unread.map(|failure| words.scope_name(&failure.scope).to_owned()).collect(),
            clusters: inventory.clusters.iter().map(|cluster| Row::of(cluster, now)).collect(),
            warnings: words.warnings(&inventory.warnings()),
            words,
        }
    }

    pub fn page(&self) -> Page {
        let mut page = Page::default();
        if !self.clusters.is_empty() {
            let head = ["INFRA ID", "NAME", "REGION", "MADE BY", "STATE", "AGE", "EXPIRES", "MACHINES", "RESOURCES"];
            page.table(head, self.clusters.iter().map(Row::cells).collect());
        }
        page.warnings(&self.warnings).gap();

        let sets = self.clusters.iter().filter(|row| row.made_by == Maker::CCOCTL).count();
        if let Some(removal) = self.words.set_removal("NAME", "REGION").filter(|_| sets > 0) {
            page.line(Tone::Faint, format!("To remove a ccoctl set: {removal}"));
        }
        let leads = self.clusters.iter().filter(|row| row.state == Condition::WeakLead).count();
        if leads > 0 {
            let Nouns { container, tag, .. } = self.words.nouns;
            let lead = format!("{} with a cluster's name and no cluster's {tag}", a(container));
            page.line(Tone::Faint, format!("A weak lead is {lead}. tagsweep never deletes one."));
        }
        let clusters = count(self.clusters.len() - sets - leads, "cluster");
        let place = self.words.searched(&self.account, &self.regions);
        let unread =
            if self.unread.is_empty() { String::new() } else { format!("; could not read {}", self.unread.join(", ")) };
        page.line(Tone::Strong, format!("{clusters} in {place}{unread}."));
        page
    }
}
