//! Holds back what a machine needs until it is known that the machine will go.

use std::collections::{HashMap, HashSet};

use tagsweep_api::Relation::Controls;

use super::draft::Draft;
use crate::model::{Command, Gate, Method, Phase, Plan, Step, StepId};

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
    plan.follow_blocks(terminations.clone(), |step| needed_by_machines.insert(step));
    let leading_to_terminations = leading_to(plan, &terminations);
    for id in plan.steps.ids().filter(|id| !leading_to_terminations.contains(id)) {
        let must_wait = draft.target.command == Command::Reap || needed_by_machines.contains(&id);
        if must_wait && can_wait(&plan.steps[id]) {
            plan.steps[id].gate = Gate::TerminationsAnswered;
        }
    }
}

/// The steps that any of these waits for, however indirectly. A gate before one of them would never open.
fn leading_to(plan: &Plan, last: &[StepId]) -> HashSet<StepId> {
    let mut awaited_by: HashMap<StepId, Vec<StepId>> = HashMap::new();
    for (id, step) in plan.steps.with_ids() {
        step.next.iter().for_each(|(waiter, _)| awaited_by.entry(*waiter).or_default().push(id));
    }
    let (mut found, mut stack) = (HashSet::new(), last.to_vec());
    while let Some(step) = stack.pop() {
        stack.extend(awaited_by.get(&step).into_iter().flatten().filter(|awaited| found.insert(**awaited)));
    }
    found
}

fn can_wait(step: &Step) -> bool {
    let precedes_terminations = step.phase == Phase::Separate || step.resource.linked(Controls).next().is_some();
    step.gate == Gate::Open && step.method == Method::Call && !step.is_termination() && !precedes_terminations
}
