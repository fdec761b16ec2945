//! A plan while it is being made.

use std::collections::HashMap;
use std::sync::Arc;

use tagsweep_api::{Id, Resource};

use crate::model::{Gate, Listings, Method, Ownership, Phase, Plan, Reason, Step, StepId, Target, Until, Verdict};

/// The plan so far, and what it is made from. A resource has at most one step of each phase.
pub struct Draft<'a> {
    pub listings: &'a Listings,
    pub target: &'a Target,
    pub ownership: &'a Ownership,
    pub plan: Plan,
    by_resource: HashMap<(Id, Phase), StepId>,
}

impl<'a> Draft<'a> {
    pub fn new(listings: &'a Listings, target: &'a Target, ownership: &'a Ownership) -> Draft<'a> {
        Draft { listings, target, ownership, plan: Plan::default(), by_resource: HashMap::new() }
    }

    pub fn step(&self, id: &Id, phase: Phase) -> Option<StepId> {
        self.by_resource.get(&(id.clone(), phase)).copied()
    }

    /// The step that removes a resource which is to be deleted.
    pub fn removal_of(&self, resource: &Resource) -> StepId {
        self.step(&resource.id, Phase::Remove).expect("all that is to be deleted has a step")
    }

    /// Adds a step, unless the resource has one of this phase already.
    pub fn add(&mut self, resource: &Arc<Resource>, phase: Phase, method: Method, gate: Gate) -> StepId {
        let decision = self.ownership.decisions.get(&resource.id);
        *self.by_resource.entry((resource.id.clone(), phase)).or_insert_with(|| {
            self.plan.steps.push(Step {
                resource: resource.clone(),
                phase,
                method,
                gate,
                verdict: decision.map_or(Verdict::Foreign, |decision| decision.verdict),
                reason: decision.map_or(Reason::Leaving, |decision| decision.reason.clone()),
                untag: decision.map_or(Vec::new(), |decision| decision.untag.clone()),
                next: Vec::new(),
                blocks: Vec::new(),
                tag_first: Vec::new(),
            })
        })
    }

    /// Makes `then` wait for `first`. Unless any answer will do, it also stays undone if `first` does.
    pub fn order(&mut self, first: StepId, then: StepId, until: Until) {
        self.plan.steps[first].next.push((then, until));
        if until != Until::Answered {
            self.block(first, then);
        }
    }

    /// Keeps `other` from happening if `step` does not happen. It implies no order.
    pub fn block(&mut self, step: StepId, other: StepId) {
        self.plan.steps[step].blocks.push(other);
    }

    /// The steps that would harm any machine that stays, whatever its links. Those are emptying or deleting what the
    /// machine would make again untagged, and removing `shared` tags, by which it finds its subnets.
    pub fn harmful_to_any_machine(&self) -> Vec<StepId> {
        let is_harmful = |step: &Step| match step.phase {
            Phase::Empty | Phase::Untag => true,
            Phase::Remove => self.target.conventions().is_remade_by_machines(step.resource.kind),
            Phase::TagKeep | Phase::Separate => false,
        };
        self.plan.steps.with_ids().filter(|(_, step)| is_harmful(step)).map(|(id, _)| id).collect()
    }
}
