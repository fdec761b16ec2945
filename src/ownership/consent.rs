//! Which data a person has agreed to lose, by answering yes to a plan or by saving one.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;
use tagsweep_api::{Class, Id, Resource};

/// How far the cloud's clock may be behind ours before it refuses our calls.
const CLOCK_SKEW: Duration = Duration::from_secs(300);

/// It covers the plan, all that holds no data, and the volumes that the cluster has made since.
#[derive(Clone, Debug)]
pub struct Consent {
    /// The data that the plan would delete.
    pub planned: HashSet<Id>,
    /// Volumes that existed then, whoever's they were.
    pub existing: HashSet<Id>,
    pub planned_at: Timestamp,
}

impl Consent {
    pub fn covers(&self, resource: &Resource) -> bool {
        let earliest = self.planned_at.checked_sub(CLOCK_SKEW).unwrap_or(self.planned_at);
        let is_new_volume = resource.kind.separable
            && !self.existing.contains(&resource.id)
            && resource.created.is_some_and(|created| created >= earliest);
        resource.class != Class::Data || self.planned.contains(&resource.id) || is_new_volume
    }
}
