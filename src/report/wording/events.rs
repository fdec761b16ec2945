//! The lines of a run's log.

use super::{Words, outcome_title};
use crate::model::Event;

impl Words {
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
