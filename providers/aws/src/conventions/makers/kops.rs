//! kops. A cluster's name is a DNS name, which is its domain too.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use tagsweep_api::conventions::Maker;
use tagsweep_api::{Resource, text};

use crate::conventions::tags::KUBERNETES;
use crate::s3::bucket::Role;

pub const MAKER: Maker = Maker::tool("kops", "kops");

/// What kops writes into the masters' records until they have booted.
pub const PLACEHOLDERS: [IpAddr; 2] =
    [IpAddr::V4(Ipv4Addr::new(203, 0, 113, 123)), IpAddr::V6(Ipv6Addr::new(0xfd00, 0xdead, 0xadd, 0, 0, 0, 0, 0))];

/// A cluster whose name ends so has no DNS records.
const GOSSIP_DOMAIN: &str = ".k8s.local";
const CONTROLLER_HOST: &str = "kops-controller.internal.";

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

/// The objects that this bucket would hold if it were the state store of a cluster whose key it has.
pub fn state_objects(bucket: &Resource) -> Vec<String> {
    let names = bucket.tag_pairs().filter_map(|(key, _)| key.strip_prefix(KUBERNETES));
    names.filter(|name| is_dns_name(name)).map(|name| format!("{name}/config")).collect()
}

pub(super) fn why_it_serves_others(resource: &Resource) -> Option<&'static str> {
    (resource.handle() == Some(&Role::StateStore)).then_some("it is a kops state store, which may serve many clusters")
}

#[cfg(test)]
mod tests {
    use super::*;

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
