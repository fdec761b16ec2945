//! VM groups and the rules that refer to them, as resources.

use tagsweep_api::{Id, Relation, Resource, Size};

use super::Source;
use crate::api::xml::ObjectRef;
use crate::facts::Specifics;
use crate::kinds;
use crate::objects::drs::ComputeCluster;

pub fn resources(source: &Source<'_>) -> Vec<Resource> {
    let mut resources = Vec::new();
    for cluster in &source.snapshot.compute_clusters {
        let compute_cluster = || cluster.object.clone();
        for group in &cluster.groups {
            let members = group.machines.iter().map(|machine| source.id(&machine.id)).collect();
            let specifics =
                Specifics::Group { compute_cluster: compute_cluster(), machines: group.machines.clone(), members };
            let id = group_id(source, cluster, &group.name);
            resources.push(source.resource(&kinds::GROUP, id, &group.name, specifics, Size::default()));
        }
        for rule in cluster.rules.iter().filter(|rule| !rule.groups.is_empty()) {
            let machines = cluster.members_of(&rule.pinned_group).to_vec();
            let (key, group) = (rule.key.clone(), rule.pinned_group.clone());
            let specifics = Specifics::Rule { compute_cluster: compute_cluster(), key, group, machines };
            let resource = source.resource(
                &kinds::RULE,
                rule_id(source, cluster, &rule.key),
                &rule.name,
                specifics,
                Size::default(),
            );
            resources
                .push(resource.link(Relation::Uses, rule.groups.iter().map(|name| group_id(source, cluster, name))));
        }
    }
    resources
}

/// The groups that a cluster's machine is in, and the rules that keep those on their hosts.
pub fn groups_of(source: &Source<'_>, machine: &ObjectRef) -> Vec<Id> {
    let mut ids = Vec::new();
    if source.snapshot.owners_of(machine).is_empty() {
        return ids;
    }
    for cluster in &source.snapshot.compute_clusters {
        for group in cluster.groups.iter().filter(|group| group.machines.contains(machine)) {
            let rules = cluster.rules.iter().filter(|rule| rule.pinned_group == group.name);
            ids.push(group_id(source, cluster, &group.name));
            ids.extend(rules.map(|rule| rule_id(source, cluster, &rule.key)));
        }
    }
    ids
}

fn group_id(source: &Source<'_>, cluster: &ComputeCluster, name: &str) -> Id {
    source.id(&format!("{}/group/{name}", cluster.object.id))
}

fn rule_id(source: &Source<'_>, cluster: &ComputeCluster, key: &str) -> Id {
    source.id(&format!("{}/rule/{key}", cluster.object.id))
}
