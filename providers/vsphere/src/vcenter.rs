//! One vCenter, and what a run remembers of it.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex};

use crate::api::Client;
use crate::objects::tags::TagCache;

/// A vCenter that has been reached.
pub struct VCenter {
    pub name: Arc<str>,
    pub client: Arc<Client>,
    pub tags: TagCache,
    /// CNS may go on listing a volume that is gone.
    deleted_volumes: Mutex<HashSet<String>>,
    /// The clusters that a listing of this run has shown to have tagged machines.
    had_machines: Mutex<BTreeSet<String>>,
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
            had_machines: Mutex::default(),
            marking: tokio::sync::Mutex::default(),
        }
    }

    pub fn note_deleted_volume(&self, id: &str) {
        self.deleted_volumes.lock().expect("no holder panics").insert(id.to_owned());
    }

    pub fn has_deleted_volume(&self, id: &str) -> bool {
        self.deleted_volumes.lock().expect("no holder panics").contains(id)
    }

    /// Adds these to the clusters that have had tagged machines, and gives all of those.
    pub fn note_machines_of(&self, clusters: impl Iterator<Item = String>) -> BTreeSet<String> {
        let mut known = self.had_machines.lock().expect("no holder panics");
        known.extend(clusters);
        known.clone()
    }
}
