//! Holds back what a machine needs until it is known that the machine will go.

use std::collections::HashSet;

use tagsweep_api::Relation::Controls;

use super::draft::Draft;
use crate::model::{Command, Gate, Method, Phase, Step};

/// Protection shows only when a termination fails, so all that a machine would keep waits for the answer.
/// In a reap everything does, since it deletes nothing from around machines that all go on running.
pub fn wait_for_terminations(draft: &mut Draft<'_>) {
    let harmful = draft.harmful_to_any_machine();
    let plan = &mut draft.plan;
    let is_our_termination = |step: &Step| step.is_termination() && step.method == Method::Call;
    let terminations: Vec<_> = plan.steps.ids().filter(|id| is_our_termination(&plan.steps[*id])).collect();
    for termination in &terminations {
        plan.steps[*termination].blocks.extend(&harmful);
    }

    let mut needed_by_machines = HashSet::new();
    plan.follow_blocks(terminations, |step| needed_by_machines.insert(step));
    for id in plan.steps.ids() {
        let must_wait = draft.target.command == Command::Reap || needed_by_machines.contains(&id);
        if must_wait && can_wait(&plan.steps[id]) {
            plan.steps[id].gate = Gate::TerminationsAnswered;
        }
    }
}

fn can_wait(step: &Step) -> bool {
    let precedes_terminations = step.phase == Phase::Separate || step.resource.linked(Controls).next().is_some();
    step.gate == Gate::Open && step.method == Method::Call && !step.is_termination() && !precedes_terminations
}
