//! What is kept may keep more: a resource that only serves it, and the evidence of whose it is.

use std::sync::Arc;

use tagsweep_api::{Relation, Resource};

use super::decider::Decider;
use crate::model::{Decision, Reason, Verdict};

/// Keeps each resource that only serves its users, if all of those that are to stay are the cluster's and kept.
pub fn keep_for_users(decider: &mut Decider<'_>) {
    let (listings, conventions) = (decider.listings, decider.target.conventions());
    let serving = decider.found.to_delete().filter(|resource| conventions.only_serves_users(resource));
    for resource in serving.cloned().collect::<Vec<_>>() {
        let users = listings.referrers_by(Relation::Uses, &resource.id);
        let staying: Vec<_> = users.filter(|user| !decider.found.deletes(&user.id)).collect();
        if let [first, ..] = staying[..]
            && staying.iter().all(|user| decider.found.verdict(&user.id) == Verdict::Spared)
        {
            decider.add(&resource, Verdict::Spared, Reason::UsedByKept(first.clone()));
        }
    }
}

/// Keeps the resources through which the cluster's tags exist, if anything that is the cluster's alone is kept.
pub fn keep_evidence(decider: &mut Decider<'_>) {
    let rules = decider.target.conventions().proof_rules();
    let is_kept_for_it = |decision: &&Decision| {
        decision.verdict == Verdict::Spared
            && !matches!(decision.reason, Reason::ServesOthers(_) | Reason::UnownedMachine(_))
    };
    let is_kept_for_another =
        |decision: &&Decision| matches!(decision.reason, Reason::HoldsKept(_) | Reason::UsedByKept(_));
    let kept = || decider.found.decisions.values().filter(is_kept_for_it);
    // The reason names what somebody has asked to keep, if it can.
    let kept = kept().find(|decision| !is_kept_for_another(decision)).or_else(|| kept().next());
    let Some(kept) = kept.map(|decision| decision.resource.clone()) else { return };
    let evidence: Vec<Arc<Resource>> =
        decider.found.to_delete().filter(|it| rules.is_the_evidence(it)).cloned().collect();
    for resource in evidence {
        decider.add(&resource, Verdict::Spared, Reason::ProvesKept(kept.clone()));
    }
}
