//! HyperShift, whose clusters have their control plane in another cluster.

use tagsweep_api::conventions::Maker;
use tagsweep_api::{Class, Resource, infra_id};

use super::{Evidence, openshift};
use crate::conventions::names::has_name;

pub const MAKER: Maker = Maker::tool("hypershift", "HyperShift");

/// What follows the infra ID in names that only HyperShift gives. Older releases did not tag their IAM resources.
const NAMES: &[&str] =
    &["default-sg", "worker", "node-pool", "control-plane-operator", "cloud-controller", "shared-role"];
const LOCAL_DOMAIN: &str = ".hypershift.local";

pub fn is_its_key(key: &str) -> bool {
    key.starts_with("hypershift.openshift.io/")
}

/// Whether this is the zone through which a hosted cluster's nodes reach their control plane.
pub fn is_local_zone(resource: &Resource) -> bool {
    resource.class == Class::Dns && resource.name.ends_with(LOCAL_DOMAIN)
}

/// Whether the cluster, or the account's IAM and DNS, has something that HyperShift named for it.
pub(super) fn has_its_names(evidence: &Evidence<'_>, mut global: &mut dyn Iterator<Item = &Resource>) -> bool {
    // The zone holds only the cluster's name, which a cluster with its own control plane may have had too.
    let name = infra_id::stem(evidence.infra_id).filter(|_| !openshift::has_control_plane(evidence));
    let local_zone = name.map(|name| format!("{name}{LOCAL_DOMAIN}"));
    let is_named_by_it = |resource: &Resource| {
        let has_its_name = resource.class != Class::Machine && has_name(evidence.infra_id, &resource.name, NAMES);
        has_its_name || local_zone.as_ref() == Some(&resource.name)
    };
    evidence.originals.iter().copied().any(is_named_by_it) || (&mut global).any(is_named_by_it)
}
