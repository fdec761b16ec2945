//! The description of a cluster to build, and of one that has been built.

use serde_json::{Value, json};

use crate::common::Owner;
use crate::vsphere::{SECOND_VCENTER, USER, VCENTER, password};

/// Who made a cluster's folders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Folders {
    #[default]
    Own,
    /// The user. They have no tag, and clusters share them.
    Users,
}

/// Who made a cluster's VMs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Machines {
    #[default]
    Own,
    /// The user, in the user's folders. They have no tag, and are not the cluster's.
    Users,
    /// It is a remnant, with no VM or template.
    Gone,
}

/// What becomes of a volume when the VM that holds it is destroyed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnDestroy {
    /// It has `keepAfterDeleteVm`.
    #[default]
    Stays,
    Goes,
}

/// A cluster to build. It has one zone in each datacenter, and its nodes take the zones in turn.
#[derive(Clone, Debug, Default)]
pub struct ClusterSpec {
    pub infra_id: String,
    pub name: String,
    pub hours_old: u64,
    /// At least one.
    pub masters: usize,
    pub workers: usize,
    pub has_bootstrap: bool,
    /// One or two.
    pub vcenters: usize,
    /// In each vCenter.
    pub datacenters: usize,
    pub folders: Folders,
    pub machines: Machines,
    /// Without storage it has no policy and no volumes, and its tag is on no datastore.
    pub has_storage: bool,
    /// Each is attached to a node, if there is one.
    pub volumes: usize,
    pub detached_volumes: usize,
    pub on_destroy: OnDestroy,
    /// Volumes of the driver before CNS, each attached to a node.
    pub in_tree_disks: usize,
    /// Each zone has a VM group, and a rule that ties it to a host group.
    pub has_host_groups: bool,
}

impl ClusterSpec {
    /// A finished cluster of six nodes, two days old, which is named like its infra ID without the last part.
    pub fn new(infra_id: &str) -> Self {
        Self {
            infra_id: infra_id.into(),
            name: infra_id.rsplit_once('-').map_or(infra_id, |(name, _)| name).into(),
            hours_old: 48,
            masters: 3,
            workers: 3,
            vcenters: 1,
            datacenters: 1,
            has_storage: true,
            volumes: 2,
            ..Self::default()
        }
    }

    /// The same with one master, one worker and one volume.
    pub fn small(infra_id: &str) -> Self {
        Self { masters: 1, workers: 1, volumes: 1, ..Self::new(infra_id) }
    }

    /// A small cluster whose infra ID begins with this one's.
    pub fn neighbour(&self) -> Self {
        Self { has_host_groups: self.has_host_groups, ..Self::small(&format!("{}-b-7hq4z", self.infra_id)) }
    }

    /// A newer cluster with the same name.
    pub fn successor(&self) -> Self {
        Self { hours_old: 1, ..Self::small(&format!("{}-n8v2c", self.name)) }
    }
}

/// A cluster that has been built, with the IDs that its parts have in audits. Some of them may be the user's.
#[derive(Clone, Debug, Default)]
pub struct Cluster {
    pub infra_id: String,
    pub name: String,
    pub spec: ClusterSpec,
    /// One for each vCenter, as are the tags and policies.
    pub categories: Vec<String>,
    pub tags: Vec<String>,
    pub policies: Vec<String>,
    /// One for each zone, as are the templates, groups and rules.
    pub folders: Vec<String>,
    pub templates: Vec<String>,
    pub groups: Vec<String>,
    pub rules: Vec<String>,
    pub bootstrap: Option<String>,
    pub masters: Vec<String>,
    pub workers: Vec<String>,
    pub volumes: Vec<String>,
    pub detached_volumes: Vec<String>,
    pub in_tree_disks: Vec<String>,
    pub(in crate::vsphere) owner: Owner,
}

impl Cluster {
    /// Its `metadata.json`.
    pub fn metadata(&self) -> String {
        self.metadata_for(VCENTER)
    }

    /// The same, with the first vCenter at this address.
    pub fn metadata_for(&self, url: &str) -> String {
        let logins = [login(url, VCENTER), login(SECOND_VCENTER, SECOND_VCENTER)];
        self.file(json!({"VCenters": logins[..self.spec.vcenters]}))
    }

    /// The same with only the first vCenter, since a server on loopback cannot be reached as the second.
    pub fn metadata_on_loopback(&self, url: &str) -> String {
        self.file(json!({"VCenters": [login(url, VCENTER)]}))
    }

    /// The older form, which names only the first vCenter.
    pub fn old_metadata(&self) -> String {
        self.file(login(VCENTER, VCENTER))
    }

    fn file(&self, mut vsphere: Value) -> String {
        vsphere["terraform_platform"] = json!("vsphere");
        let cluster_id = format!("5c1f3b0e-7d42-4a69-9b18-{:012x}", self.owner);
        json!({"clusterName": self.name, "clusterID": cluster_id, "infraID": self.infra_id, "vsphere": vsphere})
            .to_string()
    }
}

fn login(address: &str, vcenter: &str) -> Value {
    json!({"vCenter": address, "username": USER, "password": password(vcenter)})
}
