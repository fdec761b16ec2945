//! What the administrator has set up, and the single pieces that everything is built from.

use std::time::Duration;

use crate::common::Key;
use crate::vsphere::world::{ROOT_FOLDER, Resource};
use crate::vsphere::{Kind, World};

/// The age of all that is not a cluster's.
const LONG_AGO: Duration = Duration::from_secs(90 * 24 * 3600);

/// The parts of a datacenter.
#[derive(Clone, Copy)]
pub struct Datacenter {
    pub vm_folder: Key,
    pub compute: Key,
    pub datastore: Key,
}

impl World {
    pub(in crate::vsphere) fn set_up(&mut self, vcenter: &'static str) {
        self.ensure(Kind::Folder, vcenter, None, "Datacenters");
        self.ensure(Kind::Policy, vcenter, None, "vSAN Default Storage Policy");
        self.datacenter(vcenter, 0);
    }

    /// The datacenter of this number, which is made unless it exists.
    pub(super) fn datacenter(&mut self, vcenter: &'static str, index: usize) -> Datacenter {
        let (root, number) = (self.find(vcenter, ROOT_FOLDER), index + 1);
        let datacenter = self.ensure(Kind::Datacenter, vcenter, root, &format!("dc{number}"));
        let [vm_folder, hosts, stores] =
            ["vm", "host", "datastore"].map(|name| self.child(Kind::Folder, datacenter, name));
        let compute = self.child(Kind::ComputeCluster, hosts, &format!("compute{number}"));
        let datastore = self.child(Kind::Datastore, stores, &format!("datastore{number}"));
        self.put_tag(datacenter, "openshift-region", "us-east");
        self.put_tag(compute, "openshift-zone", &format!("us-east-{number}"));
        Datacenter { vm_folder, compute, datastore }
    }

    /// Somebody's resource of this name and place, which is made unless it exists.
    pub(super) fn ensure(&mut self, kind: Kind, vcenter: &'static str, parent: Option<Key>, name: &str) -> Key {
        let existing =
            self.select(|it| it.kind == kind && it.vcenter == vcenter && it.parent == parent && it.name == name);
        let created = self.core.clock.now() - LONG_AGO;
        existing
            .first()
            .copied()
            .unwrap_or_else(|| self.insert(Resource { parent, created, ..Resource::new(kind, vcenter, name) }))
    }

    pub(super) fn child(&mut self, kind: Kind, parent: Key, name: &str) -> Key {
        self.ensure(kind, self[parent].vcenter, Some(parent), name)
    }

    /// Puts a tag on an object. The tag and its category are made unless they exist.
    pub(super) fn put_tag(&mut self, object: Key, category: &str, name: &str) -> Key {
        let category = self.ensure(Kind::Category, self[object].vcenter, None, category);
        let tag = self.child(Kind::Tag, category, name);
        if !self[tag].members.contains(&object) {
            self[tag].members.push(object);
        }
        tag
    }

    /// Somebody's running VM, or template.
    pub(super) fn new_vm(&mut self, kind: Kind, folder: Key, name: &str) -> Key {
        let vm = self.child(kind, folder, name);
        self[vm].file = format!("[{}] {}/{name}.vmdk", self.datastore_near(folder), self.uuid());
        self[vm].vm.is_on = kind == Kind::Machine;
        vm
    }

    /// Somebody's plain disk, which this VM holds.
    pub(super) fn new_disk(&mut self, vm: Key, directory: &str, name: &str) -> Key {
        let file = format!("[{}] {directory}/{name}.vmdk", self.datastore_near(vm));
        let disk = self.insert(Resource { file, ..Resource::new(Kind::Disk, self[vm].vcenter, name) });
        self.hold(vm, disk);
        disk
    }

    /// Somebody's VM group, and the rule of the same name that ties it to a host group.
    pub(super) fn new_group(&mut self, compute: Key, name: &str) -> (Key, Key) {
        let hosts = self.child(Kind::HostGroup, compute, "rack-1");
        let (group, rule) = (self.child(Kind::VmGroup, compute, name), self.child(Kind::Rule, compute, name));
        self[rule].uses = Some(group);
        self[rule].members = vec![hosts];
        (group, rule)
    }

    /// The name of the datastore in an object's datacenter.
    pub(super) fn datastore_near(&self, key: Key) -> String {
        match self[key].parent {
            Some(parent) if self[key].kind != Kind::Datacenter => self.datastore_near(parent),
            _ => self[key].name.replace("dc", "datastore"),
        }
    }
}
