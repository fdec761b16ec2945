//! Amazon EKS and eksctl, with Karpenter and the VPC CNI, which run on other makers' clusters too.

use tagsweep_api::Resource;
use tagsweep_api::conventions::{Maker, ProvingTag, Tag};

use crate::ec2::interface;
use crate::logs;

pub const MAKER: Maker = Maker::service("eks", "EKS");

/// The keys whose value is an EKS cluster's name. Karpenter and the VPC CNI write other `eks:` tags on any host.
const NAMING_KEYS: [&str; 4] = [
    "aws:eks:cluster-name",
    "eks:cluster-name",
    "alpha.eksctl.io/cluster-name",
    "eksctl.cluster.k8s.io/v1alpha1/cluster-name",
];
const LONGEST_NAME: usize = 100;

/// Whether the tag names this cluster as EKS's or, when the cluster has no known ID, any cluster.
pub fn is_its_tag(key: &str, value: &str, infra_id: Option<&str>) -> bool {
    NAMING_KEYS.contains(&key) && infra_id.is_none_or(|id| id == value)
}

/// The EKS cluster that a resource's tags name.
pub fn cluster_of(resource: &Resource) -> Option<&str> {
    NAMING_KEYS.iter().find_map(|key| resource.tag(key)).filter(|name| allows_name(name))
}

/// Whether an EKS cluster can have this name.
pub(super) fn allows_name(name: &str) -> bool {
    name.len() <= LONGEST_NAME
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

pub fn log_group_of(name: &str) -> String {
    format!("/aws/eks/{name}/cluster")
}

/// The VPC CNI leaves interfaces behind that have only this tag, and that keep the cluster's security group in use.
pub(super) fn tag_of_cni(name: &str) -> ProvingTag {
    ProvingTag::new(&interface::TYPE.kind, Tag::new("cluster.k8s.amazonaws.com/name", name))
}

/// Karpenter's instance profiles have the region in their path, and an EKS cluster's OIDC provider in its URL.
pub(super) fn region_served_by(resource: &Resource) -> Option<&str> {
    if let Some((_, path)) = resource.id.split_once(":instance-profile/karpenter/") {
        let [region, _cluster, _node_class, _name] = path.split('/').collect::<Vec<_>>()[..] else { return None };
        return Some(region);
    }
    let (_, host) = resource.id.split_once(":oidc-provider/oidc.eks.")?;
    host.split('.').next()
}

pub(super) fn likeness(name: &str, resource: &Resource) -> Option<&'static str> {
    if *resource.kind == logs::TYPE.kind && resource.name == log_group_of(name) {
        Some("it is the log group of the cluster's EKS control plane")
    } else {
        (cluster_of(resource) == Some(name)).then_some("EKS or eksctl made it for a cluster of this name")
    }
}
