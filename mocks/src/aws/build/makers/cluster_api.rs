//! Cluster API, which writes a key of its own, and Kubernetes' key only where the cloud controller looks for it.

use super::{Builder, Install, Site};
use crate::aws::Kind;
use crate::aws::build::spec::CAPA_PREFIX;
use crate::aws::world::Key;

/// How the names of the roles, profiles and policies end that one stack makes for all of an account's clusters.
const SHARED_SUFFIX: &str = "cluster-api-provider-aws.sigs.k8s.io";

impl Install<'_> {
    pub(super) fn cluster_api(&mut self) {
        let spec = self.spec;
        self.builder.tags.insert(format!("{CAPA_PREFIX}{}", spec.infra_id), "owned".into());
        let [master_profile, node_profile, _] =
            ["control-plane", "nodes", "controllers"].map(|purpose| self.accounts_profile(purpose));
        let site = self.cluster_api_site();

        let (name, target) = (self.named("apiserver"), format!("apiserver-target-{}", self.builder.hex(5)));
        let links = [&site.public[..], &[site.balancer_group]].concat();
        let balancer = self.with_its_key_only().balancer(&format!("net/{name}"), "internet-facing", &links, &[target]);
        self.cluster.api_load_balancer = self.builder.id(balancer);

        let name = self.named("control-plane-x7k2p");
        let master = self.builder.instance(&name, &[site.private[0], site.control_group, master_profile]);
        self.cluster.masters.push(self.builder.id(master));
        let node = [site.private[0], site.node_group, node_profile];
        let workers = self.builder.scaling_group(&self.named("mp-0"), spec.workers, &node);

        self.user_data();
        self.untagged_queue_and_rule();
        // Kubernetes itself knows nothing of Cluster API's key.
        self.builder.tags.remove(&format!("{CAPA_PREFIX}{}", spec.infra_id));
        self.persistent_volumes(&workers);
        self.service_balancer(&site);
    }

    fn with_its_key_only(&mut self) -> Builder<'_> {
        self.builder.without(&self.cluster.tag_key())
    }

    fn accounts_profile(&mut self, purpose: &str) -> Key {
        let name = format!("{purpose}.{SHARED_SUFFIX}");
        self.builder.existing_in_iam(Kind::InstanceProfile, &name).unwrap_or_else(|| {
            let mut stack = self.builder.foreign();
            let policy = stack.add(Kind::Policy, &name, &[]);
            stack.role_and_profile(&name, &[policy])
        })
    }

    fn cluster_api_site(&mut self) -> Site {
        let (key, first) = (self.cluster.tag_key(), self.builder.world.all.len());
        self.share_or_make_network(&[]);
        let made = self.builder.world.all[first..].iter_mut();
        for resource in made.filter(|it| !matches!(it.kind, Kind::Subnet | Kind::RouteTable)) {
            resource.tags.remove(&key);
        }
        let vpc = self.vpc();
        let [control_group, node_group, balancer_group] = ["controlplane", "node", "apiserver-lb"].map(|role| {
            let name = self.named(role);
            self.with_its_key_only().group(&name, vpc)
        });
        self.builder.group(&self.named("lb"), vpc);
        self.builder.rule(control_group, "6443", Some(balancer_group), "Kubernetes API");
        self.builder.rule(node_group, "10250", Some(control_group), "Kubelet API");
        Site { control_group, balancer_group, ..self.site_around(node_group) }
    }

    /// The user data of two nodes that never joined, one in Secrets Manager and one in SSM, each in two chunks.
    fn user_data(&mut self) {
        let (first_node, second_node) = (self.builder.hex(32), self.builder.hex(32));
        for chunk in 0..2 {
            self.builder.add(Kind::Secret, &format!("aws.cluster.x-k8s.io/{first_node}-{chunk}"), &[]);
            self.builder.add(Kind::Parameter, &format!("/cluster.x-k8s.io/{second_node}/{chunk}"), &[]);
        }
    }

    fn untagged_queue_and_rule(&mut self) {
        let (queue, rule) = (self.named("queue"), self.named("ec2-rule"));
        let queue = self.builder.foreign().add(Kind::Queue, &queue, &[]);
        let rule = self.builder.foreign().event_rule(&rule, &[queue]);
        self.cluster.look_alikes = self.builder.ids(&[queue, rule]);
    }
}
