//! Rancher. It makes only machines, and has people tag their own subnets and security groups as the cluster's.

use tagsweep_api::conventions::Maker;
use tagsweep_api::{Class, Relation, Resource};

use super::{Evidence, marked_on};
use crate::conventions::tags::CLUSTER_API;

pub const MAKER: Maker = Maker::tool("rancher", "Rancher");

/// The security group that it makes once, for all the nodes in a VPC.
const NODE_GROUP: &str = "rancher-nodes";
/// The kinds that it never makes for one cluster, and that people tag along with the subnets that its manual names.
const USERS_KINDS: &[&str] = &[
    "vpc",
    "subnet",
    "route-table",
    "network-acl",
    "security-group",
    "internet-gateway",
    "nat-gateway",
    "elastic-ip",
    "endpoint",
    "role",
    "instance-profile",
];

/// It has no tag of its own. Its clusters have its group or, with one of the user's, no IAM, zone or VPC of their own.
pub(super) fn made_it(evidence: &Evidence<'_>) -> bool {
    let has_its_group = evidence.originals.iter().any(|resource| resource.name == NODE_GROUP);
    let is_foundation =
        |resource: &&Resource| matches!(resource.class, Class::Identity | Class::Profile | Class::Dns | Class::Network);
    let has_only_machines = evidence.has_machines && !evidence.originals.iter().any(is_foundation);
    may_be_its_id(evidence.infra_id) && (has_its_group || has_only_machines)
}

/// The ID's form is enough here, since this only keeps. It must hold when the machines are gone too.
pub(super) fn why_it_serves_others(infra_id: &str, resource: &Resource) -> Option<&'static str> {
    let is_made_by_cluster = || {
        resource.name.contains(infra_id)
            || resource.name.starts_with("k8s-")
            || resource.linked(Relation::BuiltInto).next().is_some()
            || has_another_makers_tag(infra_id, resource)
    };
    let is_the_users = may_be_its_id(infra_id) && USERS_KINDS.contains(&resource.kind.name) && !is_made_by_cluster();
    is_the_users.then_some("Rancher has people tag their own resources as owned, so the tag proves nothing")
}

fn has_another_makers_tag(infra_id: &str, resource: &Resource) -> bool {
    marked_on(resource, Some(infra_id)).is_some() || resource.tag(&format!("{CLUSTER_API}{infra_id}")).is_some()
}

/// `c-` and five characters, or `c-m-` and eight.
fn may_be_its_id(infra_id: &str) -> bool {
    let has_ending = |prefix, length| {
        let ending: &str = infra_id.strip_prefix(prefix).unwrap_or_default();
        ending.len() == length && ending.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    has_ending("c-", 5) || has_ending("c-m-", 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_people_may_have_tagged_themselves_stays() {
        const ID: &str = "c-prod1";
        let of_cluster_api = format!("{CLUSTER_API}{ID}");
        for (kind, name, key, stays) in [
            ("subnet", "corp-a", "team", true),
            ("endpoint", "", "team", true),
            ("role", "nodes", "team", true),
            ("volume", "data", "team", false),
            ("security-group", "k8s-elb-a1", "team", false),
            ("subnet", "c-prod1-a", "team", false),
            ("subnet", "corp-a", &of_cluster_api, false),
            ("subnet", "corp-a", "kops.k8s.io/instance-group", false),
        ] {
            let kind = crate::kinds().into_iter().find(|known| known.name == kind).unwrap();
            let found = Resource::new(kind, "id").named(name).tagged([(key.into(), "1".into())].into_iter().collect());
            assert_eq!(why_it_serves_others(ID, &found).is_some(), stays, "{found:?}");
        }
    }
}
