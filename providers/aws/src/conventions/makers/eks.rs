//! Amazon EKS, and eksctl.

use tagsweep_api::conventions::Maker;

pub const MAKER: Maker = Maker::service("eks", "EKS");

/// The keys whose value is an EKS cluster's name. Karpenter and the VPC CNI write other `eks:` tags on any host.
const NAMING_KEYS: [&str; 4] = [
    "aws:eks:cluster-name",
    "eks:cluster-name",
    "alpha.eksctl.io/cluster-name",
    "eksctl.cluster.k8s.io/v1alpha1/cluster-name",
];

/// Whether the tag names this cluster as EKS's or, when the cluster has no known ID, any cluster.
pub fn is_its_tag(key: &str, value: &str, infra_id: Option<&str>) -> bool {
    NAMING_KEYS.contains(&key) && infra_id.is_none_or(|id| id == value)
}
