//! HyperShift, whose clusters have their control plane in another cluster.

use std::collections::BTreeSet;

use tagsweep_api::conventions::{Maker, Tag};
use tagsweep_api::{Class, Detail, Resource, infra_id};

use super::{Evidence, openshift};
use crate::conventions::names::has_name;
use crate::conventions::tags::HYPERSHIFT;
use crate::ec2::endpoint_service;

pub const MAKER: Maker = Maker::tool("hypershift", "HyperShift");

/// What follows the infra ID in names that only HyperShift gives. Older releases did not tag their IAM resources.
const NAMES: &[&str] =
    &["default-sg", "worker", "node-pool", "control-plane-operator", "cloud-controller", "shared-role"];
const LOCAL_DOMAIN: &str = ".hypershift.local";
const KEEP_KEY: &str = "hypershift.openshift.io/do-not-delete";

/// Whether HyperShift made it for this cluster. A management cluster also tags some of its hosted clusters' resources.
pub(super) fn made(resource: &Resource, infra_id: Option<&str>) -> bool {
    let has_its_tag = resource.tag_pairs().any(|(key, _)| key.starts_with("hypershift.openshift.io/"));
    let is_anothers = resource.tag(HYPERSHIFT).zip(infra_id).is_some_and(|(tagged, own)| tagged != own);
    (has_its_tag && !is_anothers) || is_local_zone(resource)
}

/// HyperShift writes `true`. Any other value but `false` was surely meant to keep too.
pub(super) fn keep_tag_on(resource: &Resource) -> Option<Tag> {
    resource.tag(KEEP_KEY).filter(|value| !value.eq_ignore_ascii_case("false")).map(|value| Tag::new(KEEP_KEY, value))
}

/// A private cluster's nodes reach its control plane through an endpoint service on the management cluster's balancer.
pub(super) fn gets_marks_of_host(resource: &Resource) -> bool {
    *resource.kind == endpoint_service::TYPE.kind
}

/// Older releases did not tag their two private zones.
pub(super) fn likeness(infra_id: &str, domains: &BTreeSet<String>, resource: &Resource) -> Option<&'static str> {
    let Detail::Zone { private: true, .. } = resource.detail else { return None };
    let first_labels = domains.iter().filter_map(|domain| domain.split('.').next());
    let mut names = first_labels.chain(infra_id::stem(infra_id)).chain([infra_id]);
    let has_its_name =
        domains.contains(&resource.name) || names.any(|name| resource.name.strip_suffix(LOCAL_DOMAIN) == Some(name));
    has_its_name.then_some("it is a private zone with the cluster's name")
}

/// Whether this is the zone through which a hosted cluster's nodes reach their control plane.
pub fn is_local_zone(resource: &Resource) -> bool {
    resource.class == Class::Dns && resource.name.ends_with(LOCAL_DOMAIN)
}

/// Whether the cluster, or the account's IAM and DNS, has something that HyperShift named for it.
pub(super) fn has_its_names(evidence: &Evidence<'_>, mut global: &mut dyn Iterator<Item = &Resource>) -> bool {
    // The zone holds only the cluster's name, which a cluster with its own control plane may have had too.
    let name = infra_id::stem(evidence.infra_id).filter(|_| !openshift::has_control_plane_names(evidence));
    let local_zone = name.map(|name| format!("{name}{LOCAL_DOMAIN}"));
    let is_named_by_it = |resource: &Resource| {
        let has_its_name = resource.class != Class::Machine && has_name(evidence.infra_id, &resource.name, NAMES);
        has_its_name || local_zone.as_ref() == Some(&resource.name)
    };
    evidence.originals.iter().copied().any(is_named_by_it) || (&mut global).any(is_named_by_it)
}
