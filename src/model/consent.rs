//! Which data a person has agreed to lose, by answering yes to a plan or by saving one.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;
use tagsweep_api::{Class, Conventions, Id, Resource};

/// How far the cloud's clock may be behind ours before it refuses our calls.
const CLOCK_SKEW: Duration = Duration::from_secs(300);

/// What a yes to a plan covers: the plan itself, what is new and holds no data, and the volumes made since.
#[derive(Clone, Debug)]
pub struct Consent {
    /// The data that the plan would delete or, in a saved destroy's plan, all that it would.
    pub planned: HashSet<Id>,
    /// What was not the cluster's then, and every volume that existed. A saved destroy's plan adds its own resources.
    pub existing: HashSet<Id>,
    /// `planned` has every delete, so whatever else existed is to stay.
    pub lists_every_delete: bool,
    pub planned_at: Timestamp,
}

impl Consent {
    pub fn covers(&self, conventions: &dyn Conventions, resource: &Resource) -> bool {
        let earliest = self.planned_at.checked_sub(CLOCK_SKEW).unwrap_or(self.planned_at);
        let is_new = resource.created.map_or(!conventions.volumes_have_dates(), |created| created >= earliest);
        let is_new_volume = resource.kind.separable && is_new;
        let may_be_added = resource.class != Class::Data || is_new_volume;
        self.planned.contains(&resource.id) || (may_be_added && !self.existing.contains(&resource.id))
    }
}
