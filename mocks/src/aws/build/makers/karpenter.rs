//! Karpenter, which adds nodes to a cluster of any maker, and writes an `eks:` tag whoever that is.

use super::{Builder, Install};
use crate::aws::Kind;
use crate::aws::world::Key;

impl Install<'_> {
    /// A launch template and two nodes, which use `links`.
    pub(super) fn karpenter_nodes(&mut self, links: &[Key]) -> [Key; 2] {
        let mut karpenter = self.karpenter();
        let template = format!("karpenter.k8s.aws/{}", karpenter.hex(16));
        karpenter.add(Kind::LaunchTemplate, &template, &[]);
        let mut pool = karpenter.and(&[("karpenter.sh/nodepool", "default")]);
        ["default-7xk2p", "default-m4q9z"].map(|name| pool.instance(name, links))
    }

    /// The profile that Karpenter makes around the user's role. Only its path tells which region's cluster it serves.
    pub(super) fn karpenter_profile(&mut self) -> Key {
        let (name, region) = (&self.spec.infra_id, &self.spec.region);
        let role_name = format!("KarpenterNodeRole-{name}");
        let role = self.builder.existing_in_iam(Kind::Role, &role_name);
        let role = role.unwrap_or_else(|| self.builder.foreign().principal(Kind::Role, &role_name, &[]));
        self.cluster.look_alikes.push(self.builder.id(role));
        let (node_class, hash) = (self.builder.hex(32), self.builder.hex(16));
        let path = format!("karpenter/{region}/{name}/{node_class}");
        self.karpenter().add(Kind::InstanceProfile, &format!("{path}/{name}_{hash}"), &[role])
    }

    fn karpenter(&mut self) -> Builder<'_> {
        let tags = [("eks:eks-cluster-name", &*self.spec.infra_id), ("karpenter.k8s.aws/ec2nodeclass", "default")];
        self.builder.and(&tags)
    }
}
