//! Builds a cluster in the order that the installer and the operators would.

use super::spec::CAPA_PREFIX;
use super::{Builder, Cluster, ClusterSpec, Controllers, Stage};
use crate::aws::partition::Partition;
use crate::aws::world::{Key, State};
use crate::aws::{Kind, World};

const CREDENTIAL_REQUESTS: [&str; 6] = [
    "aws-ebs-csi-driver-operator",
    "cloud-credential-operator-iam-ro",
    "openshift-cloud-network-config-contro",
    "openshift-image-registry",
    "openshift-ingress",
    "openshift-machine-api-aws",
];

/// A cluster under construction. Its builder carries the tags that everything of the cluster's has.
pub(super) struct Install<'w> {
    pub builder: Builder<'w>,
    pub spec: &'w ClusterSpec,
    pub cluster: Cluster,
}

/// What the later steps of an install need from the earlier ones.
pub(super) struct Site {
    pub vpc: Key,
    pub private: Vec<Key>,
    pub public: Vec<Key>,
    pub control_group: Key,
    pub node_group: Key,
    pub balancer_group: Key,
}

impl World {
    pub fn add_cluster(&mut self, spec: &ClusterSpec) -> Cluster {
        let cluster = self.add_empty_cluster(spec);
        let mut builder = Builder { owner: Some(cluster.owner), ..self.builder(&spec.account, &spec.region, spec.age) };
        builder.tags.insert(cluster.tag_key(), "owned".into());
        builder.tags.extend(spec.user_tags.iter().cloned());
        let mut install = Install { builder, spec, cluster };
        install.by_its_maker();
        install.cluster
    }
}

impl Install<'_> {
    pub fn named(&self, suffix: &str) -> String {
        format!("{}-{suffix}", self.spec.infra_id)
    }

    /// A builder with the tags that Cluster API adds, where it built the cluster.
    pub fn capa(&mut self, role: &str) -> Builder<'_> {
        let (spec, key) = (self.spec, format!("{CAPA_PREFIX}{}", self.spec.infra_id));
        if spec.terraform {
            return self.builder.and(&[]);
        }
        let mut builder = self.builder.and(&[(&key, "owned"), ("sigs.k8s.io/cluster-api-provider-aws/role", role)]);
        if ["controlplane", "node", "apiserver-lb"].contains(&role) {
            builder.tags.remove(&self.cluster.tag_key());
        }
        builder
    }

    pub fn openshift(&mut self) {
        let spec = self.spec;
        let master_profile = self.profile("master", spec.shared_role.as_deref());
        let worker_profile = match &spec.shared_profile {
            Some(profile) => self.share(profile),
            None => self.profile("worker", None),
        };
        if spec.stage == Stage::IamOnly {
            return;
        }
        let site = self.site();
        self.api(&site);
        for (index, &subnet) in site.private.iter().cycle().take(3).enumerate() {
            let master = self.control_plane_machine(&format!("master-{index}"), &site, subnet, master_profile);
            self.cluster.masters.push(self.builder.id(master));
        }
        if spec.stage == Stage::Failed {
            self.bootstrap(&site, master_profile);
        } else {
            self.workers(&site, worker_profile);
            self.operators(&site);
            if spec.day_two {
                self.day_two(&site, worker_profile);
            }
        }
        let world = &mut *self.builder.world;
        let masters = world.keys(&self.cluster.masters);
        if spec.stopped {
            // The launch time is that of the last start, and says nothing about age.
            let last_start = world.now();
            for machine in [masters, world.keys(&self.cluster.workers)].concat() {
                world[machine].set("launchTime", last_start).is.state = State::Stopped;
            }
        } else if spec.controllers {
            world.controllers[self.cluster.owner] = Some(Controllers::new(masters));
        }
    }

    pub fn share(&mut self, id: &str) -> Key {
        self.builder.world.share(id, &self.cluster);
        self.builder.world.key(id)
    }

    fn profile(&mut self, pool: &str, shared_role: Option<&str>) -> Key {
        let role = match shared_role {
            Some(role) => self.share(role),
            None => self.builder.principal(Kind::Role, &self.named(&format!("{pool}-role")), &[]),
        };
        let name = self.named(&format!("{pool}-profile"));
        // An untagged profile around the user's own role could not be told from the user's.
        let is_untagged = (self.spec.terraform || self.spec.died_before_tagging) && shared_role.is_none();
        let mut builder = if is_untagged { self.builder.untagged() } else { self.builder.and(&[]) };
        builder.add(Kind::InstanceProfile, &name, &[role])
    }

    fn site(&mut self) -> Site {
        let spec = self.spec;
        let network = match &spec.network {
            Some(network) => {
                for subnet in network.private_subnets.iter().chain(&network.public_subnets) {
                    self.share(subnet);
                }
                network.clone()
            }
            None => self.capa("common").network(&spec.infra_id, spec.zones.max(1), spec.terraform),
        };
        let vpc = self.builder.world.key(&network.vpc);
        let mut group = |role: &str, old_name: &str| {
            let name = self.named(if spec.terraform { old_name } else { role });
            self.capa(role).group(&name, vpc)
        };
        let (control_group, node_group) = (group("controlplane", "master-sg"), group("node", "worker-sg"));
        let balancer_group = if spec.terraform { control_group } else { group("apiserver-lb", "") };
        if !spec.terraform {
            group("lb", "");
            self.builder.rule(balancer_group, "6443", None, "Kubernetes API");
            self.builder.rule(control_group, "6443", Some(balancer_group), "Kubernetes API");
        }
        self.builder.rule(control_group, "6443", Some(node_group), "Kubernetes API");
        self.builder.rule(control_group, "2379", Some(control_group), "etcd");
        self.builder.rule(control_group, "22", Some(node_group), "SSH from nodes");
        self.builder.rule(node_group, "10250", Some(control_group), "Kubelet API");
        self.builder.rule(node_group, "10250", Some(node_group), "Kubelet API");
        let world = &self.builder.world;
        let (private, public) = (world.keys(&network.private_subnets), world.keys(&network.public_subnets));
        self.cluster.node_group = self.builder.id(node_group);
        self.cluster.network = network;
        Site { vpc, private, public, control_group, node_group, balancer_group }
    }

    /// The API's load balancers, the zones and their first records.
    fn api(&mut self, site: &Site) {
        let spec = self.spec;
        let [internal, external, ignition] =
            [("aint", "apiserver-target"), ("aext", "apiserver-target"), ("sint", "additional-listener")].map(
                |(old, new)| {
                    if spec.terraform { self.named(old) } else { format!("{new}-{}", self.builder.hex(5)) }
                },
            );
        let mut balancer = |suffix: &str, scheme: &str, subnets: &[Key], targets: &[String]| {
            let groups = if spec.terraform { &[][..] } else { &[site.balancer_group] };
            let name = format!("net/{}", self.named(suffix));
            self.capa("apiserver").balancer(&name, scheme, &[subnets, groups].concat(), targets)
        };
        let internal = balancer("int", "internal", &site.private, &[internal, ignition]);
        let external = balancer("ext", "internet-facing", &site.public, &[external]);
        let (public, private) = (self.builder.public_zone(&spec.base_domain), self.private_zone(site));
        let domain = spec.domain();
        self.builder.alias(public, &format!("api.{domain}"), "A", external, "");
        self.builder.alias(private, &format!("api.{domain}"), "A", internal, "");
        self.builder.alias(private, &format!("api-int.{domain}"), "A", internal, "");
        self.cluster.api_load_balancer = self.builder.id(internal);
        self.cluster.public_zone = self.builder.id(public);
        self.cluster.private_zone = self.builder.id(private);
    }

    pub fn private_zone(&mut self, site: &Site) -> Key {
        let spec = self.spec;
        if let Some(id) = &spec.shared_zone {
            let zone = self.share(id);
            let account = &self.builder.world.location(zone).account;
            let role = format!("arn:{}:iam::{account}:role/shared-zone", Partition::of(&spec.region).name);
            self.cluster.hosted_zone_role = (*account != spec.account).then_some(role);
            return zone;
        }
        let (name, reference) = (self.named("int"), self.named("x7k2p"));
        let mut builder =
            if spec.died_before_tagging { self.builder.untagged() } else { self.builder.and(&[("Name", &name)]) };
        let zone = builder.zone(&spec.domain(), true, &reference);
        builder.world.link(zone, site.vpc);
        zone
    }

    fn control_plane_machine(&mut self, suffix: &str, site: &Site, subnet: Key, profile: Key) -> Key {
        let (name, links) = (self.named(suffix), [subnet, site.control_group, site.node_group, profile]);
        if self.spec.terraform {
            let machine = self.builder.instance(&name, &links);
            let interface = self.builder.primary_interface(machine);
            self.builder.world[interface].is.goes_with_holder = false;
            self.builder.world[interface].tags = self.builder.tags.clone();
            return machine;
        }
        let machine_name = format!("openshift-cluster-api-guests/{name}");
        self.capa("control-plane").and(&[("MachineName", &machine_name)]).instance(&name, &links)
    }

    fn bootstrap(&mut self, site: &Site, master_profile: Key) {
        let profile = if self.spec.terraform { self.profile("bootstrap", None) } else { master_profile };
        let machine = self.control_plane_machine("bootstrap", site, site.public[0], profile);
        let interface = self.builder.primary_interface(machine);
        self.builder.world[interface].is.public = true;
        self.builder.rule(site.control_group, "22", None, "Bootstrap SSH Access");
        let name = format!("openshift-bootstrap-data-{}", self.spec.infra_id);
        let objects = ["bootstrap", "master-0"].map(|machine| format!("control-plane/{}", self.named(machine)));
        let (key, tags) = (self.cluster.tag_key(), self.capa("node").tags);
        let bucket = Builder { tags, ..self.builder.untagged() }.and(&[(&key, "owned")]).bucket(&name, objects);
        self.cluster.bucket = self.builder.id(bucket);
    }

    fn workers(&mut self, site: &Site, profile: Key) {
        let mut workers = Vec::new();
        for &subnet in site.private.iter().cycle().take(self.spec.workers) {
            let suffix = self.builder.hex(5);
            let name = self.named(&format!("worker-{}-{suffix}", self.builder.world[subnet].field("availabilityZone")));
            workers.push(self.builder.instance(&name, &[subnet, site.node_group, profile]));
        }
        self.persistent_volumes(&workers);
    }

    /// Notes these as the cluster's workers, and spreads its persistent volumes over them.
    pub fn persistent_volumes(&mut self, workers: &[Key]) {
        self.cluster.workers = self.builder.ids(workers);
        let mut holders = workers.iter().cycle();
        for _ in 0..self.spec.volumes {
            let claim = format!("pvc-{}", self.builder.hex(8));
            let name = self.named(&format!("dynamic-{claim}"));
            let tags = [
                ("KubernetesCluster", &*self.spec.infra_id),
                ("CSIVolumeName", &claim),
                ("ebs.csi.aws.com/cluster", "true"),
            ];
            let volume = self.builder.and(&tags).add(Kind::Volume, &name, &[]);
            holders.next().into_iter().for_each(|&worker| self.builder.world.link(worker, volume));
            self.cluster.volumes.push(self.builder.id(volume));
        }
    }

    /// The router, the registry and the operators' users.
    pub fn operators(&mut self, site: &Site) {
        self.router(site);
        self.registry();
        for request in CREDENTIAL_REQUESTS {
            let name = format!("{:.20}-{request}-{}", self.spec.infra_id, self.builder.hex(5));
            self.builder.principal(Kind::User, &name, &[]);
        }
    }

    /// The router's balancer, and its wildcard record in both zones.
    pub fn router(&mut self, site: &Site) {
        let spec = self.spec;
        let group_name = format!("k8s-elb-a{}", self.builder.hex(31));
        let group = self.builder.group(&group_name, site.vpc);
        self.builder.rule(group, "443", None, "");
        self.builder.rule(site.node_group, "", Some(group), "");
        let mut service = self.builder.and(&[("kubernetes.io/service-name", "openshift-ingress/router-default")]);
        let router = service.classic_balancer(&[&site.public[..], &[group]].concat());
        self.cluster.router = self.builder.id(router);
        for zone in self.zones() {
            self.builder.alias(zone, &format!("*.apps.{}", spec.domain()), "A", router, "");
        }
    }

    pub fn registry(&mut self) {
        let (spec, registry) = (self.spec, self.named("image-registry"));
        let mut name = format!("{registry}-{}-{}", spec.region, self.builder.hex(32));
        name.truncate(62);
        let objects = (0..spec.objects).map(|index| format!("docker/registry/v2/blobs/{index:07}/data"));
        self.builder.and(&[("Name", &registry)]).bucket(&name, objects);
        self.cluster.bucket = name;
    }

    /// The private zone and the public one.
    pub fn zones(&self) -> [Key; 2] {
        [&self.cluster.private_zone, &self.cluster.public_zone].map(|id| self.builder.world.key(id))
    }
}
