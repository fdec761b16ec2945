//! Builds clusters as the installer and their controllers do, and other people's things around them.

mod api;
mod day_two;
mod dns;
mod identity;
mod machines;
mod network;
mod others;
mod services;
mod spec;
mod storage;

use std::net::Ipv4Addr;
use std::time::Duration;

use jiff::Timestamp;
pub use spec::{Cluster, ClusterSpec, Era, Network, PrivateZone, ServiceSpec, Stage};

use crate::common::{HEX_DIGITS, Key, NAME_LETTERS, Tags, random_text, random_uuid};
use crate::gcp::world::{Resource, Scope};
use crate::gcp::{Kind, World};

const BY_THE_INSTALLER: &str = "Created By OpenShift Installer";
/// Adds resources to one cluster, or next to it.
struct Builder<'w> {
    world: &'w mut World,
    cluster: Cluster,
    /// The creation time of all that it adds.
    created: Timestamp,
}

impl World {
    /// Builds a cluster, and any of the user's projects, networks and zones that it needs.
    pub fn add_cluster(&mut self, spec: &ClusterSpec) -> Cluster {
        self.add_project(&spec.project);
        self.regions.insert(spec.region.clone());
        self.owners += 1;
        let mut builder = self.builder(&Cluster::empty(spec, self.owners));
        builder.install();
        if spec.stage == Stage::Finished {
            builder.run_operators();
        }
        builder.cluster
    }

    /// What it adds is as old as the cluster.
    fn builder(&mut self, cluster: &Cluster) -> Builder<'_> {
        let created = self.core.clock.now() - Duration::from_secs(cluster.spec.hours_old * 3600);
        Builder { world: self, cluster: cluster.clone(), created }
    }
}

impl Builder<'_> {
    fn install(&mut self) {
        self.network();
        self.firewalls();
        self.node_accounts();
        // The first address of the subnet, so that clusters in different networks have the same one.
        let internal_ip = self.private_ip(self.key(&self.cluster.master_subnet));
        self.control_plane();
        let public_ip = self.public_api();
        self.internal_api(&internal_ip);
        self.zones();
        self.api_records(&public_ip, &internal_ip);
        if self.spec().stage == Stage::Stalled {
            self.bootstrap();
        }
    }

    fn run_operators(&mut self) {
        self.operator_accounts();
        self.workers();
        for index in 0..self.spec().volumes {
            let volume = self.attached_volume(index);
            self.cluster.volumes.push(self.id(volume));
        }
        self.registry();
        for (index, service) in self.spec().services.clone().into_iter().enumerate() {
            let ip = self.service(index, service);
            if index == 0 {
                self.apps_records(&ip);
            }
        }
    }

    fn spec(&self) -> &ClusterSpec {
        &self.cluster.spec
    }

    fn is_cluster_api(&self) -> bool {
        self.spec().era == Era::ClusterApi
    }

    /// The infra ID, a dash and this.
    fn named(&self, suffix: &str) -> String {
        format!("{}-{suffix}", self.cluster.infra_id)
    }

    fn key(&self, id: &str) -> Key {
        self.world.key(id)
    }

    fn id(&self, key: Key) -> String {
        self.world[key].id.clone()
    }

    fn link(&self, key: Key) -> String {
        self.world[key].self_link()
    }

    fn region(&self) -> Scope {
        Scope::Region(self.spec().region.clone())
    }

    /// The zones of the region in turn.
    fn zone(&self, index: usize) -> Scope {
        Scope::Zone(format!("{}-{}", self.spec().region, zone_letter(index)))
    }

    /// Describes a resource in the cluster's project.
    fn resource(&self, kind: Kind, scope: Scope, name: impl Into<String>) -> Resource {
        Resource::new(kind, &self.spec().project, scope, name)
    }

    /// Adds a resource that is the cluster's.
    fn add(&mut self, it: Resource) -> Key {
        self.world.insert(Resource { owner: Some(self.cluster.owner), created: self.created, ..it })
    }

    /// Adds a resource that is no cluster's.
    fn add_foreign(&mut self, it: Resource) -> Key {
        self.world.insert(Resource { created: self.created, ..it })
    }

    /// Adds a part of a resource, which has the same owner.
    fn add_part(&mut self, parent: Key, it: Resource) -> Key {
        self.world.insert(Resource { owner: self.world[parent].owner, created: self.created, ..it.part_of(parent) })
    }

    /// Adds a resource that several Services share, unless it exists.
    fn add_once(&mut self, it: Resource) -> Key {
        self.existing(&it).unwrap_or_else(|| self.add(it))
    }

    /// The Compute resource that is already where this one would be.
    fn existing(&self, it: &Resource) -> Option<Key> {
        self.world.find(&format!("projects/{}/{}/{}/{}", it.project, it.scope, it.kind.collection(), it.name))
    }

    /// The cluster's label and the user's.
    fn labels(&self) -> Tags {
        let mut labels = self.spec().labels.clone();
        labels.insert(self.cluster.label(), "owned".into());
        labels
    }

    /// The same, but none in a cluster that labels only its instances.
    fn labels_if_new(&self) -> Tags {
        if self.is_cluster_api() { self.labels() } else { Tags::new() }
    }

    /// The labels of what the installer makes, through Cluster API if it uses that.
    fn installer_labels(&self) -> Tags {
        let mut labels = self.labels_if_new();
        if self.is_cluster_api() {
            labels.insert(format!("capg-cluster-{}", self.cluster.infra_id), "owned".into());
        }
        labels
    }

    fn random(&mut self, letters: &str, length: usize) -> String {
        random_text(&mut self.world.names, letters, length)
    }

    fn uuid(&mut self) -> String {
        random_uuid(&mut self.world.names)
    }

    fn private_ip(&mut self, subnet: Key) -> String {
        let start = self.world[subnet].text("gatewayAddress").parse().expect("a subnet has a gateway");
        self.next_ip(Some(subnet), start)
    }

    fn public_ip(&mut self) -> String {
        self.next_ip(None, Ipv4Addr::new(34, 120, 0, 1))
    }

    fn next_ip(&mut self, subnet: Option<Key>, start: Ipv4Addr) -> String {
        let given = self.world.addresses_given.entry(subnet).or_default();
        *given += 1;
        Ipv4Addr::from_bits(start.to_bits() + *given).to_string()
    }
}

fn zone_letter(index: usize) -> char {
    ['a', 'b', 'c'][index % 3]
}
