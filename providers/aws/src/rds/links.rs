//! The links between databases, their clusters, their subnet groups and their network interfaces.

use std::collections::HashSet;

use tagsweep_api::{Id, Link, Problem};

use super::cluster::ClusterDetails;
use super::instance::InstanceDetails;
use super::subnet_group::VpcId;
use crate::ec2::interface;
use crate::handler::prelude::*;

/// A member exists only through its DB cluster, and the cluster does not work without its members.
pub fn link_clusters(resources: &mut [Resource]) {
    for cluster in with_handle::<ClusterDetails>(resources) {
        let takes_members_along = cluster.handle::<ClusterDetails>().is_some_and(|details| details.takes_members_along);
        let is_member = |resource: &&mut Resource| {
            resource.handle::<InstanceDetails>().is_some_and(|details| details.cluster.as_ref() == Some(&cluster.name))
        };
        let mut needs = Vec::new();
        for member in resources.iter_mut().filter(is_member) {
            if takes_members_along {
                member.add_link(GoesWith, &cluster.id);
            } else {
                member.add_link(PartOf, &cluster.id);
                member.add_link(Uses, &cluster.id);
            }
            needs.push(Link { relation: Needs, to: member.id.clone() });
        }
        if let Some(cluster) = resources.iter_mut().find(|resource| resource.id == cluster.id) {
            cluster.links.extend(needs);
        }
    }
}

/// For when only one of the two listings came. What the other would show may keep a DB cluster with all its members.
pub fn obstruct_clusters(resources: &mut [Resource], failure: &Problem) {
    for resource in resources {
        let is_member = resource.handle::<InstanceDetails>().is_some_and(|details| details.cluster.is_some());
        if is_member || resource.handle::<ClusterDetails>().is_some() {
            *resource = resource.clone().obstructed(failure.clone());
        }
    }
}

/// Nothing on an interface names its database. It goes with those that have its security groups and its subnet, and
/// with several such only when all of them go.
pub fn link_interfaces(resources: &mut [Resource]) {
    let databases = with_handle::<InstanceDetails>(resources);
    for interface in resources.iter_mut().filter(|resource| interface::is_of_database(resource)) {
        let holders: Vec<_> = databases.iter().filter(|database| may_hold(database, interface)).collect();
        holders.iter().for_each(|database| interface.add_link(GoesWith, &database.id));
    }
}

fn may_hold(database: &Resource, interface: &Resource) -> bool {
    let used_by_database: HashSet<&Id> = database.linked(Uses).collect();
    let groups = database.handle::<InstanceDetails>().map_or(&[][..], |details| &details.groups);
    interface.linked(Uses).all(|id| used_by_database.contains(id))
        && groups.iter().all(|group| interface.linked(Uses).any(|id| **id == **group))
}

/// A subnet group without the cluster's tag goes only if its VPC and all its databases do.
pub fn link_subnet_groups(search: &Search, resources: &mut [Resource]) {
    let databases = [with_handle::<InstanceDetails>(resources), with_handle::<ClusterDetails>(resources)].concat();
    for group in resources.iter_mut() {
        let Some(VpcId(vpc)) = group.handle().filter(|_| !Query::All(search).wants(group)) else { continue };
        let users = databases.iter().filter(|database| database.linked(Uses).any(|id| *id == group.id));
        let mut wholes: Vec<Id> = users.map(|database| database.id.clone()).collect();
        if !wholes.is_empty() && !vpc.is_empty() {
            wholes.push(vpc.as_str().into());
            wholes.iter().for_each(|whole| group.add_link(PartOf, whole));
        }
    }
}

/// Copies of the resources that have this type of handle.
fn with_handle<H: 'static>(resources: &[Resource]) -> Vec<Resource> {
    resources.iter().filter(|resource| resource.handle::<H>().is_some()).cloned().collect()
}
