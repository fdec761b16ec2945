//! Counts of the steps that are not finished, so that no decision has to go through all steps.

use std::collections::HashMap;

use tagsweep_api::Scope;

use super::status::Status;
use crate::model::{Gate, Step, Until, scope_of};

/// It is right as long as every step that is added is taken out with the status that it was added with.
#[derive(Debug, Default)]
pub struct OpenWork {
    /// Without the steps that wait for the end.
    by_scope: HashMap<Scope, usize>,
    open_terminations: usize,
    unanswered_terminations: usize,
}

impl OpenWork {
    pub fn add(&mut self, step: &Step, status: &Status) {
        self.counts_of(step, status).for_each(|count| *count += 1);
    }

    pub fn take_out(&mut self, step: &Step, status: &Status) {
        self.counts_of(step, status).for_each(|count| *count -= 1);
    }

    pub fn is_busy(&self, scope: &Scope) -> bool {
        self.by_scope.get(scope).is_some_and(|open| *open > 0)
    }

    /// Whether any of the cluster's machines is still to be ended, and so may still make things.
    pub fn has_machines(&self) -> bool {
        self.open_terminations > 0
    }

    pub fn are_terminations_answered(&self) -> bool {
        self.unanswered_terminations == 0
    }

    /// The counts that a step with this status is part of.
    fn counts_of(&mut self, step: &Step, status: &Status) -> impl Iterator<Item = &mut usize> + use<'_> {
        let in_scope = self.by_scope.entry(scope_of(&step.resource)).or_default();
        let counts = [
            (status.is_open() && step.gate != Gate::End).then_some(in_scope),
            (status.is_open() && step.is_termination()).then_some(&mut self.open_terminations),
            (!status.has_reached(Until::Answered) && step.is_termination())
                .then_some(&mut self.unanswered_terminations),
        ];
        counts.into_iter().flatten()
    }
}
