//! The lines of a run's log.

use tagsweep_api::Resource;

use super::{Words, outcome_title};
use crate::model::Event;

impl Words {
    pub fn deleted(&self, resource: &Resource) -> String {
        match self.restorable(resource.kind.name) {
            Some(note) => format!("deleted {}; {note}", self.resource(resource)),
            None => format!("deleted {}", self.resource(resource)),
        }
    }

    /// What to say of a kind whose delete can be undone.
    pub fn restorable(&self, kind: &str) -> Option<String> {
        self.conventions.days_to_restore(kind).map(|days| format!("it can be restored for {days} days"))
    }

    pub fn event(&self, event: Event<'_>) -> String {
        match event {
            Event::WillRetry(resource, failure) => {
                format!("{} will be tried again: {}", self.resource(resource), self.step_failure(failure))
            }
            Event::GaveUp(resource, failure) => {
                format!("{} stays: {}", self.resource(resource), self.step_failure(failure))
            }
            Event::ClusterBegun(target) => format!("destroying {}", self.target(target)),
            Event::ClusterEnded(cluster, outcome) => format!("{cluster}: {}", outcome_title(outcome)),
        }
    }
}
