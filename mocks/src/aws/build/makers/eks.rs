//! EKS as eksctl sets it up, in a stack's network, and what is left once its control plane has been deleted.

use super::{Install, Site};
use crate::aws::world::Key;
use crate::aws::{Kind, Stage};

impl Install<'_> {
    pub(super) fn eks(&mut self) {
        let (spec, name) = (self.spec, &self.spec.infra_id);
        self.borrow_network(&[("aws:cloudformation:stack-name", &format!("eksctl-{name}-cluster"))]);
        self.share_subnets();
        let (vpc, group_name) = (self.vpc(), format!("eks-cluster-sg-{name}-{}", self.builder.world.ids.u32(..)));
        let group = self.builder.and(&[("aws:eks:cluster-name", name)]).group(&group_name, vpc);
        self.builder.rule(group, "", Some(group), "");
        let site = self.site_around(group);

        let mut nodes = Vec::new();
        if spec.stage != Stage::Abandoned {
            let control_plane = self.builder.foreign().add(Kind::EksCluster, name, &[]);
            self.cluster.control_plane = self.builder.id(control_plane);
            nodes.extend(self.managed_node_group(&site));
        }
        if spec.karpenter {
            let profile = self.karpenter_profile();
            nodes.extend(self.karpenter_nodes(&[site.private[0], group, profile]));
        }
        self.persistent_volumes(&nodes);
        self.service_balancer(&site);
        self.detached_interfaces(&site);
        self.eks_look_alikes();
    }

    /// EKS deletes a control plane only after its node groups.
    fn managed_node_group(&mut self, site: &Site) -> Vec<Key> {
        let (spec, name) = (self.spec, format!("eks-nodes-{}", self.builder.hex(8)));
        let tags = [("eks:cluster-name", &*spec.infra_id), ("eks:nodegroup-name", "nodes")];
        self.builder.and(&tags).scaling_group(&name, spec.workers, &[site.private[0], site.node_group])
    }

    /// What the VPC CNI leaves of nodes that are gone. They keep the cluster's group in use, and lack its key.
    fn detached_interfaces(&mut self, site: &Site) {
        let tags = [("cluster.k8s.amazonaws.com/name", &*self.spec.infra_id), ("eks:eni:owner", "amazon-vpc-cni")];
        for _ in 0..2 {
            let description = format!("aws-K8S-i-0{}", self.builder.hex(16));
            let links = [site.private[0], site.node_group];
            self.builder.untagged().and(&tags).interface(&links, "interface", &description);
        }
    }

    /// The log group has no tag, and the OIDC provider only a name that another region may use too.
    fn eks_look_alikes(&mut self) {
        let (name, region) = (&self.spec.infra_id, &self.spec.region);
        let issuer = format!("oidc.eks.{region}.amazonaws.com/id/{}", self.builder.hex(32).to_uppercase());
        let mut nobody = self.builder.foreign();
        let log_group = nobody.add(Kind::LogGroup, &format!("/aws/eks/{name}/cluster"), &[]);
        let provider = nobody.and(&[("alpha.eksctl.io/cluster-name", name)]).add(Kind::OidcProvider, &issuer, &[]);
        self.cluster.look_alikes.extend(self.builder.ids(&[log_group, provider]));
    }
}
