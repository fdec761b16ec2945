//! Other people's things, in and around a cluster. Each method returns the ID of what it adds.

use crate::common::Key;
use crate::vsphere::{Cluster, Kind, VCENTER, World};

impl World {
    /// A running VM in any folder.
    pub fn add_vm(&mut self, folder: &str, name: &str) -> String {
        let vm = self.new_vm(Kind::Machine, self.key(folder), name);
        self.id(vm)
    }

    pub fn add_folder(&mut self, parent: &str, name: &str) -> String {
        let folder = self.child(Kind::Folder, self.key(parent), name);
        self.id(folder)
    }

    /// A VM in the cluster's first folder.
    pub fn add_stranger(&mut self, cluster: &Cluster) -> String {
        self.add_vm(&cluster.folders[0], "bastion")
    }

    /// A VM in a new folder inside the cluster's first.
    pub fn add_stranger_in_subfolder(&mut self, cluster: &Cluster) -> String {
        let folder = self.add_folder(&cluster.folders[0], "tools");
        self.add_vm(&folder, "jump-host")
    }

    /// A VM outside every cluster's folder.
    pub fn add_outsider(&mut self, name: &str) -> String {
        let vm = self.outsider(name);
        self.id(vm)
    }

    /// A VM outside every cluster's folder, to which a volume of the first vCenter is moved.
    pub fn add_holder(&mut self, volume: &str) -> String {
        let vm = self.add_outsider(&format!("backup-proxy-{}", self.key(volume)));
        self.attach(&vm, volume);
        vm
    }

    /// A plain disk from another directory, on this VM.
    pub fn add_borrowed_disk(&mut self, vm: &str) -> String {
        let disk = self.new_disk(self.key(vm), "team-data", &format!("archive-{}", self.all.len()));
        self.id(disk)
    }

    /// A volume that the cluster made, and that the cluster with this ID has taken over. It has no policy.
    pub fn add_adopted_volume(&mut self, cluster: &Cluster, adopter: &str) -> String {
        let id = self.add_volume(cluster);
        let key = self.key(&id);
        (self[key].owner, self[key].uses) = (None, None);
        self[key].volume.clusters.push(adopter.into());
        id
    }

    /// A clone in the cluster's first folder that is named like a node, is off, and never got the tag.
    pub fn add_untagged_clone(&mut self, cluster: &Cluster) -> String {
        let id = self.add_vm(&cluster.folders[0], &format!("{}-worker-0-zzzzz", cluster.infra_id));
        self.set_power(&id, false);
        id
    }

    /// Puts an administrator's tag on an object, and returns the tag.
    pub fn add_admin_tag(&mut self, object: &str, category: &str, name: &str) -> String {
        let tag = self.put_tag(self.key(object), category, name);
        self.id(tag)
    }

    /// A tag with the cluster's name in another category. Returns the VM that it is on.
    pub fn add_same_tag_name(&mut self, cluster: &Cluster) -> String {
        let vm = self.add_outsider("billing-db");
        self.add_admin_tag(&vm, "projects", &cluster.infra_id);
        vm
    }

    /// Another tag in the cluster's first category, on somebody's VM.
    pub fn add_tag_in_category(&mut self, cluster: &Cluster) -> String {
        let vm = self.add_outsider("monitoring");
        self.add_admin_tag(&vm, &self.name_of(&cluster.categories[0]), "monitored")
    }

    /// Two VM groups with their rules. One begins with the infra ID and holds somebody's VM. The other only contains
    /// the ID, and is empty.
    pub fn add_look_alike_groups(&mut self, cluster: &Cluster) -> Vec<String> {
        let (compute, vm) = (self.datacenter(VCENTER, 0).compute, self.outsider("licence-server"));
        let (group, rule) = self.new_group(compute, &format!("{}-licences", cluster.infra_id));
        self[group].members.push(vm);
        let (empty_group, its_rule) = self.new_group(compute, &format!("old-{}-hosts", cluster.infra_id));
        [group, rule, empty_group, its_rule].map(|key| self.id(key)).into()
    }

    /// A tag, groups, rules, a VM, an empty folder and a policy, all named after the cluster.
    pub fn add_look_alikes(&mut self, cluster: &Cluster) {
        let (infra_id, vm_folder) = (&cluster.infra_id, self.datacenter(VCENTER, 0).vm_folder);
        self.add_same_tag_name(cluster);
        self.add_look_alike_groups(cluster);
        self.outsider(&format!("notes-on-{infra_id}"));
        self.child(Kind::Folder, vm_folder, &format!("{infra_id}-archive"));
        self.ensure(Kind::Policy, VCENTER, None, &format!("copy-of-openshift-storage-policy-{infra_id}"));
    }

    pub fn add_unrelated_vms(&mut self, count: usize) {
        for _ in 0..count {
            self.outsider(&format!("app-{}", self.all.len()));
        }
    }

    /// Each has one tag.
    pub fn add_unrelated_categories(&mut self, count: usize) {
        for _ in 0..count {
            let category = self.ensure(Kind::Category, VCENTER, None, &format!("team-{}", self.all.len()));
            self.child(Kind::Tag, category, "production");
        }
    }

    fn outsider(&mut self, name: &str) -> Key {
        let vm_folder = self.datacenter(VCENTER, 0).vm_folder;
        let folder = self.child(Kind::Folder, vm_folder, "corp");
        self.new_vm(Kind::Machine, folder, name)
    }
}
