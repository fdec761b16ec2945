//! What a test may read and change without a call. Each method takes the IDs of audits, and panics on one that never
//! existed.

use std::time::Duration;

use jiff::Timestamp;

use super::{KEEP, OWN_DISK};
use crate::common::{Key, Tags};
use crate::vsphere::{Cluster, Kind, World};

impl World {
    pub fn name_of(&self, id: &str) -> String {
        self[self.key(id)].name.clone()
    }

    /// Its custom attributes, a volume's labels, or the marks in a tag's description.
    pub fn tags_of(&self, id: &str) -> Tags {
        self[self.key(id)].tags.clone()
    }

    pub fn description_of(&self, id: &str) -> String {
        self[self.key(id)].description.clone()
    }

    pub fn is_powered_on(&self, id: &str) -> bool {
        self[self.key(id)].vm.is_on
    }

    /// The IDs of a cluster's living resources of one kind.
    pub fn owned(&self, cluster: &Cluster, kind: Kind) -> Vec<String> {
        let owned = self.all.iter().filter(|it| it.kind == kind && it.owner == Some(cluster.owner) && it.is_alive());
        owned.map(|it| it.id.clone()).collect()
    }

    /// The VM that holds a disk or volume.
    pub fn holder_of(&self, id: &str) -> Option<String> {
        self.holder(self.key(id)).map(|vm| self[vm].id.clone())
    }

    /// Sets a custom attribute, a volume's label, or a mark in a tag's description.
    pub fn set_tag(&mut self, id: &str, name: &str, value: &str) {
        let key = self.key(id);
        let (vcenter, object_type) = (self[key].vcenter, self[key].kind.object_type());
        if object_type.is_some() && self.define_field(vcenter, name, None).is_none() {
            self.define_field(vcenter, name, object_type);
        }
        self[key].tags.insert(name.into(), value.into());
        self.write_marks(key);
    }

    pub fn remove_tag(&mut self, id: &str, name: &str) {
        let key = self.key(id);
        self[key].tags.remove(name);
        self.write_marks(key);
    }

    /// Sets `tagsweep/keep`, and tells the audit that the resource must stay.
    pub fn keep(&mut self, id: &str) {
        self.set_tag(id, KEEP, "true");
        self.expect_to_stay(id);
    }

    /// Tells the audit that a cluster's resource must stay.
    pub fn expect_to_stay(&mut self, id: &str) {
        let key = self.key(id);
        self[key].is_kept = true;
    }

    /// Tells the audit whose a resource is.
    pub fn set_owner(&mut self, id: &str, cluster: Option<&Cluster>) {
        let key = self.key(id);
        self[key].owner = cluster.map(|cluster| cluster.owner);
    }

    /// Removes a resource at once, with what goes with it.
    pub fn remove(&mut self, id: &str) {
        self.take_away(self.key(id));
    }

    pub fn set_power(&mut self, vm: &str, is_on: bool) {
        let key = self.key(vm);
        self[key].vm.is_on = is_on;
    }

    pub fn add_snapshot(&mut self, vm: &str) {
        let key = self.key(vm);
        self[key].vm.has_snapshot = true;
    }

    /// Makes a VM one that its host has lost. It has no `config`, and holds nothing any more.
    pub fn orphan(&mut self, vm: &str) {
        let key = self.key(vm);
        let vm = &mut self[key].vm;
        (vm.is_orphaned, vm.is_on) = (true, false);
        vm.disks.clear();
    }

    /// Bases a VM's own disk on that of a template.
    pub fn make_linked_clone(&mut self, vm: &str, template: &str) {
        let key = self.key(vm);
        self[key].uses = Some(self.key(template));
    }

    /// Moves a disk or volume to a VM, from any that holds it.
    pub fn attach(&mut self, vm: &str, disk: &str) {
        self.detach(disk);
        self.hold(self.key(vm), self.key(disk));
    }

    pub fn detach(&mut self, disk: &str) {
        let disk = self.key(disk);
        if let Some(vm) = self.holder(disk) {
            self[vm].vm.disks.retain(|&(_, held)| held != disk);
        }
    }

    pub(in crate::vsphere) fn hold(&mut self, vm: Key, disk: Key) {
        let last = self[vm].vm.disks.last().map_or(OWN_DISK, |&(device, _)| device);
        self[vm].vm.disks.push((last + 1, disk));
    }

    /// Puts a tag on an object, or a VM into a group.
    pub fn add_member(&mut self, tag_or_group: &str, id: &str) {
        let (key, member) = (self.key(tag_or_group), self.key(id));
        self[key].members.push(member);
    }

    pub fn set_policy(&mut self, volume: &str, policy: &str) {
        let key = self.key(volume);
        self[key].uses = Some(self.key(policy));
    }

    pub fn set_created(&mut self, id: &str, created: Timestamp) {
        let key = self.key(id);
        self[key].created = created;
    }

    /// Moves the creation time of everything back, for a client that reads the real clock.
    pub fn make_older(&mut self, by: Duration) {
        self.all.iter_mut().for_each(|it| it.created -= by);
    }

    /// Sets how many objects or volumes a page holds at most.
    pub fn set_page_size(&mut self, size: usize) {
        self.page_size = size.max(1);
    }

    /// Sets whether tags go on listing objects that are gone.
    pub fn set_stale_associations(&mut self, are_listed: bool) {
        self.has_stale_associations = are_listed;
    }

    /// Sets how long CNS lists a volume whose disk has gone with a VM.
    pub fn set_volume_lag(&mut self, lag: Duration) {
        self.volume_lag = lag;
    }
}
