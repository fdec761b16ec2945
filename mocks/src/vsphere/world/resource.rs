//! One thing in a vCenter.

use std::time::Duration;

use jiff::Timestamp;

use crate::common::{Key, Owner, Tags};
use crate::vsphere::Kind;

/// The device key of the disk that is in a VM's own directory.
pub const OWN_DISK: u32 = 2000;

/// How far a resource is from being gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Alive,
    /// A task is deleting it.
    Dying,
    Gone,
}

/// A resource of any kind. Fields that mean nothing for its kind are empty.
pub struct Resource {
    pub kind: Kind,
    pub vcenter: &'static str,
    /// Its ID in audits.
    pub id: String,
    /// What its own API calls it: an object's ID, a UUID, a URN, a path, a group's name or a rule's key.
    pub wire_id: String,
    pub name: String,
    pub owner: Option<Owner>,
    pub state: State,
    pub created: Timestamp,
    /// Its folder or datacenter, a tag's category, or the compute cluster of a group or rule.
    pub parent: Option<Key>,
    /// A volume's policy, a rule's VM group, or the template of a linked clone.
    pub uses: Option<Key>,
    /// What a tag is on, or a group's VMs. Some may be gone.
    pub members: Vec<Key>,
    /// Custom attributes, a volume's labels, or the marks in a tag's description.
    pub tags: Tags,
    pub description: String,
    /// The path of a disk or volume, or of a VM's own disk.
    pub file: String,
    /// A test has said that it must stay.
    pub is_kept: bool,
    /// A task is running on it.
    pub is_busy: bool,
    pub vm: Vm,
    pub volume: Volume,
}

/// What only a VM or template has.
#[derive(Default)]
pub struct Vm {
    pub is_on: bool,
    pub is_orphaned: bool,
    pub has_snapshot: bool,
    pub has_lost_own_disk: bool,
    /// The disks and volumes that it holds beside its own, each after its device key.
    pub disks: Vec<(u32, Key)>,
}

/// What only a CNS volume has.
#[derive(Default)]
pub struct Volume {
    /// The IDs of the Kubernetes clusters that have registered it, the earliest first.
    pub clusters: Vec<String>,
    /// Its `keepAfterDeleteVm`.
    pub outlives_vm: bool,
    /// Until when CNS lists it, though its disk has gone with a VM.
    pub listed_until: Duration,
}

impl Resource {
    pub fn new(kind: Kind, vcenter: &'static str, name: impl Into<String>) -> Self {
        Self {
            kind,
            vcenter,
            id: String::new(),
            wire_id: String::new(),
            name: name.into(),
            owner: None,
            state: State::Alive,
            created: Timestamp::UNIX_EPOCH,
            parent: None,
            uses: None,
            members: Vec::new(),
            tags: Tags::new(),
            description: String::new(),
            file: String::new(),
            is_kept: false,
            is_busy: false,
            vm: Vm::default(),
            volume: Volume::default(),
        }
    }

    pub fn exists(&self) -> bool {
        self.state != State::Gone
    }

    pub fn is_alive(&self) -> bool {
        self.state == State::Alive
    }

    pub fn disks(&self) -> impl Iterator<Item = Key> {
        self.vm.disks.iter().map(|&(_, disk)| disk)
    }

    /// The path of a VM's files, without an ending.
    pub fn file_stem(&self) -> &str {
        self.file.trim_end_matches(".vmdk")
    }
}
