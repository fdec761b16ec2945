//! Builds clusters as the installer and their controllers do, and other people's things around them.

mod balancers;
mod dns;
mod identity;
mod machines;
mod network;
mod others;
mod spec;
mod storage;

use std::net::Ipv4Addr;
use std::time::Duration;

pub use dns::RecordData;
use jiff::Timestamp;
use serde_json::{Value, json};
pub use spec::{Cluster, ClusterSpec, Era, Group, Network, Stage};

use crate::azure::world::Resource;
use crate::azure::{Kind, World};
use crate::common::{HEX_DIGITS, Key, NAME_LETTERS, Owner, Tags, random_text, random_uuid};

/// Adds resources to one cluster, or next to it.
struct Builder<'w> {
    world: &'w mut World,
    cluster: Cluster,
    /// The creation time of all that it adds.
    created: Timestamp,
}

impl World {
    /// Builds a cluster, and any of the user's subscriptions, networks and zones that it needs.
    pub fn add_cluster(&mut self, spec: &ClusterSpec) -> Cluster {
        self.add_subscription(&spec.subscription);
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

    fn random(&mut self, letters: &str, length: usize) -> String {
        random_text(&mut self.names, letters, length)
    }

    fn uuid(&mut self) -> String {
        random_uuid(&mut self.names)
    }
}

impl Builder<'_> {
    fn install(&mut self) {
        let group = Resource::new(Kind::Group, self.spec().group_name()).tagged(self.group_tags());
        let group = self.put(&self.subscription(), Some(self.cluster.owner), group);
        self.cluster.group = self.id(group);
        self.network();
        self.identity();
        self.installers_account();
        self.image();
        self.balancers();
        self.control_plane();
        self.zones();
        self.api_records();
    }

    fn run_operators(&mut self) {
        self.applications();
        self.workers();
        self.registry();
        for index in 0..self.spec().volumes {
            self.attached_volume(index);
        }
        for _ in 0..self.spec().snapshots {
            self.snapshot();
        }
        for _ in 0..self.spec().services {
            self.service();
        }
        self.apps_records();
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

    fn subscription(&self) -> String {
        format!("/subscriptions/{}", self.spec().subscription)
    }

    fn key(&self, id: &str) -> Key {
        self.world.key(id)
    }

    fn id(&self, key: Key) -> String {
        self.world[key].id.clone()
    }

    /// How one resource's JSON names another.
    fn reference(&self, key: Key) -> Value {
        json!({"id": self.world[key].shown_id})
    }

    /// Adds a resource to a scope, in the cluster's region unless it is global.
    fn put(&mut self, scope: &str, owner: Option<Owner>, it: Resource) -> Key {
        let is_global = matches!(it.kind, Kind::PublicZone | Kind::PrivateZone | Kind::Link);
        let location = if is_global { "global".into() } else { self.spec().region.clone() };
        self.world.insert(scope, Resource { owner, location, created: self.created, ..it })
    }

    /// Adds a resource that is the cluster's to its group.
    fn add(&mut self, it: Resource) -> Key {
        self.put(&self.cluster.group.clone(), Some(self.cluster.owner), it)
    }

    /// Adds a child of a resource, which has the same owner.
    fn add_part(&mut self, parent: Key, it: Resource) -> Key {
        self.put(&self.id(parent), self.world[parent].owner, it)
    }

    /// The id of a user's group, which is made unless it exists.
    fn users_group(&mut self, name: &str) -> String {
        let id = format!("{}/resourcegroups/{name}", self.subscription()).to_lowercase();
        if self.world.find(&id).is_none() {
            self.put(&self.subscription(), None, Resource::new(Kind::Group, name));
        }
        id
    }

    /// A user's resource in a group, which is made unless it exists.
    fn users_own(&mut self, group: &str, it: Resource) -> Key {
        let group = self.users_group(group);
        let existing = self.world.find(&format!("{group}/providers/{}/{}", it.arm_type, it.name));
        existing.unwrap_or_else(|| self.put(&group, None, it))
    }

    /// The installer's tag and the user's.
    fn owned_tags(&self) -> Tags {
        let mut tags = self.spec().tags.clone();
        tags.insert(self.cluster.tag(), "owned".into());
        tags
    }

    /// The same, but none in a cluster from Terraform.
    fn tags_if_new(&self) -> Tags {
        if self.is_cluster_api() { self.owned_tags() } else { Tags::new() }
    }

    /// The tags of what the installer makes, through Cluster API if it uses that.
    fn installer_tags(&self) -> Tags {
        let mut tags = self.tags_if_new();
        if self.is_cluster_api() {
            let key = format!("sigs.k8s.io_cluster-api-provider-azure_cluster_{}", self.cluster.infra_id);
            tags.insert(key, "owned".into());
        }
        tags
    }

    fn group_tags(&self) -> Tags {
        self.owned_tags().into_iter().chain(self.installer_tags()).collect()
    }

    /// The next free address of a subnet. Azure keeps the first four for itself.
    fn private_ip(&mut self, subnet: Key) -> String {
        let start = self.world[subnet].text("addressPrefix").split('/').next().and_then(|start| start.parse().ok());
        self.next_ip(Some(subnet), start.expect("a subnet has a prefix"))
    }

    fn public_ip(&mut self) -> String {
        self.next_ip(None, Ipv4Addr::new(20, 120, 0, 0))
    }

    fn next_ip(&mut self, subnet: Option<Key>, start: Ipv4Addr) -> String {
        let given = self.world.addresses_given.entry(subnet).or_insert(3);
        *given += 1;
        Ipv4Addr::from_bits(start.to_bits() + *given).to_string()
    }
}

fn one_tag(key: impl Into<String>, value: impl Into<String>) -> Tags {
    [(key.into(), value.into())].into()
}
