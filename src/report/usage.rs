//! A cluster's owner, size and cost, as the JSON of `list`, `reap` and a plan all give them.

use serde::Serialize;
use tagsweep_api::Size;

use crate::model::{OwnerSource, Usage};

/// These fields stand among those of their cluster.
#[derive(Clone, Serialize)]
pub struct UsageFields {
    pub owner: Option<String>,
    owner_source: Option<OwnerSource>,
    vcpus: u64,
    disk_gib: u64,
    gateways: u64,
    pub estimated_usd_a_day: Option<f64>,
    #[serde(skip)]
    pub size: Size,
}

impl UsageFields {
    pub fn of(usage: &Usage) -> UsageFields {
        UsageFields {
            owner: usage.owner.as_ref().map(|owner| owner.name.clone()),
            owner_source: usage.owner.as_ref().map(|owner| owner.source),
            vcpus: usage.size.vcpus,
            disk_gib: usage.size.disk_gib,
            gateways: usage.size.gateways,
            estimated_usd_a_day: usage.daily_cost.map(in_whole_cents),
            size: usage.size,
        }
    }

    /// For a table. It is empty if there is no estimate.
    pub fn cost(&self) -> String {
        self.estimated_usd_a_day.map(|dollars| format!("{dollars:.2}")).unwrap_or_default()
    }

    /// The sum of those that have an estimate. `None` if none has.
    pub fn total<'a>(all: impl Iterator<Item = &'a UsageFields>) -> Option<f64> {
        all.filter_map(|usage| usage.estimated_usd_a_day).reduce(|sum, one| sum + one).map(in_whole_cents)
    }
}

fn in_whole_cents(dollars: f64) -> f64 {
    (dollars * 100.0).round() / 100.0
}
