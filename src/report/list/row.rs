//! One cluster in a result. `list` and `reap` show these, and so does the question about an ambiguous name.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use tagsweep_api::conventions::Maker;

use crate::model::{Cluster, Condition, InfraId, NotADate, Region};
use crate::report::UsageFields;
use crate::words::{count, span};

/// One cluster, as JSON gives it.
#[derive(Serialize)]
pub struct Row {
    pub infra_id: InfraId,
    pub name: String,
    region: Option<Region>,
    regions: Vec<Region>,
    pub domain: Option<String>,
    pub made_by: Maker,
    pub state: Condition,
    pub created: Option<Timestamp>,
    age_seconds: Option<u64>,
    /// A date, or the tag's value where that is none.
    pub expires: Option<String>,
    pub machines: usize,
    pub resources: usize,
    shared: usize,
    #[serde(flatten)]
    pub usage: UsageFields,
    /// The end of a reprieve that holds, or the tag's value where that is no date.
    pub kept_until: Option<String>,
    pub kept_by: Option<String>,
    pub keep_reason: Option<String>,
    pub announced: Option<Timestamp>,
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
        let (kept_until, kept_by, keep_reason) = match cluster.reprieve() {
            Ok(Some(reprieve)) if reprieve.holds_at(now) => {
                (Some(format!("{:.0}", reprieve.until)), reprieve.by, reprieve.reason)
            }
            Ok(_) => (None, None, None),
            Err(NotADate(tag)) => (Some(tag.value), None, None),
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
            usage: UsageFields::of(&cluster.usage),
            kept_until,
            kept_by,
            keep_reason,
            announced: cluster.announced(),
        }
    }

    pub fn age(&self) -> String {
        self.age_seconds.map_or("-".into(), |seconds| span(Duration::from_secs(seconds)))
    }

    pub fn place(&self) -> String {
        if self.regions.is_empty() { "global".into() } else { self.regions.join(",") }
    }

    /// What decides how long it stays, a short line each.
    pub fn notes(&self) -> Vec<String> {
        // The end of a caller's full name is the part that names the person.
        let by = self.kept_by.as_ref().and_then(|by| by.rsplit(['/', ':']).next()).map(|by| format!(" by {by}"));
        let notes = [
            self.expires.as_ref().map(|at| format!("expires {at}")),
            self.announced.map(|at| format!("announced as due at {at:.0}")),
            self.kept_until.as_ref().map(|until| format!("kept until {until}{}", by.unwrap_or_default())),
            self.keep_reason.as_ref().map(|reason| format!("reason: {reason}")),
        ];
        notes.into_iter().flatten().collect()
    }

    pub fn is_only_a_trace(&self) -> bool {
        matches!(self.state, Condition::StaleTags | Condition::WeakLead)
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
}

/// Enough about a cluster to tell it from others of the same name.
pub fn one_line(cluster: &Cluster) -> String {
    let row = Row::of(cluster, Timestamp::now());
    let age = if row.created.is_some() { format!("{} old", row.age()) } else { "age unknown".into() };
    let machines = count(row.machines, cluster.conventions().nouns().machine);
    format!("{} ({}, {}, {age}, {machines})", row.infra_id, row.place(), row.state_title())
}
