//! Tells who made a cluster, from its tags and from whole names that hold its ID. The ID's shape proves nothing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tagsweep_api::{Class, Resource, State};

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

/// What follows the infra ID in names that only the installer gives, because they serve a control plane.
const CONTROL_PLANE_NAMES: &str =
    "master master-role master-profile master-sg bootstrap bootstrap-role bootstrap-sg int ext aint aext sint";
/// The same for names that only HyperShift gives. Older releases did not tag their IAM resources.
const HYPERSHIFT_NAMES: &str = "default-sg worker node-pool control-plane-operator cloud-controller shared-role";

impl Maker {
    /// `own` is what the cluster has tagged, and `global` all of the account's IAM and DNS resources.
    pub fn of<'a>(id: &str, own: &'a [Arc<Resource>], global: impl Iterator<Item = &'a Arc<Resource>>) -> Maker {
        // A copy's tags and name are those of its source, which may be long gone.
        let originals = || own.iter().filter(|resource| resource.custodian.is_none());
        if let Some(maker) = originals().filter_map(|resource| Maker::marked_on(resource, Some(id))).min() {
            return maker;
        }
        let has_key = |prefix: &str, resource: &Resource| resource.tag(&format!("{prefix}{id}")).is_some();
        let networks = || originals().filter(|r| r.class == Class::Network && has_key(marks::CLUSTER_API, r));
        let has_shape = infra_id::stem(id).is_some();
        let has_control_plane = has_shape && originals().any(|resource| serves_control_plane(id, resource));
        let local_zone = infra_id::stem(id).map(|name| format!("{name}.hypershift.local"));
        let is_hosted = originals().chain(global).any(|resource| {
            let has_its_name = resource.class != Class::Machine && has_name(id, &resource.name, HYPERSHIFT_NAMES);
            // The zone has only the cluster's name, which others may have had too.
            has_its_name || (!has_control_plane && local_zone.as_ref() == Some(&resource.name))
        });
        let is_running = own.iter().any(|resource| resource.class == Class::Machine && resource.state != State::Going);
        // The installer adds Kubernetes' own key to the network that Cluster API makes for it.
        let has_installers_remains = networks().next().is_some() || originals().any(|r| serves_workers(id, r));
        if is_hosted {
            Maker::Hypershift
        } else if networks().any(|network| !has_key(marks::KUBERNETES, network)) {
            Maker::ClusterApi
        } else if has_control_plane || (has_shape && !is_running && has_installers_remains) {
            Maker::Openshift
        } else if originals().any(|resource| has_key(marks::CLUSTER_API, resource)) {
            Maker::ClusterApi
        } else {
            Maker::Unknown
        }
    }

    /// The maker whose own tag is on one of the cluster's resources.
    pub fn marked_on(resource: &Resource, id: Option<&str>) -> Option<Maker> {
        // Karpenter and the VPC CNI write other `eks:` tags on any host.
        const EKS: [&str; 4] = [
            "aws:eks:cluster-name",
            "eks:cluster-name",
            "alpha.eksctl.io/cluster-name",
            "eksctl.cluster.k8s.io/v1alpha1/cluster-name",
        ];
        let by_tag = resource.tag_pairs().filter_map(|(key, value)| match (key, value) {
            ("red-hat-clustertype", "osd") => Some(Maker::Osd),
            ("red-hat-clustertype" | "rosa_cluster_id", _) | ("red-hat-managed", "true") => Some(Maker::Rosa),
            _ if key.starts_with("api.openshift.com/") => Some(Maker::Rosa),
            _ if EKS.contains(&key) && id.is_none_or(|id| id == value) => Some(Maker::Eks),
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

/// What follows `ID-` in a name.
fn after_id<'a>(id: &str, name: &'a str) -> Option<&'a str> {
    name.strip_prefix(id)?.strip_prefix('-')
}

fn has_name(id: &str, name: &str, endings: &str) -> bool {
    after_id(id, name).is_some_and(|ending| endings.split(' ').any(|known| known == ending))
}

/// Whether it is named as the installer names a master, or as its machine API names a worker.
pub fn is_named_as_a_node(id: &str, resource: &Resource) -> bool {
    let is_numbered_master = |ending: &str| ending.strip_prefix("master-").is_some_and(|n| n.parse::<u8>().is_ok());
    let is_zonal_worker = |ending: &str| {
        let zone = ending.strip_prefix("worker-").zip(resource.region.as_deref());
        zone.is_some_and(|(zone, region)| zone.starts_with(region))
    };
    after_id(id, &resource.name).is_some_and(|ending| is_numbered_master(ending) || is_zonal_worker(ending))
}

/// Whether it has a name that the installer or its operators give, and no other maker does.
fn serves_control_plane(id: &str, resource: &Resource) -> bool {
    let operator = after_id(infra_id::name_prefix(id), &resource.name).or(after_id(id, &resource.name));
    is_named_as_a_node(id, resource)
        || [&resource.name, resource.tag("Name").unwrap_or_default()]
            .iter()
            .any(|n| has_name(id, n, CONTROL_PLANE_NAMES))
        || resource.name.strip_prefix("openshift-bootstrap-data-") == Some(id)
        || operator.is_some_and(|name| name.starts_with("openshift-machine-api-"))
}

/// Whether it has a name that the installer or its operators give. A hosted cluster has some of these too.
fn serves_workers(id: &str, resource: &Resource) -> bool {
    let is_an_operators = resource.class == Class::Identity
        && after_id(infra_id::name_prefix(id), &resource.name)
            .or(after_id(id, &resource.name))
            .is_some_and(|name| name.starts_with("openshift-") || name.starts_with("aws-ebs-csi-driver-operator"));
    is_an_operators
        || has_name(id, &resource.name, "worker-role worker-profile")
        || after_id(id, &resource.name).is_some_and(|ending| ending.starts_with("image-registry"))
}
