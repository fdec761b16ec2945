//! Cluster API. The OpenShift installer runs it too, so its key alone does not tell the two apart.

use tagsweep_api::conventions::Maker;
use tagsweep_api::{Class, Resource};

use super::{Evidence, name_in_queues};
use crate::conventions::tags::{CLUSTER_API, KUBERNETES};
use crate::{eventbridge, sqs};

pub const MAKER: Maker = Maker::tool("cluster-api", "Cluster API");

/// What the name of a parameter with a node's user data holds. It names no cluster.
pub const USER_DATA_PATH: &str = "/cluster.x-k8s.io/";

pub(super) fn made_anything(evidence: &Evidence<'_>) -> bool {
    evidence.originals.iter().any(|resource| has_key(CLUSTER_API, evidence, resource))
}

pub(super) fn made_a_network(evidence: &Evidence<'_>) -> bool {
    networks(evidence).next().is_some()
}

/// The installer adds Kubernetes' own key to the network that Cluster API makes for it.
pub(super) fn made_the_network_alone(evidence: &Evidence<'_>) -> bool {
    networks(evidence).any(|network| !has_key(KUBERNETES, evidence, network))
}

/// One CloudFormation stack makes these roles, profiles and policies for all of an account's clusters.
pub(super) fn why_it_serves_others(resource: &Resource) -> Option<&'static str> {
    let is_shared = matches!(resource.class, Class::Identity | Class::Profile)
        && resource.name.ends_with(".cluster-api-provider-aws.sigs.k8s.io");
    is_shared.then_some("Cluster API uses it for all of the account's clusters")
}

/// The optional feature that follows instances' states tags neither its queue nor its rule.
pub(super) fn likeness(name: &str, resource: &Resource) -> Option<&'static str> {
    let is_its_queue = *resource.kind == sqs::TYPE.kind && resource.name == format!("{}-queue", name_in_queues(name));
    let is_its_rule = *resource.kind == eventbridge::TYPE.kind && resource.name == format!("{name}-ec2-rule");
    (is_its_queue || is_its_rule).then_some("it has the name that Cluster API gives it for this cluster")
}

fn networks<'a>(evidence: &'a Evidence<'_>) -> impl Iterator<Item = &'a Resource> {
    let networks = evidence.originals.iter().copied().filter(|resource| resource.class == Class::Network);
    networks.filter(|network| has_key(CLUSTER_API, evidence, network))
}

fn has_key(prefix: &str, evidence: &Evidence<'_>, resource: &Resource) -> bool {
    resource.tag(&format!("{prefix}{}", evidence.infra_id)).is_some()
}
