//! One vCenter, and what a run remembers of it.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex};

use tagsweep_api::Resource;

use crate::api::Client;
use crate::objects::tags::TagCache;

/// A vCenter that has been reached.
pub struct VCenter {
    pub name: Arc<str>,
    pub client: Arc<Client>,
    pub tags: TagCache,
    /// CNS may go on listing a volume that is gone.
    deleted_volumes: Mutex<HashSet<String>>,
    /// The in-tree volumes that this run has kept. No listing shows a disk that no machine holds.
    detached_disks: Mutex<Vec<Resource>>,
    /// The clusters that a listing of this run has shown to have a tagged master.
    had_control_plane: Mutex<BTreeSet<String>>,
    /// Held while marks are read, changed and written back.
    pub marking: tokio::sync::Mutex<()>,
}

impl VCenter {
    pub fn new(client: Arc<Client>) -> VCenter {
        VCenter {
            name: client.name().into(),
            client,
            tags: TagCache::default(),
            deleted_volumes: Mutex::default(),
            detached_disks: Mutex::default(),
            had_control_plane: Mutex::default(),
            marking: tokio::sync::Mutex::default(),
        }
    }

    pub fn note_deleted_volume(&self, id: &str) {
        self.deleted_volumes.lock().expect("no holder panics").insert(id.to_owned());
    }

    pub fn has_deleted_volume(&self, id: &str) -> bool {
        self.deleted_volumes.lock().expect("no holder panics").contains(id)
    }

    pub fn note_detached(&self, disk: &Resource) {
        self.detached_disks.lock().expect("no holder panics").push(Resource { links: Vec::new(), ..disk.clone() });
    }

    pub fn detached_disks(&self) -> Vec<Resource> {
        self.detached_disks.lock().expect("no holder panics").clone()
    }

    /// Adds these to the clusters that have had a tagged master, and gives all of those.
    pub fn note_control_planes(&self, clusters: impl Iterator<Item = String>) -> BTreeSet<String> {
        let mut known = self.had_control_plane.lock().expect("no holder panics");
        known.extend(clusters);
        known.clone()
    }
}
