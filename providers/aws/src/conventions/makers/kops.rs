//! kops. A cluster's name is a DNS name, which is its domain too.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use tagsweep_api::conventions::Maker;
use tagsweep_api::{Resource, text};

use crate::conventions::tags::KUBERNETES;
use crate::s3::bucket::BucketUse;

pub const MAKER: Maker = Maker::tool("kops", "kops");

/// What kops writes into the masters' records until they have booted.
pub const PLACEHOLDERS: [IpAddr; 2] =
    [IpAddr::V4(Ipv4Addr::new(203, 0, 113, 123)), IpAddr::V6(Ipv6Addr::new(0xfd00, 0xdead, 0xadd, 0, 0, 0, 0, 0))];

/// A cluster whose name ends so has no DNS records.
const GOSSIP_DOMAIN: &str = ".k8s.local";
const CONTROLLER_HOST: &str = "kops-controller.internal.";
/// What a cluster's folder holds in a state store, and in the store from which its service accounts' keys are served.
const STATE_ENTRIES: [&str; 9] = [
    "addons",
    "backups",
    "cluster-completed.spec",
    "config",
    "igconfig",
    "instancegroup",
    "pki",
    "secrets",
    ".well-known",
];

pub fn is_its_key(key: &str) -> bool {
    key.starts_with("kops.k8s.io/") || key.starts_with("k8s.io/role/")
}

pub fn domain_of(name: &str) -> Option<&str> {
    (is_dns_name(name) && !name.ends_with(GOSSIP_DOMAIN)).then_some(name)
}

fn is_dns_name(name: &str) -> bool {
    text::domain(name).is_ok_and(|domain| domain == name)
}

/// Whether this is the name of a record that holds the masters' addresses. `api` does so where there is no balancer.
pub fn is_masters_record(name: &str, record_name: &str) -> bool {
    let host = domain_of(name).and_then(|domain| record_name.strip_suffix(domain));
    host.is_some_and(|host| ["api.", "api.internal.", CONTROLLER_HOST].contains(&host))
}

/// The name of the cluster that has a record of this name.
pub fn cluster_of_record(record_name: &str) -> Option<&str> {
    record_name.strip_prefix(CONTROLLER_HOST)
}

/// What a cluster's external-dns calls itself.
pub fn owner_id(name: &str) -> String {
    format!("kops-{name}")
}

/// The clusters whose keys a resource has, as far as kops could have named them.
pub fn clusters_tagged_on(resource: &Resource) -> impl Iterator<Item = &str> {
    resource.tag_pairs().filter_map(|(key, _)| key.strip_prefix(KUBERNETES)).filter(|name| is_dns_name(name))
}

/// Whether an object's key leads through a cluster's folder to something that kops keeps there.
pub fn is_state_object(key: &str) -> bool {
    let segments: Vec<_> = key.split('/').collect();
    segments.windows(2).any(|pair| is_dns_name(pair[0]) && STATE_ENTRIES.contains(&pair[1]))
}

pub(super) fn why_it_serves_others(resource: &Resource) -> Option<&'static str> {
    (resource.handle() == Some(&BucketUse::StateStore))
        .then_some("it is a kops state store, which may serve many clusters")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_store_is_known_by_any_clusters_folder_at_any_depth() {
        for (key, expected) in [
            ("stage.x.io/config", true),
            ("kops/prod.k8s.local/pki/private/ca/keyset.yaml", true),
            ("stage.x.io/2026/audit.log", false),
            ("app/config", false),
        ] {
            assert_eq!(is_state_object(key), expected, "{key}");
        }
    }

    #[test]
    fn only_the_clusters_own_three_names_hold_its_masters_addresses() {
        for (name, record_name, expected) in [
            ("stage.x.io", "api.stage.x.io", true),
            ("stage.x.io", "api.internal.stage.x.io", true),
            ("stage.x.io", "kops-controller.internal.stage.x.io", true),
            ("stage.x.io", "api.eu.stage.x.io", false),
            ("stage.x.io", "www.stage.x.io", false),
            ("stage.k8s.local", "api.stage.k8s.local", false),
            ("io", "api.io", false),
        ] {
            assert_eq!(is_masters_record(name, record_name), expected, "{record_name}");
        }
    }
}
