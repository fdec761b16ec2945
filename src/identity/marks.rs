//! The tags by which clusters mark their resources, and those that tagsweep writes.

use tagsweep_api::{Resource, Search};

pub const KUBERNETES: &str = "kubernetes.io/cluster/";
pub const CLUSTER_API: &str = "sigs.k8s.io/cluster-api-provider-aws/cluster/";
pub const BALANCER_CONTROLLER: &str = "elbv2.k8s.aws/cluster";
pub const CCOCTL: &str = "openshift.io/cloud-credential-operator/";
pub const CLUSTER_UUID: &str = "openshiftClusterID";
const LEGACY: &str = "KubernetesCluster";

pub const OWNED: &str = "owned";
pub const SHARED: &str = "shared";
pub const UNMANAGED: &str = "unmanaged";

pub const KEEP: &str = "tagsweep/keep";
pub const FIRST_SEEN: &str = "tagsweep/first-seen";
pub const REAPING: &str = "tagsweep/reaping";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stake {
    Owns,
    Shares,
    /// Names the cluster without saying how.
    Mentions,
}

/// One tag's word on whose a resource is.
#[derive(Clone, Copy, Debug)]
pub struct Claim<'a> {
    pub cluster: &'a str,
    pub stake: Stake,
    pub key: &'a str,
    /// The cluster is named by the tag's value, which people set freely.
    pub in_value: bool,
}

/// The cluster that a key names.
pub fn cluster_of(key: &str) -> Option<&str> {
    key.strip_prefix(KUBERNETES)
        .or_else(|| key.strip_prefix(CLUSTER_API))
        .filter(|id| !id.is_empty() && *id != UNMANAGED)
}

/// The tags that each say "owned by this cluster".
pub fn of(id: &str) -> [(String, String); 3] {
    let owned = |prefix| (format!("{prefix}{id}"), OWNED.to_owned());
    [owned(KUBERNETES), owned(CLUSTER_API), (BALANCER_CONTROLLER.to_owned(), id.to_owned())]
}

pub fn claims(resource: &Resource) -> impl Iterator<Item = Claim<'_>> {
    resource.tag_pairs().filter_map(|(key, value)| {
        let (cluster, stake) = match (key, value) {
            (BALANCER_CONTROLLER | LEGACY, "") => return None,
            (BALANCER_CONTROLLER, _) => (value, Stake::Owns),
            (LEGACY, _) => (value, Stake::Mentions),
            (_, OWNED) => (cluster_of(key)?, Stake::Owns),
            (_, SHARED) => (cluster_of(key)?, Stake::Shares),
            _ => (cluster_of(key)?, Stake::Mentions),
        };
        Some(Claim { cluster, stake, key, in_value: matches!(key, BALANCER_CONTROLLER | LEGACY) })
    })
}

/// The names of the `ccoctl` sets that own a resource.
pub fn sets(resource: &Resource) -> impl Iterator<Item = &str> {
    let owned = resource.tag_pairs().filter(|(_, value)| *value == OWNED);
    owned.filter_map(|(key, _)| key.strip_prefix(CCOCTL)).filter(|name| !name.is_empty())
}

/// Whether nobody but tagsweep has tagged it.
pub fn is_untagged(resource: &Resource) -> bool {
    resource.tags.as_ref().is_some_and(|tags| tags.keys().all(|key| [KEEP, FIRST_SEEN, REAPING].contains(&key)))
}

pub fn any_cluster() -> Search {
    Search {
        key_prefixes: [KUBERNETES, CLUSTER_API, BALANCER_CONTROLLER, CCOCTL].map(String::from).into(),
        ..Search::default()
    }
}
