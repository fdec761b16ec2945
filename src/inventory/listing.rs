//! The rows of `list`, which also show the candidates for an ambiguous name.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use tagsweep_api::Scope;

use super::{Cluster, Condition, Inventory};
use crate::discover::place;
use crate::identity::maker::Maker;
use crate::identity::marks;
use crate::report::VERSION;
use crate::terminal::{Page, Tone};
use crate::words::{count, span};

pub const EXPIRY_TAG: &str = "expirationDate";

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub infra_id: String,
    pub name: String,
    pub region: Option<Arc<str>>,
    pub regions: Vec<Arc<str>>,
    pub domain: Option<String>,
    pub made_by: Maker,
    pub state: Condition,
    pub created: Option<Timestamp>,
    pub age_seconds: Option<u64>,
    /// A date, or the tag's value where that is none.
    pub expires: Option<String>,
    pub machines: usize,
    pub resources: usize,
    pub shared: usize,
}

impl Row {
    pub fn of(cluster: &Cluster) -> Row {
        let created = cluster.birth().map(|birth| birth.at);
        let expires = match cluster.expiry(&[EXPIRY_TAG]) {
            Ok(expiry) => {
                expiry.filter(|e| e.is_the_clusters || e.at > Timestamp::now()).map(|e| format!("{:.0}", e.at))
            }
            Err(tag) => Some(tag.value.to_owned()),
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
            age_seconds: created
                .map(|created| Timestamp::now().duration_since(created).as_secs().max(0).unsigned_abs()),
            expires,
            machines: cluster.machines().count(),
            resources: cluster.own.len(),
            shared: cluster.shared.len(),
        }
    }

    pub fn age(&self) -> String {
        self.age_seconds.map_or("-".into(), |seconds| span(std::time::Duration::from_secs(seconds)))
    }

    pub fn place(&self) -> String {
        if self.regions.is_empty() { "global".into() } else { self.regions.join(",") }
    }

    pub fn state_title(&self) -> &'static str {
        if self.made_by == Maker::Ccoctl { "credentials" } else { self.state.title() }
    }

    pub fn one_line(&self) -> String {
        let age = if self.created.is_some() { format!("{} old", self.age()) } else { "age unknown".into() };
        format!(
            "{} ({}, {}, {age}, {})",
            self.infra_id,
            self.place(),
            self.state_title(),
            count(self.machines, "machine")
        )
    }
}

#[derive(Serialize)]
pub struct Listing {
    version: u32,
    account: String,
    regions: Vec<Arc<str>>,
    /// The regions, or IAM or DNS, that could not be read.
    unread: Vec<String>,
    clusters: Vec<Row>,
    warnings: Vec<String>,
}

impl Listing {
    pub fn of(inventory: &Inventory) -> Listing {
        let unread = inventory.unread.iter().filter(|(scope, _)| !matches!(scope, Scope::Presence(_)));
        Listing {
            version: VERSION,
            account: inventory.scout.provider.account().to_owned(),
            regions: inventory.regions.clone(),
            unread: unread.map(|(scope, _)| place(scope).to_owned()).collect(),
            clusters: inventory.clusters.iter().map(Row::of).collect(),
            warnings: inventory.warnings.clone(),
        }
    }

    pub fn page(&self, place: &str) -> Page {
        let mut page = Page::default();
        let cells = |row: &Row| {
            let tone =
                if matches!(row.state, Condition::StaleTags | Condition::WeakLead) { Tone::Faint } else { Tone::Plain };
            let (maker, state, expires) =
                (row.made_by.title().into(), row.state_title().into(), row.expires.clone().unwrap_or("-".into()));
            let (machines, resources) = (row.machines.to_string(), row.resources.to_string());
            (
                tone,
                [
                    row.infra_id.clone(),
                    row.name.clone(),
                    row.place(),
                    maker,
                    state,
                    row.age(),
                    expires,
                    machines,
                    resources,
                ],
            )
        };
        if !self.clusters.is_empty() {
            let head = ["INFRA ID", "NAME", "REGION", "MADE BY", "STATE", "AGE", "EXPIRES", "MACHINES", "RESOURCES"];
            page.table(head, self.clusters.iter().map(cells).collect());
        }
        page.warnings(&self.warnings).gap();
        let sets = self.clusters.iter().filter(|row| row.made_by == Maker::Ccoctl).count();
        let leads = self.clusters.iter().filter(|row| row.state == Condition::WeakLead).count();
        if sets > 0 {
            page.line(
                Tone::Faint,
                format!("To remove a ccoctl set: tagsweep destroy --tag {}NAME=owned --region REGION", marks::CCOCTL),
            );
        }
        if leads > 0 {
            page.line(
                Tone::Faint,
                "A weak lead is a VPC with a cluster's name and no cluster's tag. tagsweep never deletes one.",
            );
        }
        let unread =
            if self.unread.is_empty() { String::new() } else { format!("; could not read {}", self.unread.join(", ")) };
        page.line(
            Tone::Strong,
            format!("{} in {place}{unread}.", count(self.clusters.len() - sets - leads, "cluster")),
        );
        page
    }
}
