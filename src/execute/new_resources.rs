//! Notices when something outside the cluster keeps making its resources again, so that a run does not go on for ever.

use tagsweep_api::Class;

use super::step_table::StepTable;

/// How often new resources may turn up after the cluster's own machines have ended.
const MOST_ROUNDS: u32 = 6;

/// Counts the plans that had new resources although the machines of the first plan were gone.
#[derive(Debug)]
pub struct NewResources {
    entries_of_first_plan: usize,
    rounds: u32,
}

impl NewResources {
    /// `table` holds the first plan.
    pub fn new(table: &StepTable) -> NewResources {
        NewResources { entries_of_first_plan: table.entries().len(), rounds: 0 }
    }

    /// Whether the cluster's own machines can explain new resources.
    pub fn are_expected(&self, table: &StepTable) -> bool {
        let mut first_plan = table.entries().iter().take(self.entries_of_first_plan);
        first_plan.any(|entry| entry.resource.class == Class::Machine && entry.status.is_open())
    }

    pub fn count_unexpected(&mut self) {
        self.rounds += 1;
    }

    pub fn are_too_many(&self) -> bool {
        self.rounds > MOST_ROUNDS
    }
}
