//! Deletes what proves a resource after that resource, so that the run after a killed one can still tell whose it is.

use std::collections::HashSet;

use tagsweep_api::Relation::{Needs, Uses};
use tagsweep_api::{Id, Resource};

use super::draft::Draft;
use crate::model::{Gate, Listings, Phase, Until};

/// Adds the edges for what only its ties prove, and for what shows that an untagged cluster exists at all.
pub fn add(draft: &mut Draft<'_>) {
    for (proved, evidence) in &draft.ownership.evidence {
        evidence.iter().for_each(|evidence| outlast(draft, evidence, proved));
    }
    keep_cluster_visible(draft);
    delete_tags_last(draft);
}

/// What the cluster's tags exist through waits for all else, and for the listing that follows. It stays if any does.
fn delete_tags_last(draft: &mut Draft<'_>) {
    let rules = draft.target.conventions().proof_rules();
    let (evidence, others): (Vec<_>, Vec<_>) = draft.ownership.to_delete().partition(|it| rules.is_the_evidence(it));
    for last in evidence {
        let remove = draft.removal_of(last);
        draft.plan.steps[remove].gate = Gate::End;
        others.iter().for_each(|other| draft.block(draft.removal_of(other), remove));
    }
}

fn outlast(draft: &mut Draft<'_>, evidence: &Id, proved: &Id) {
    let Some((remove_evidence, remove_proved)) =
        draft.step(evidence, Phase::Remove).zip(draft.step(proved, Phase::Remove))
    else {
        return;
    };
    let resource = draft.plan.steps[remove_proved].resource.clone();
    if all_used_by(draft.listings, evidence).contains(proved) {
        // The evidence has to go first, so a tag takes its place.
        if resource.kind.taggable {
            draft.plan.steps[remove_evidence].tag_first.push(resource);
        }
    } else if draft.listings.referrers_by(Needs, proved).next().is_some() {
        // What a surviving machine needs stays, and must not keep the evidence with it.
        draft.order(remove_proved, remove_evidence, Until::Answered);
    } else {
        draft.order(remove_proved, remove_evidence, Until::Done);
    }
}

/// What a resource uses, however indirectly.
fn all_used_by(listings: &Listings, user: &Id) -> HashSet<Id> {
    let (mut found, mut stack) = (HashSet::new(), vec![user.clone()]);
    while let Some(user) = stack.pop() {
        let used = listings.get(&user).into_iter().flat_map(|user| user.linked(Uses));
        stack.extend(used.filter(|id| found.insert(Id::clone(id))).cloned());
    }
    found
}

/// Without its `metadata.json`, a cluster is found only through its tags, or through what the platform lets go last.
fn keep_cluster_visible(draft: &mut Draft<'_>) {
    let (identity, ownership) = (&draft.target.identity, draft.ownership);
    let Some(id) = identity.whole_cluster() else { return };
    let rules = identity.conventions.proof_rules();
    let shows_the_cluster =
        |resource: &Resource| identity.matching(resource).is_some() && !rules.may_serve_other_account(id, resource);
    let (last, others): (Vec<_>, Vec<_>) = ownership.to_delete().partition(|resource| rules.goes_last(id, resource));
    for last in last {
        for other in others.iter().filter(|other| !shows_the_cluster(other)) {
            draft.order(draft.removal_of(other), draft.removal_of(last), Until::Answered);
        }
    }
}
