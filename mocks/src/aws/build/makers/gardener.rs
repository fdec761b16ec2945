//! Gardener, which gives the cluster's key the value `1`. Only what Kubernetes itself makes says `owned`.

use super::Install;
use crate::aws::Stage;

impl Install<'_> {
    pub(super) fn gardener(&mut self) {
        let (spec, key) = (self.spec, self.cluster.tag_key());
        let (group_name, node_name) = (self.named("nodes"), self.named("cpu-z1-7d9f8"));
        let mut gardener = self.builder.and(&[(&key, "1")]);
        gardener.owner = None;
        let network = gardener.network(&spec.infra_id, 1, false);
        let group = gardener.group(&group_name, gardener.world.key(&network.vpc));
        let subnet = gardener.world.key(&network.private_subnets[0]);
        let mut nodes = Vec::new();
        if spec.stage != Stage::Abandoned {
            nodes.push(gardener.instance(&node_name, &[subnet, group]));
        }
        self.cluster.network = network;
        let site = self.site_around(group);
        self.persistent_volumes(&nodes);
        self.service_balancer(&site);
    }
}
