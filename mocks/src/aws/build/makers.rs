//! Clusters that have none of the installer's names, or do not own their machines.

use super::Builder;
use super::cluster::{Install, Site};
use crate::aws::Kind;
use crate::aws::world::Key;

impl Install<'_> {
    /// Rancher's manual has people tag their own subnets `owned`.
    pub(super) fn rancher(&mut self) {
        self.borrow_network();
        let site = self.site_with_group("rancher-nodes");
        self.builder.world[site.private[0]].tag(&self.cluster.tag_key(), "owned");
        let nodes = ["node1", "node2"].map(|name| self.builder.instance(name, &[site.private[0], site.node_group]));
        self.persistent_volumes(&nodes);
    }

    /// Gardener gives the key the value `1`. Only what Kubernetes itself makes says `owned`.
    pub(super) fn gardener(&mut self) {
        let (key, id) = (self.cluster.tag_key(), &self.spec.infra_id);
        self.builder.tags.insert(key.clone(), "1".into());
        self.cluster.network = self.builder.network(id, 1, false);
        let site = self.site_with_group(&self.named("nodes"));
        let node = self.builder.instance(&self.named("cpu-z1-7d9f8"), &[site.private[0], site.node_group]);
        self.builder.tags.insert(key, "owned".into());
        self.persistent_volumes(&[node]);
        self.builder.classic_balancer(&[site.public[0], site.node_group]);
    }

    /// Its control plane runs on another cluster.
    pub(super) fn old_hypershift(&mut self) {
        let spec = self.spec;
        self.cluster.network = self.builder.network(&spec.infra_id, 1, false);
        let site = self.site_with_group(&self.named("default-sg"));
        let [role, profile, pool, node] = ["worker-role", "worker", "node-pool", "x7k2p"].map(|name| self.named(name));
        let mut untagged = self.builder.untagged();
        let role = untagged.principal(Kind::Role, &role, &[]);
        let profile = untagged.add(Kind::InstanceProfile, &profile, &[role]);
        untagged.principal(Kind::Role, &pool, &[]);
        untagged.zone(&format!("{}.hypershift.local", spec.name), true, "1780000000");
        let node = self.builder.instance(&node, &[site.private[0], site.node_group, profile]);
        self.persistent_volumes(&[node]);
        let registry = self.named(&format!("image-registry-{}", spec.region));
        self.builder.bucket(&registry, []);
        self.cluster.bucket = registry;
    }

    /// The network and the machines are the stacks'. The cluster owns its zone and what its operators make.
    pub(super) fn upi(&mut self) {
        self.borrow_network();
        let (key, stack) = (self.cluster.tag_key(), self.named("control-plane"));
        let vpc = self.builder.world.key(&self.cluster.network.vpc);
        let group = self.builder.foreign().group(&format!("{stack}-MasterSecurityGroup"), vpc);
        let site = self.site_around(group);
        for &subnet in site.private.iter().chain(&site.public) {
            self.share(&self.builder.id(subnet));
        }
        for _ in 0..3 {
            let mut stacks = self.builder.foreign();
            let tags = [(&*key, "shared"), ("aws:cloudformation:stack-name", &stack)];
            let machine = stacks.untagged().instance("", &[site.private[0], group]);
            tags.iter().for_each(|(key, value)| _ = stacks.world[machine].tag(key, value));
            self.cluster.masters.push(self.builder.id(machine));
        }
        let (public, private) = (self.builder.public_zone(&self.spec.base_domain), self.private_zone(&site));
        (self.cluster.public_zone, self.cluster.private_zone) = (self.builder.id(public), self.builder.id(private));
        self.operators(&site);
    }

    /// The network of the spec, or a new one that is nobody's.
    fn borrow_network(&mut self) {
        let new =
            |builder: &mut Builder<'_>| builder.foreign().and(&[("team", "network")]).network("company", 1, false);
        self.cluster.network = self.spec.network.clone().unwrap_or_else(|| new(&mut self.builder));
    }

    fn site_with_group(&mut self, name: &str) -> Site {
        let group = self.builder.group(name, self.builder.world.key(&self.cluster.network.vpc));
        self.site_around(group)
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
}
