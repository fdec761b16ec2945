//! Orders the steps by the resources' own references, and by what proves each DNS record.

use std::sync::Arc;

use tagsweep_api::Relation::{BuiltInto, Controls, GoesWith, In, Inside, Needs, PartOf, Uses};
use tagsweep_api::{Class, Link, Resource};

use super::draft::Draft;
use crate::model::{Evidence, Phase, Proof, StepId, Until, Verdict};

/// Sets what each step waits for, and which steps stay undone if it does.
pub fn add(draft: &mut Draft<'_>) {
    for step in draft.plan.steps.ids() {
        if draft.plan.steps[step].phase == Phase::Remove {
            add_edges_of_removal(draft, step);
        }
    }
    for proof in &draft.ownership.proofs {
        add_edge_of_proof(draft, proof);
    }
}

fn add_edges_of_removal(draft: &mut Draft<'_>, step: StepId) {
    let resource = draft.plan.steps[step].resource.clone();
    // Once it is detached, nothing shows which network it was in.
    if resource.kind.detached_first && draft.plan.steps[step].verdict == Verdict::Contained {
        draft.plan.steps[step].tag_first.push(resource.clone());
    }
    for link in &resource.links {
        if let (Uses | Needs, Some(untag)) = (link.relation, draft.step(&link.to, Phase::Untag)) {
            draft.block(step, untag);
        }
        if let Some(other) = draft.step(&link.to, Phase::Remove) {
            add_edge_of_link(draft, step, &resource, link, other);
        }
    }
}

/// `step` removes `resource`, and `other` removes what its link leads to.
fn add_edge_of_link(draft: &mut Draft<'_>, step: StepId, resource: &Arc<Resource>, link: &Link, other: StepId) {
    let linked = draft.plan.steps[other].resource.clone();
    match link.relation {
        // What is built into a network goes with it, and not before it.
        In if resource.linked(BuiltInto).next().is_some() => {}
        Uses if draft.target.conventions().is_detached_from_machines(&linked) => {
            draft.order(step, other, Until::Accepted)
        }
        In | Uses => {
            draft.order(step, other, Until::Done);
            // Its contents are needed for as long as it may turn out to stay.
            if draft.target.conventions().obstructed_by(&linked).contains(&resource.id)
                && let Some(empty) = draft.step(&linked.id, Phase::Empty)
            {
                draft.order(step, empty, Until::Done);
            }
            // What is built into a network can only be held up by holding up the network.
            if let Some(network) = linked.linked(BuiltInto).find_map(|id| draft.step(id, Phase::Remove)) {
                draft.order(step, network, Until::Done);
            }
        }
        Controls => draft.order(step, other, Until::Accepted),
        Needs => draft.block(step, other),
        GoesWith | BuiltInto => {
            draft.order(other, step, Until::Done);
            if !has_unknown_holder(resource) {
                draft.block(step, other);
            }
        }
        Inside => draft.order(step, other, Until::Answered),
        PartOf => {
            draft.block(other, step);
            // A part that outlives its whole would be left with nothing to show whose it is.
            let leads_to_part = |link: &Link| matches!(link.relation, Uses | Controls) && link.to == resource.id;
            let whole_goes_first = linked.links.iter().any(leads_to_part);
            if whole_goes_first && draft.plan.steps[step].verdict == Verdict::Part && resource.kind.taggable {
                draft.plan.steps[other].tag_first.push(resource.clone());
            }
        }
    }
}

/// Whether it goes with one of several. If it stays because one of them does, that must not keep the others.
pub fn has_unknown_holder(resource: &Resource) -> bool {
    resource.kind.lingers && resource.linked(GoesWith).count() > 1
}

fn add_edge_of_proof(draft: &mut Draft<'_>, proof: &Proof) {
    let Some(record) = draft.step(&proof.record, Phase::Remove) else { return };
    let Some(evidence) = draft.step(&proof.proved_by, Phase::Remove) else { return };
    let until = match proof.evidence {
        Evidence::Needed | Evidence::Subject => Until::Done,
        Evidence::Spare => Until::Answered,
    };
    draft.order(record, evidence, until);
    // Deleting the group that controls a machine would end the machine just as well.
    for group in draft.listings.referrers_by(Controls, &proof.proved_by) {
        if let Some(remove_group) = draft.step(&group.id, Phase::Remove) {
            draft.order(record, remove_group, until);
        }
    }
    // A load balancer or a machine that stays keeps its DNS name.
    if draft.plan.steps[evidence].resource.class != Class::Dns || proof.evidence == Evidence::Subject {
        draft.block(evidence, record);
    }
}
