//! Builds clusters as the installer and their controllers do, and other people's things around them.

mod day_two;
mod others;
mod site;
mod spec;

use std::time::Duration;

use jiff::Timestamp;
pub use spec::{Cluster, ClusterSpec, Folders, Machines, OnDestroy};

use crate::common::{Key, NAME_LETTERS, random_text};
use crate::vsphere::world::Resource;
use crate::vsphere::{Kind, VCENTERS, World};

const DESCRIPTION: &str = "Added by openshift-install do not remove";

/// Adds resources to one cluster.
struct Builder<'w> {
    world: &'w mut World,
    cluster: Cluster,
    /// The creation time of all that it adds.
    created: Timestamp,
}

impl World {
    /// Builds a cluster, and any of the administrator's datacenters and folders that it needs.
    pub fn add_cluster(&mut self, spec: &ClusterSpec) -> Cluster {
        self.owners += 1;
        let (infra_id, name) = (spec.infra_id.clone(), spec.name.clone());
        let mut builder =
            self.builder(&Cluster { infra_id, name, spec: spec.clone(), owner: self.owners, ..Cluster::default() });
        // No two clusters are made in the same second.
        builder.created -= Duration::from_secs(spec.hours_old * 3600 + builder.world.all.len() as u64 % 59 + 1);
        for &vcenter in &VCENTERS[..spec.vcenters] {
            builder.tag_and_policy(vcenter);
            (0..spec.datacenters).for_each(|index| builder.zone(vcenter, index));
        }
        if spec.machines != Machines::Gone {
            builder.nodes();
        }
        if spec.has_storage {
            builder.storage();
        }
        builder.cluster
    }

    /// What it adds is made now.
    fn builder(&mut self, cluster: &Cluster) -> Builder<'_> {
        Builder { created: self.core.clock.now(), world: self, cluster: cluster.clone() }
    }

    fn id(&self, key: Key) -> String {
        self[key].id.clone()
    }
}

impl Builder<'_> {
    fn tag_and_policy(&mut self, vcenter: &'static str) {
        let infra_id = self.cluster.infra_id.clone();
        let category = self.world.ensure(Kind::Category, vcenter, None, &format!("openshift-{infra_id}"));
        let tag = self.world.child(Kind::Tag, category, &infra_id);
        self.world[category].description = DESCRIPTION.into();
        self.world[tag].description = DESCRIPTION.into();
        let (category, tag) = (self.own(category), self.own(tag));
        self.cluster.categories.push(category);
        self.cluster.tags.push(tag);
        if self.cluster.spec.has_storage {
            let policy =
                self.world.ensure(Kind::Policy, vcenter, None, &format!("openshift-storage-policy-{infra_id}"));
            let policy = self.own(policy);
            self.cluster.policies.push(policy);
        }
    }

    fn zone(&mut self, vcenter: &'static str, index: usize) {
        let (datacenter, spec) = (self.world.datacenter(vcenter, index), self.cluster.spec.clone());
        let (infra_id, zone) = (&spec.infra_id, zone_name(self.cluster.folders.len()));
        let has_own_folder = spec.folders == Folders::Own && spec.machines != Machines::Users;
        let folder =
            self.world.child(Kind::Folder, datacenter.vm_folder, if has_own_folder { infra_id } else { "openshift" });
        self.cluster.folders.push(self.world.id(folder));
        if has_own_folder {
            self.own(folder);
            self.tag(folder);
        }
        if spec.has_storage {
            self.tag(datacenter.datastore);
        }
        if spec.machines == Machines::Own {
            let template = self.world.new_vm(Kind::Template, folder, &format!("{infra_id}-rhcos-{zone}"));
            self.tag(template);
            let template = self.own(template);
            self.cluster.templates.push(template);
        }
        if spec.has_host_groups && spec.machines != Machines::Users {
            let (group, rule) = self.world.new_group(datacenter.compute, &format!("{infra_id}-{zone}"));
            let (group, rule) = (self.own(group), self.own(rule));
            self.cluster.groups.push(group);
            self.cluster.rules.push(rule);
        }
    }

    fn nodes(&mut self) {
        let spec = self.cluster.spec.clone();
        self.cluster.bootstrap = spec.has_bootstrap.then(|| self.node(0, "bootstrap"));
        self.cluster.masters = (0..spec.masters).map(|index| self.node(index, &format!("master-{index}"))).collect();
        self.cluster.workers = (0..spec.workers).map(|index| self.worker(index)).collect();
    }

    fn worker(&mut self, index: usize) -> String {
        let suffix = random_text(&mut self.world.names, NAME_LETTERS, 5);
        self.node(index, &format!("worker-0-{suffix}"))
    }

    fn node(&mut self, index: usize, role: &str) -> String {
        let zone = index % self.cluster.folders.len();
        let folder = self.world.key(&self.cluster.folders[zone]);
        let vm = self.world.new_vm(Kind::Machine, folder, &format!("{}-{role}", self.cluster.infra_id));
        let id = self.world.id(vm);
        if self.cluster.spec.machines != Machines::Users {
            self.own(vm);
            self.tag(vm);
        }
        if let Some(group) = self.cluster.groups.get(zone) {
            self.world.add_member(group, &id);
        }
        id
    }

    fn storage(&mut self) {
        let spec = self.cluster.spec.clone();
        let nodes = if self.cluster.workers.is_empty() { &self.cluster.masters } else { &self.cluster.workers };
        let nodes: Vec<Key> = nodes.iter().map(|id| self.world.key(id)).collect();
        let mut holders = nodes.into_iter().cycle();
        self.cluster.volumes = (0..spec.volumes).map(|_| self.volume(holders.next())).collect();
        self.cluster.detached_volumes = (0..spec.detached_volumes).map(|_| self.volume(None)).collect();
        self.cluster.in_tree_disks = holders.take(spec.in_tree_disks).map(|node| self.in_tree_disk(node)).collect();
    }

    /// A volume in its holder's datacenter, or else in the first.
    fn volume(&mut self, holder: Option<Key>) -> String {
        let near = holder.unwrap_or_else(|| self.world.key(&self.cluster.folders[0]));
        let vcenter = self.world[near].vcenter;
        let mut it = Resource::new(Kind::Volume, vcenter, format!("pvc-{}", self.world.uuid()));
        it.file = format!("[{}] fcd/{}.vmdk", self.world.datastore_near(near), self.world.uuid().replace('-', ""));
        it.uses = self.in_vcenter(&self.cluster.policies, vcenter);
        it.volume.clusters = vec![self.cluster.infra_id.clone()];
        it.volume.outlives_vm = self.cluster.spec.on_destroy == OnDestroy::Stays;
        let volume = self.world.insert(it);
        if let Some(vm) = holder {
            self.world.hold(vm, volume);
        }
        self.own(volume)
    }

    fn in_tree_disk(&mut self, node: Key) -> String {
        let name = format!("{}-dynamic-pvc-{}", self.cluster.infra_id, self.world.uuid());
        let disk = self.world.new_disk(node, "kubevols", &name);
        self.own(disk)
    }

    /// Makes a resource the cluster's, and returns its ID.
    fn own(&mut self, key: Key) -> String {
        self.world[key].owner = Some(self.cluster.owner);
        self.world[key].created = self.created;
        self.world.id(key)
    }

    fn tag(&mut self, object: Key) {
        if let Some(tag) = self.in_vcenter(&self.cluster.tags, self.world[object].vcenter) {
            self.world[tag].members.push(object);
        }
    }

    fn in_vcenter(&self, ids: &[String], vcenter: &str) -> Option<Key> {
        ids.iter().map(|id| self.world.key(id)).find(|&key| self.world[key].vcenter == vcenter)
    }
}

fn zone_name(index: usize) -> String {
    format!("us-east-{}", index + 1)
}
