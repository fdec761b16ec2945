//! Rancher, which makes only machines, and whose manual has people tag their own subnets and group `owned`.

use super::Install;
use crate::aws::Kind;
use crate::aws::world::Key;

/// The group that Rancher makes once in a VPC, for the nodes of all its clusters there.
const NODE_GROUP: &str = "rancher-nodes";

impl Install<'_> {
    pub(super) fn rancher(&mut self) {
        self.borrow_network(&[("team", "network")]);
        let group = self.rancher_node_group();
        let site = self.site_around(group);
        for users_own in [site.private[0], site.public[0], group] {
            self.builder.world[users_own].tag(&self.cluster.tag_key(), "owned");
        }
        let nodes = ["node1", "node2"].map(|name| self.builder.instance(name, &[site.private[0], group]));
        self.persistent_volumes(&nodes);
        self.service_balancer(&site);
    }

    fn rancher_node_group(&mut self) -> Key {
        let (vpc, world) = (self.vpc(), &*self.builder.world);
        let existing = world.users(vpc, Kind::SecurityGroup).find(|&group| world[group].name == NODE_GROUP);
        existing.unwrap_or_else(|| self.builder.foreign().group(NODE_GROUP, vpc))
    }
}
