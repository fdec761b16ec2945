//! Makes the steps, and draws the edges from the resources' own references.

use std::collections::HashMap;
use std::sync::Arc;

use tagsweep_api::Relation::{BuiltInto, Controls, GoesWith, In, Inside, Needs, PartOf, Uses};
use tagsweep_api::{Class, Id, Resource, State};

use super::{Gate, Phase, Plan, Step, Until, Way, holds};
use crate::discover::World;
use crate::ownership::{Command, Judged, Judgement, Memory, Target, Verdict, is_leaving};

pub(super) struct Builder<'a> {
    pub world: &'a World,
    pub judgement: &'a Judgement,
    pub plan: Plan,
    index: HashMap<(Id, Phase), usize>,
}

pub fn build(world: &World, target: &Target, memory: &Memory, judgement: &Judgement) -> Plan {
    let mut builder = Builder { world, judgement, plan: Plan::default(), index: HashMap::new() };
    judgement.items.values().for_each(|judged| builder.add_steps(judged));
    judgement.doomed().for_each(|resource| builder.add_steps_for_others(resource));
    for step in 0..builder.plan.steps.len() {
        if builder.plan.steps[step].phase == Phase::Remove {
            builder.add_edges(step);
        }
    }
    builder.plan.steps.shrink_to_fit();
    builder.add_proofs();
    builder.pin_to_machines(target.command);
    builder.plan.holds = holds::find(&builder, target, memory);
    builder.plan.not_in_plan = holds::not_in_plan(&builder, target);
    builder.plan
}

impl Builder<'_> {
    pub fn step(&self, id: &Id, phase: Phase) -> Option<usize> {
        self.index.get(&(id.clone(), phase)).copied()
    }

    /// What every machine needs beside its own links: it would make a bucket again, and must know its subnets.
    pub fn needed_by_any_machine(&self) -> Vec<usize> {
        let steps = self.plan.steps.iter().enumerate();
        steps.filter(|(_, step)| matches!(step.phase, Phase::Empty | Phase::Untag)).map(|(at, _)| at).collect()
    }

    fn add(&mut self, resource: &Arc<Resource>, phase: Phase, way: Way, gate: Gate) -> usize {
        let (steps, judged) = (&mut self.plan.steps, self.judgement.items.get(&resource.id));
        *self.index.entry((resource.id.clone(), phase)).or_insert_with(|| {
            steps.push(Step {
                resource: resource.clone(),
                phase,
                way,
                gate,
                verdict: judged.map_or(Verdict::Foreign, |judged| judged.verdict),
                reason: judged.map_or("it is on its way out".into(), |judged| judged.reason.clone()),
                tags: judged.map_or(Vec::new(), |judged| judged.untag.clone()),
                next: Vec::new(),
                keeps: Vec::new(),
                claims: Vec::new(),
            });
            steps.len() - 1
        })
    }

    fn order(&mut self, first: usize, then: usize, until: Until) {
        self.plan.steps[first].next.push((then, until));
        if until != Until::Answered {
            self.plan.steps[first].keeps.push(then);
        }
    }

    fn add_steps(&mut self, judged: &Judged) {
        let resource = &judged.resource;
        if judged.stamp {
            self.add(resource, Phase::Stamp, Way::Call, Gate::Open);
        }
        if !judged.untag.is_empty() {
            self.add(resource, Phase::Untag, Way::Call, Gate::End);
        }
        if !judged.verdict.is_doomed() {
            return;
        }
        let mut holders = resource.linked(GoesWith).chain(resource.linked(BuiltInto));
        let has_holder = holders.any(|id| self.judgement.is_doomed(id));
        let way = match () {
            () if resource.state == State::Going || (has_holder && resource.kind.lingers) => Way::Wait,
            () if has_holder => Way::Along,
            () => Way::Call,
        };
        if resource.kind.remade {
            let remove = self.add(resource, Phase::Remove, way, Gate::Calm);
            let empty = self.add(resource, Phase::Empty, Way::Call, Gate::Open);
            self.order(empty, remove, Until::Done);
            self.plan.steps[remove].keeps.push(empty);
        } else {
            self.add(resource, Phase::Remove, way, Gate::Open);
        }
    }

    /// Waits for what blocks a doomed resource and is leaving anyway, and cuts loose what would go down with it.
    fn add_steps_for_others(&mut self, doomed: &Arc<Resource>) {
        let (world, judgement) = (self.world, self.judgement);
        for (relation, other) in world.referrers(&doomed.id).filter(|(_, other)| !judgement.is_doomed(&other.id)) {
            if matches!(relation, In | Uses) && is_leaving(world, other) {
                self.add(other, Phase::Remove, Way::Wait, Gate::Open);
            } else if relation == GoesWith && other.kind.separable && doomed.state != State::Going {
                let separate = self.add(other, Phase::Separate, Way::Call, Gate::Open);
                let holder = self.step(&doomed.id, Phase::Remove).expect("it is doomed");
                self.order(separate, holder, Until::Done);
                // A group would terminate the holder just as well.
                let controllers = world.referrers(&doomed.id).filter(|(relation, _)| *relation == Controls);
                for controller in controllers.filter_map(|(_, c)| self.step(&c.id, Phase::Remove)).collect::<Vec<_>>() {
                    self.order(separate, controller, Until::Done);
                }
                self.plan.steps[holder].keeps.push(separate);
            }
        }
    }

    fn add_edges(&mut self, step: usize) {
        let Step { resource, verdict, .. } = self.plan.steps[step].clone();
        let built_in = resource.linked(BuiltInto).next().is_some();
        if resource.kind.detached_first && verdict == Verdict::Contained {
            self.plan.steps[step].claims.push(resource.clone());
        }
        for link in &resource.links {
            if let (Uses | Needs, Some(untag)) = (link.relation, self.step(&link.to, Phase::Untag)) {
                self.plan.steps[step].keeps.push(untag);
            }
            let Some(other) = self.step(&link.to, Phase::Remove) else { continue };
            match link.relation {
                In if built_in => {}
                In | Uses => {
                    self.order(step, other, Until::Done);
                    // What is built into a network can only be held up by holding up the network.
                    let used = self.plan.steps[other].resource.clone();
                    if let Some(network) = used.linked(BuiltInto).find_map(|id| self.step(id, Phase::Remove)) {
                        self.order(step, network, Until::Done);
                    }
                }
                Controls => self.order(step, other, Until::Accepted),
                Needs => self.plan.steps[step].keeps.push(other),
                GoesWith | BuiltInto => {
                    self.order(other, step, Until::Done);
                    self.plan.steps[step].keeps.push(other);
                }
                Inside => self.order(step, other, Until::Answered),
                PartOf => {
                    let whole = &mut self.plan.steps[other];
                    whole.keeps.push(step);
                    let goes_first = whole
                        .resource
                        .links
                        .iter()
                        .any(|l| matches!(l.relation, Uses | Controls) && l.to == resource.id);
                    if goes_first && verdict == Verdict::Part && resource.kind.taggable {
                        whole.claims.push(resource.clone());
                    }
                }
            }
        }
    }

    fn add_proofs(&mut self) {
        for proof in &self.judgement.proofs {
            let steps = self.step(&proof.record, Phase::Remove).zip(self.step(&proof.evidence, Phase::Remove));
            let Some((record, evidence)) = steps else { continue };
            self.order(record, evidence, if proof.sole { Until::Done } else { Until::Answered });
            // A load balancer that stays keeps its name.
            if self.plan.steps[evidence].resource.class != Class::Dns {
                self.plan.steps[evidence].keeps.push(record);
            }
        }
    }

    /// Protection shows only when a termination fails, so all that a machine would keep waits for the answer.
    /// In a reap everything does, since it deletes nothing from around machines that all go on running.
    fn pin_to_machines(&mut self, command: Command) {
        let needed_by_all = self.needed_by_any_machine();
        let steps = &mut self.plan.steps;
        let machines: Vec<_> =
            (0..steps.len()).filter(|&at| steps[at].is_machine() && steps[at].way == Way::Call).collect();
        machines.iter().for_each(|&machine| steps[machine].keeps.extend(&needed_by_all));

        let mut pinned = vec![false; steps.len()];
        self.plan.spread(machines, |step| !std::mem::replace(&mut pinned[step], true));
        if command == Command::Reap {
            pinned.fill(true);
        }
        for (step, _) in self.plan.steps.iter_mut().zip(pinned).filter(|(_, pinned)| *pinned) {
            let precedes_machines = step.phase == Phase::Separate || step.resource.linked(Controls).next().is_some();
            if step.gate == Gate::Open && step.way == Way::Call && !step.is_machine() && !precedes_machines {
                step.gate = Gate::Answered;
            }
        }
    }
}

impl Step {
    pub fn is_machine(&self) -> bool {
        self.phase == Phase::Remove && self.resource.class == Class::Machine && self.verdict.is_doomed()
    }
}
