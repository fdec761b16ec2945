//! What a test asks for when it wants a cluster, and the handle that it gets back.

use std::time::Duration;

use serde_json::{Value, json};

use super::KopsDns;
use crate::aws::world::Owner;
use crate::aws::{ACCOUNT, REGION};

pub(crate) const CLUSTER_PREFIX: &str = "kubernetes.io/cluster/";
pub(crate) const CAPA_PREFIX: &str = "sigs.k8s.io/cluster-api-provider-aws/cluster/";

/// How far the install got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Only the installer and HyperShift stop here.
    IamOnly,
    /// The bootstrap node, its bucket and its SSH rule are still there, and no operator has run. With kops, the records
    /// still hold placeholders.
    Failed,
    Installed,
    /// What only its maker can remove is gone: EKS's control plane and node group, or UPI's and Gardener's machines.
    Abandoned,
}

/// Who built the cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MadeBy {
    OpenShift,
    Rosa,
    Eks,
    Kops,
    Capa,
    HyperShift,
    /// HyperShift before it had tags of its own, when it left its IAM entities and zones untagged.
    OldHyperShift,
    /// OpenShift on machines that the user's stacks made, which are tagged `shared`.
    Upi,
    Rancher,
    Gardener,
}

/// A VPC that a cluster can be installed into.
#[derive(Clone, Debug, Default)]
pub struct Network {
    pub vpc: String,
    pub private_subnets: Vec<String>,
    pub public_subnets: Vec<String>,
}

/// The cluster that a test wants built. Other makers than the installer ignore the fields that do not apply to them.
#[derive(Clone, Debug)]
pub struct ClusterSpec {
    pub name: String,
    pub infra_id: String,
    pub account: String,
    pub region: String,
    /// The public zone at or above it is made if the account has none.
    pub base_domain: String,
    pub age: Duration,
    pub user_tags: Vec<(String, String)>,
    pub zones: usize,
    pub workers: usize,
    /// Persistent volumes, spread over the workers. They outlive their instances.
    pub volumes: usize,
    /// Objects in the registry's bucket.
    pub objects: usize,
    pub stage: Stage,
    pub made_by: MadeBy,
    /// Adds every other kind that a cluster can acquire. Needs [`Stage::Installed`].
    pub day_two: bool,
    pub terraform: bool,
    pub stopped: bool,
    /// The profiles and the private zone never got their tags.
    pub died_before_tagging: bool,
    /// While a master exists, deleted workers, volumes, classic load balancers and buckets are made again.
    pub controllers: bool,
    /// Karpenter has added nodes. Only for kops and EKS.
    pub karpenter: bool,
    pub kops_dns: KopsDns,
    /// A network to share, in the same account and region.
    pub network: Option<Network>,
    /// The id of a private zone to share. One in another account gives the metadata a `hostedZoneRole`.
    pub shared_zone: Option<String>,
    /// The ARN of a role for the masters to share.
    pub shared_role: Option<String>,
    /// The ARN of an instance profile for the workers to share.
    pub shared_profile: Option<String>,
}

impl ClusterSpec {
    /// A default cluster, whose name is the infra ID without its last part.
    pub fn new(infra_id: &str) -> Self {
        Self {
            name: infra_id.rsplit_once('-').map_or(infra_id, |(name, _)| name).into(),
            infra_id: infra_id.into(),
            account: ACCOUNT.into(),
            region: REGION.into(),
            base_domain: "example.com".into(),
            age: Duration::from_secs(2 * 3600),
            user_tags: Vec::new(),
            zones: 3,
            workers: 3,
            volumes: 2,
            objects: 20,
            stage: Stage::Installed,
            made_by: MadeBy::OpenShift,
            day_two: false,
            terraform: false,
            stopped: false,
            died_before_tagging: false,
            controllers: false,
            karpenter: false,
            kops_dns: KopsDns::default(),
            network: None,
            shared_zone: None,
            shared_role: None,
            shared_profile: None,
        }
    }

    /// A cluster of any maker's, with the name and domain that this maker derives from what is in the cluster's key.
    pub fn by(made_by: MadeBy, infra_id: &str) -> Self {
        let spec = Self { made_by, ..Self::new(infra_id) };
        match (made_by, infra_id.split_once('.')) {
            (MadeBy::Kops, Some((name, parent))) => Self { name: name.into(), base_domain: parent.into(), ..spec },
            (MadeBy::Kops | MadeBy::Capa | MadeBy::Eks | MadeBy::Rancher | MadeBy::Gardener, _) => {
                Self { name: infra_id.into(), ..spec }
            }
            _ => spec,
        }
    }

    pub fn hours_old(self, hours: u64) -> Self {
        Self { age: Duration::from_secs(hours * 3600), ..self }
    }

    pub fn tagged(mut self, key: &str, value: &str) -> Self {
        self.user_tags.push((key.into(), value.into()));
        self
    }

    pub fn domain(&self) -> String {
        format!("{}.{}", self.name, self.base_domain)
    }
}

impl Default for ClusterSpec {
    fn default() -> Self {
        Self::new("demo-test-569wj")
    }
}

/// A cluster that has been built. The id of something that it does not have is empty.
#[derive(Clone, Debug, Default)]
pub struct Cluster {
    pub name: String,
    pub infra_id: String,
    pub account: String,
    pub region: String,
    pub domain: String,
    pub network: Network,
    pub masters: Vec<String>,
    pub workers: Vec<String>,
    pub volumes: Vec<String>,
    pub node_group: String,
    pub api_load_balancer: String,
    pub router: String,
    pub bucket: String,
    pub private_zone: String,
    pub public_zone: String,
    pub hosted_zone_role: Option<String>,
    /// The bucket in which kops keeps its spec.
    pub state_store: String,
    /// The EKS cluster.
    pub control_plane: String,
    /// What its maker made for it with no tag that proves so. They are nobody's, and must stay.
    pub look_alikes: Vec<String>,
    pub(crate) owner: Owner,
    pub(crate) terraform: bool,
}

impl Cluster {
    /// The key `kubernetes.io/cluster/<infra ID>`.
    pub fn tag_key(&self) -> String {
        format!("{CLUSTER_PREFIX}{}", self.infra_id)
    }

    /// The `metadata.json` that the installer wrote.
    pub fn metadata(&self) -> String {
        let uuid = format!("3f1c9d52-7b0e-4a86-9c41-{:012x}", self.owner);
        let mut identifier = vec![json!({ self.tag_key(): "owned" }), json!({ "openshiftClusterID": uuid })];
        if !self.terraform {
            identifier.push(json!({ format!("{CAPA_PREFIX}{}", self.infra_id): "owned" }));
        }
        let mut aws = json!({ "region": self.region, "identifier": identifier, "clusterDomain": self.domain });
        if let Some(role) = &self.hosted_zone_role {
            aws["hostedZoneRole"] = Value::from(role.as_str());
        }
        json!({
            "clusterName": self.name,
            "clusterID": uuid,
            "infraID": self.infra_id,
            "aws": aws,
            "featureSet": "",
            "customFeatureSet": null,
        })
        .to_string()
    }

    /// The smallest file that works, as people write it when the original is lost.
    pub fn one_tag_metadata(&self) -> String {
        json!({ "aws": { "region": self.region, "identifier": [{ self.tag_key(): "owned" }] } }).to_string()
    }
}
