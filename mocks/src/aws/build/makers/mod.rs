//! The clusters of makers other than the installer, one file each, and the steps that several of them take.

mod cluster_api;
mod eks;
mod gardener;
mod hypershift;
mod karpenter;
mod kops;
mod kops_dns;
mod rancher;
mod upi;

pub use kops_dns::KopsDns;

use super::cluster::{Install, Site};
use super::{Builder, MadeBy};
use crate::aws::Kind;
use crate::aws::partition::Partition;
use crate::aws::world::Key;

impl Install<'_> {
    /// Builds the cluster as its maker does.
    pub(super) fn by_its_maker(&mut self) {
        match self.spec.made_by {
            MadeBy::OpenShift => self.openshift(),
            MadeBy::Rosa => self.rosa(),
            MadeBy::Eks => self.eks(),
            MadeBy::Kops => self.kops(),
            MadeBy::Capa => self.cluster_api(),
            MadeBy::HyperShift | MadeBy::OldHyperShift => self.hypershift(),
            MadeBy::Upi => self.upi(),
            MadeBy::Rancher => self.rancher(),
            MadeBy::Gardener => self.gardener(),
        }
    }

    /// The service runs the installer, and has it add the service's tags.
    fn rosa(&mut self) {
        let tags = [
            ("red-hat-managed", "true"),
            ("red-hat-clustertype", "rosa"),
            ("api.openshift.com/id", "2a9c1vq0m3k8r5t7e4b6n1d0f2h3j5l7"),
            ("api.openshift.com/name", &self.spec.name),
        ];
        self.builder.tags.extend(tags.map(|(key, value)| (key.into(), value.into())));
        self.openshift();
    }

    /// Takes the network of the spec, or else a new one that is nobody's and has these tags.
    fn borrow_network(&mut self, tags: &[(&str, &str)]) {
        self.cluster.network = match &self.spec.network {
            Some(network) => network.clone(),
            None => self.builder.foreign().and(tags).network("company", 1, false),
        };
    }

    /// Takes the network of the spec and tags its subnets `shared`, or else makes one with these further tags.
    fn share_or_make_network(&mut self, tags: &[(&str, &str)]) {
        let spec = self.spec;
        if let Some(network) = &spec.network {
            self.cluster.network = network.clone();
            self.share_subnets();
        } else {
            self.cluster.network = self.builder.and(tags).network(&spec.infra_id, spec.zones.max(1), false);
        }
    }

    fn share_subnets(&mut self) {
        let network = self.cluster.network.clone();
        for subnet in network.private_subnets.iter().chain(&network.public_subnets) {
            self.share(subnet);
        }
    }

    fn vpc(&self) -> Key {
        self.builder.world.key(&self.cluster.network.vpc)
    }

    /// The cluster's network, with one security group for all purposes.
    fn site_around(&mut self, group: Key) -> Site {
        self.cluster.node_group = self.builder.id(group);
        let (world, network) = (&self.builder.world, &self.cluster.network);
        Site {
            vpc: world.key(&network.vpc),
            private: world.keys(&network.private_subnets),
            public: world.keys(&network.public_subnets),
            control_group: group,
            node_group: group,
            balancer_group: group,
        }
    }

    /// What Kubernetes makes for a Service of type LoadBalancer: a balancer and a group that the nodes admit.
    fn service_balancer(&mut self, site: &Site) -> Key {
        let mut service = self.builder.and(&[("kubernetes.io/service-name", "default/web")]);
        let group_name = format!("k8s-elb-a{}", service.hex(31));
        let group = service.group(&group_name, site.vpc);
        service.rule(site.node_group, "", Some(group), "");
        let balancer = service.classic_balancer(&[site.public[0], group]);
        self.cluster.router = self.builder.id(balancer);
        balancer
    }
}

impl Builder<'_> {
    /// The same builder without one of its tags.
    fn without(&mut self, key: &str) -> Builder<'_> {
        let mut builder = self.and(&[]);
        builder.tags.remove(key);
        builder
    }

    /// A role, and an instance profile of the same name around it. Gives the profile.
    fn role_and_profile(&mut self, name: &str, policies: &[Key]) -> Key {
        let role = self.principal(Kind::Role, name, policies);
        self.add(Kind::InstanceProfile, name, &[role])
    }

    /// The role or profile of this name, if the account has it already.
    fn existing_in_iam(&mut self, kind: Kind, name: &str) -> Option<Key> {
        let place = self.world.place(&self.account, Partition::of(&self.region).iam_region);
        self.world.find(place, kind, name)
    }

    /// An Auto Scaling group with its launch template. Gives its instances, which use `links`, a subnet first.
    fn scaling_group(&mut self, name: &str, size: usize, links: &[Key]) -> Vec<Key> {
        let template = self.add(Kind::LaunchTemplate, name, &[]);
        let group = self.add(Kind::AutoScalingGroup, name, &[template, links[0]]);
        let links = [links, &[group]].concat();
        let mut members = self.and(&[("aws:autoscaling:groupName", name)]);
        (0..size).map(|_| members.instance(name, &links)).collect()
    }
}
