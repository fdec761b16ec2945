//! What proves the kinds that have no tag: storage policies, in-tree volumes, VM groups and their rules.

use tagsweep_api::conventions::{Findings, ProofRules, Reference};
use tagsweep_api::{Relation, Resource, infra_id};

use super::keys::{self, NodeSign};
use super::{VsphereConventions, names};
use crate::facts::{Facts, Specifics};
use crate::kinds;

impl ProofRules for VsphereConventions {
    fn name_prefixes(&self, infra_id: &str) -> Vec<String> {
        vec![format!("{}{infra_id}", names::POLICY), format!("{infra_id}-")]
    }

    fn proof_by_name(&self, infra_id: &str, resource: &Resource) -> Option<&'static str> {
        let is_named_by = |cluster_of: fn(&str) -> Option<&str>| cluster_of(&resource.name) == Some(infra_id);
        if *resource.kind == kinds::POLICY && is_named_by(names::cluster_of_policy) {
            Some("it has the name of the cluster's storage policy")
        } else if *resource.kind == kinds::DISK && is_named_by(names::cluster_of_in_tree_volume) {
            Some("it is named as one of the cluster's in-tree volumes")
        } else {
            None
        }
    }

    /// People copy a policy, and add to its name. So one alone shows a cluster only if it ends with an infra ID.
    fn cluster_shown_by<'a>(&self, resource: &'a Resource) -> Option<&'a str> {
        names::cluster_of_policy(&resource.name).filter(|id| *resource.kind == kinds::POLICY && infra_id::is_unique(id))
    }

    fn is_the_evidence(&self, resource: &Resource) -> bool {
        [&kinds::TAG, &kinds::CATEGORY].contains(&resource.kind)
    }

    fn may_only_borrow(&self, machine: &Resource) -> bool {
        let mut signs = machine.tag_pairs().filter_map(|(key, value)| NodeSign::of_tag(key, value));
        signs.all(|sign| sign == NodeSign::HoldsVolume)
    }

    fn proofs_by_reference(&self, infra_id: &str, findings: &dyn Findings) -> Vec<Reference> {
        let named = findings.with_name_prefix(&format!("{infra_id}-"));
        let mut proofs = Vec::new();
        for resource in named.into_iter().filter(|resource| is_named_for_zone(infra_id, &resource.name)) {
            let why = match &Facts::of(resource).specifics {
                Specifics::Group { .. } if holds_only_its_machines(infra_id, resource, findings) => {
                    "it is named for the cluster, and holds no virtual machine but the cluster's"
                }
                Specifics::Rule { group, .. }
                    if *group == resource.name && pins_its_group(infra_id, resource, findings) =>
                {
                    "it has the name of one of the cluster's VM groups, and refers to that"
                }
                _ => continue,
            };
            proofs.push(Reference::new(resource, why, Vec::new()));
        }
        proofs
    }
}

/// Whether a zone's name follows the infra ID, and not the rest of another cluster's ID.
fn is_named_for_zone(infra_id: &str, name: &str) -> bool {
    let zone = name.strip_prefix(infra_id).and_then(|rest| rest.strip_prefix('-'));
    zone.is_some_and(|zone| !zone.is_empty() && !zone.split('-').any(infra_id::is_suffix))
}

/// Only an ID with a random ending makes the name of an empty group unmistakable.
fn holds_only_its_machines(infra_id: &str, group: &Resource, findings: &dyn Findings) -> bool {
    let Specifics::Group { members, .. } = &Facts::of(group).specifics else { return false };
    let has_its_tag = |member: &Resource| member.tag(&keys::tag_mark(infra_id).key).is_some();
    (infra_id::is_unique(infra_id) || !members.is_empty())
        && members.iter().all(|member| findings.get(member).is_some_and(has_its_tag))
}

fn pins_its_group(infra_id: &str, rule: &Resource, findings: &dyn Findings) -> bool {
    let is_its_group = |id| match findings.get(id) {
        Some(group) => holds_only_its_machines(infra_id, group, findings),
        None => infra_id::is_unique(infra_id),
    };
    rule.linked(Relation::Uses).all(|id| is_its_group(id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_of_a_cluster_that_was_named_after_this_one_is_not_this_ones() {
        assert!(is_named_for_zone("demo-569wj", "demo-569wj-us-east-1a"));
        for name in ["demo-569wj-k4r8z-zone-a", "demo-569wj-b-k4r8z-zone-a", "demo-569wj-", "old-demo-569wj-zone-a"] {
            assert!(!is_named_for_zone("demo-569wj", name), "{name}");
        }
    }
}
