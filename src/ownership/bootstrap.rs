//! Narrows a cluster to what its bootstrap node brought.

use tagsweep_api::{Class, Detail, Relation, Resource};

use super::Verdict;
use super::judge::Judge;
use crate::discover::World;
use crate::identity::Identity;

/// Whether one of the cluster's resources belongs to the bootstrap node. The last four names are Terraform's.
pub fn includes(world: &World, identity: &Identity, resource: &Resource) -> bool {
    let Some(id) = identity.infra_id() else { return false };
    let has_suffix = |name: &str, suffixes: &[&str]| name.strip_prefix(id).is_some_and(|rest| suffixes.contains(&rest));
    let is_the_node =
        |machine: &Resource| machine.class == Class::Machine && has_suffix(&machine.name, &["-bootstrap"]);
    let is_its_address = |machine: &str| world.get(machine).is_some_and(|machine| is_the_node(machine));
    is_the_node(resource)
        || resource.name == format!("openshift-bootstrap-data-{id}")
        || resource.name.strip_prefix(&format!("{id}-eip-ec2-")).is_some_and(is_its_address)
        || (resource.kind.remade && resource.tag("Name").is_some_and(|name| has_suffix(name, &["-bootstrap"])))
        || has_suffix(&resource.name, &["-bootstrap-sg", "-bootstrap-role", "-bootstrap-profile"])
}

pub fn add_rules(judge: &mut Judge<'_>) {
    let (world, identity) = (judge.world, &judge.target.identity);
    for rule in world.resources().filter(|resource| resource.detail == Detail::BootstrapAccess) {
        let mut groups = rule.linked(Relation::Inside).filter_map(|id| world.get(id));
        if groups.any(|group| identity.matching(group).is_some() && identity.shared_tags(group).is_empty()) {
            judge.admit(rule, Verdict::Part, "it admits SSH to the bootstrap node".into());
        }
    }
}
