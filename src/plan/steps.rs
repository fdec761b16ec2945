//! Makes the steps that the verdicts call for.

use std::sync::Arc;

use tagsweep_api::Relation::{BuiltInto, Controls, GoesWith, In, Uses};
use tagsweep_api::{Resource, State};

use super::draft::Draft;
use crate::model::{Gate, Method, Phase, Until};

/// Adds the steps for each decision, and then those for the resources that are tied to a deleted one.
pub fn add(draft: &mut Draft<'_>) {
    let ownership = draft.ownership;
    for decision in ownership.decisions.values() {
        let resource = &decision.resource;
        if decision.needs_keep_tag() {
            draft.add(resource, Phase::TagKeep, Method::Call, Gate::Open);
        }
        if !decision.untag.is_empty() {
            draft.add(resource, Phase::Untag, Method::Call, Gate::End);
        }
        if decision.verdict.deletes() {
            add_removal(draft, resource);
        }
    }
    for resource in ownership.to_delete() {
        add_steps_for_others(draft, resource);
    }
    draft.plan.steps.fit_to(draft.plan.steps.len());
}

fn add_removal(draft: &mut Draft<'_>, resource: &Arc<Resource>) {
    let mut holders = resource.linked(GoesWith).chain(resource.linked(BuiltInto));
    let goes_with_holder = holders.any(|id| draft.ownership.deletes(id));
    let method = if resource.state == State::Going || (goes_with_holder && resource.kind.lingers) {
        Method::Wait
    } else if goes_with_holder {
        Method::WithHolder
    } else {
        Method::Call
    };
    if resource.kind.remade {
        // It is emptied at once, but deleted only when no machine is left to make it again.
        let remove = draft.add(resource, Phase::Remove, method, Gate::MachinesGone);
        let empty = draft.add(resource, Phase::Empty, Method::Call, Gate::Open);
        draft.order(empty, remove, Until::Done);
        draft.block(remove, empty);
    } else if draft.target.conventions().is_remade_by_machines(resource.kind) {
        draft.add(resource, Phase::Remove, method, Gate::MachinesGone);
    } else {
        draft.add(resource, Phase::Remove, method, Gate::Open);
    }
}

/// Waits for what is in the way and is leaving anyway, and cuts loose what would be deleted along with it.
fn add_steps_for_others(draft: &mut Draft<'_>, resource: &Arc<Resource>) {
    let (listings, ownership) = (draft.listings, draft.ownership);
    for (relation, other) in listings.referrers(&resource.id).filter(|(_, other)| !ownership.deletes(&other.id)) {
        if matches!(relation, In | Uses) && listings.is_leaving(other) {
            draft.add(other, Phase::Remove, Method::Wait, Gate::Open);
        } else if relation == GoesWith && other.kind.separable && resource.state != State::Going {
            add_separation(draft, other, resource);
        }
    }
}

fn add_separation(draft: &mut Draft<'_>, survivor: &Arc<Resource>, holder: &Resource) {
    let separate = draft.add(survivor, Phase::Separate, Method::Call, Gate::Open);
    let remove_holder = draft.removal_of(holder);
    draft.order(separate, remove_holder, Until::Done);
    // Deleting the group that controls the holder would end the holder just as well.
    for group in draft.listings.referrers_by(Controls, &holder.id) {
        if let Some(remove_group) = draft.step(&group.id, Phase::Remove) {
            draft.order(separate, remove_group, Until::Done);
        }
    }
    draft.block(remove_holder, separate);
}
