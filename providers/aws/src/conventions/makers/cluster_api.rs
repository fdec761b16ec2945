//! Cluster API. The OpenShift installer runs it too, so its key alone does not tell the two apart.

use tagsweep_api::conventions::Maker;
use tagsweep_api::{Class, Resource};

use super::Evidence;
use crate::conventions::tags::{CLUSTER_API, KUBERNETES};

pub const MAKER: Maker = Maker::tool("cluster-api", "Cluster API");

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

fn networks<'a>(evidence: &'a Evidence<'_>) -> impl Iterator<Item = &'a Resource> {
    let networks = evidence.originals.iter().copied().filter(|resource| resource.class == Class::Network);
    networks.filter(|network| has_key(CLUSTER_API, evidence, network))
}

fn has_key(prefix: &str, evidence: &Evidence<'_>, resource: &Resource) -> bool {
    resource.tag(&format!("{prefix}{}", evidence.infra_id)).is_some()
}
