//! kops, whose clusters are named by their domain and run in Auto Scaling groups. `kops_dns.rs` has their records.

use super::{Install, Site};
use crate::aws::Kind;
use crate::aws::world::{Key, Version};

/// What follows the cluster's name in the rules that feed the queue of the node termination handler.
const EVENT_RULES: [&str; 4] = ["ASGLifecycle", "InstanceScheduledChange", "InstanceStateChange", "SpotInterruption"];

impl Install<'_> {
    pub(super) fn kops(&mut self) {
        let (spec, name) = (self.spec, &self.spec.infra_id);
        self.builder.tags.insert("KubernetesCluster".into(), name.clone());
        self.state_store();
        let master_profile = self.builder.role_and_profile(&format!("masters.{name}"), &[]);
        let node_profile = self.builder.role_and_profile(&format!("nodes.{name}"), &[]);
        self.builder.add(Kind::OidcProvider, &format!("discovery.s3.{}.amazonaws.com/{name}", spec.region), &[]);
        let fingerprint = self.builder.hex(8);
        let key_pair = self.builder.add(Kind::KeyPair, &format!("kubernetes.{name}-{fingerprint}"), &[]);

        let site = self.kops_site();
        let masters = self.kops_masters(&site, &[site.control_group, master_profile, key_pair]);
        let node = [site.private[0], site.node_group, node_profile, key_pair];
        let mut nodes = self.instance_group("nodes", "node", spec.workers, &node);
        if spec.karpenter {
            nodes.extend(self.karpenter_nodes(&node));
        }
        self.persistent_volumes(&nodes);
        self.termination_queue();
        self.kops_api(&site, &masters);
    }

    /// The user's bucket, which holds the specs of all the clusters in the region.
    fn state_store(&mut self) {
        let name = format!("kops-state-{}-{}", self.spec.account, self.spec.region);
        let bucket = self.builder.world.lookup(&name).unwrap_or_else(|| self.builder.foreign().bucket(&name, []));
        for file in ["config", "instancegroup/nodes"] {
            let key = format!("{}/{file}", self.spec.infra_id);
            self.builder.world.contents(bucket).versions.insert((key, 0), Version::Object);
        }
        self.cluster.state_store = name;
    }

    fn kops_site(&mut self) -> Site {
        self.share_or_make_network(&[]);
        let (name, vpc) = (&self.spec.infra_id, self.vpc());
        if self.spec.network.is_none() {
            let options = self.builder.add(Kind::DhcpOptions, name, &[]);
            self.builder.world.link(vpc, options);
        }
        let control_group = self.builder.group(&format!("masters.{name}"), vpc);
        let node_group = self.builder.group(&format!("nodes.{name}"), vpc);
        self.builder.rule(control_group, "443", Some(node_group), "");
        self.builder.rule(node_group, "", Some(control_group), "");
        Site { control_group, ..self.site_around(node_group) }
    }

    /// One master in each zone, with a group of its own and two etcd volumes.
    fn kops_masters(&mut self, site: &Site, links: &[Key]) -> Vec<Key> {
        let mut masters = Vec::new();
        for (member, &subnet) in ('a'..='z').zip(&site.public) {
            let group = format!("control-plane-{member}.masters");
            let master = self.instance_group(&group, "control-plane", 1, &[&[subnet], links].concat())[0];
            for store in ["main", "events"] {
                let name = format!("{member}.etcd-{store}.{}", self.spec.infra_id);
                let (etcd, members) = (format!("k8s.io/etcd/{store}"), format!("{member}/{member}"));
                let mut builder = self.builder.and(&[(&etcd, &members), ("k8s.io/role/control-plane", "1")]);
                let volume = builder.add(Kind::Volume, &name, &[]);
                builder.world.link(master, volume);
            }
            masters.push(master);
        }
        self.cluster.masters = self.builder.ids(&masters);
        masters
    }

    fn instance_group(&mut self, group: &str, role: &str, size: usize, links: &[Key]) -> Vec<Key> {
        let (name, role_key) = (format!("{group}.{}", self.spec.infra_id), format!("k8s.io/role/{role}"));
        let tags = [("kops.k8s.io/instancegroup", group.trim_end_matches(".masters")), (&role_key, "1")];
        self.builder.and(&tags).scaling_group(&name, size, links)
    }

    fn termination_queue(&mut self) {
        let name = &self.spec.infra_id;
        let queue = self.builder.add(Kind::Queue, &format!("{}-nth", name.replace('.', "-")), &[]);
        for event in EVENT_RULES {
            self.builder.event_rule(&format!("{name:.38}-{event}"), &[queue]);
        }
    }
}
