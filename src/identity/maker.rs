//! Tells from a cluster's tags who made it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tagsweep_api::{Class, Resource};

use super::{infra_id, marks};

/// The earlier ones win: a managed cluster also has the marks of the installer that the service runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Maker {
    Osd,
    Rosa,
    Eks,
    Hypershift,
    Kops,
    ClusterApi,
    Openshift,
    Ccoctl,
    /// Any other Kubernetes cluster.
    Unknown,
}

impl Maker {
    pub fn of(id: &str, own: &[Arc<Resource>]) -> Maker {
        let has_key = |prefix: &str, resource: &Resource| resource.tag(&format!("{prefix}{id}")).is_some();
        // The installer adds Kubernetes' own key to the network that Cluster API makes for it.
        let plain_capa = |r: &Arc<Resource>| {
            r.class == Class::Network && !has_key(marks::KUBERNETES, r) && has_key(marks::CLUSTER_API, r)
        };
        match own.iter().filter_map(|resource| Maker::marked_on(resource)).min() {
            Some(maker) => maker,
            None if own.iter().any(plain_capa) => Maker::ClusterApi,
            None if infra_id::stem(id).is_some() => Maker::Openshift,
            None if own.iter().any(|resource| has_key(marks::CLUSTER_API, resource)) => Maker::ClusterApi,
            None => Maker::Unknown,
        }
    }

    pub fn marked_on(resource: &Resource) -> Option<Maker> {
        let by_tag = resource.tag_pairs().filter_map(|(key, value)| match (key, value) {
            ("red-hat-clustertype", "osd") => Some(Maker::Osd),
            ("red-hat-clustertype" | "rosa_cluster_id", _) | ("red-hat-managed", "true") => Some(Maker::Rosa),
            _ if key.starts_with("api.openshift.com/") => Some(Maker::Rosa),
            _ if key.starts_with("eks:") || key.starts_with("aws:eks:") || key.contains("eksctl.") => Some(Maker::Eks),
            _ if key.starts_with("hypershift.openshift.io/") => Some(Maker::Hypershift),
            _ if key.starts_with("kops.k8s.io/") || key.starts_with("k8s.io/role/") => Some(Maker::Kops),
            _ => None,
        });
        let by_zone = resource.class == Class::Dns && resource.name.ends_with(".hypershift.local");
        by_tag.chain(by_zone.then_some(Maker::Hypershift)).min()
    }

    /// A service runs it, and would be left with a cluster that it believes in.
    pub fn is_managed(self) -> bool {
        matches!(self, Maker::Osd | Maker::Rosa | Maker::Eks)
    }

    pub fn title(self) -> &'static str {
        match self {
            Maker::Osd => "OSD",
            Maker::Rosa => "ROSA",
            Maker::Eks => "EKS",
            Maker::Hypershift => "HyperShift",
            Maker::Kops => "kops",
            Maker::ClusterApi => "Cluster API",
            Maker::Openshift => "OpenShift",
            Maker::Ccoctl => "ccoctl",
            Maker::Unknown => "unknown",
        }
    }
}
