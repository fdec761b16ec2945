//! What the audit must know about a vCenter's resources.

mod floor;
mod needs;

use std::collections::BTreeMap;

use crate::common::{Audited, Facts, Key, Needs, Owner};
use crate::vsphere::{Cluster, Item, Kind, World};

/// No mark on vSphere says that a cluster shares a resource.
static SHARED_TAGS: BTreeMap<(Key, String), Owner> = BTreeMap::new();

impl Audited for World {
    type Kind = Kind;
    type Cluster = Cluster;

    const OWN_TAG_PREFIX: &'static str = "tagsweep/";
    const REAPING_TAG: &'static str = "tagsweep/reaping";

    fn owner(cluster: &Cluster) -> Owner {
        cluster.owner
    }

    fn facts(&self) -> Vec<Facts<'_>> {
        let facts = self.all.iter().zip(needs::kept(self)).map(|(it, is_kept)| Facts {
            owner: it.owner,
            parent: None,
            tags: &it.tags,
            exists: it.exists(),
            is_alive: it.is_alive(),
            is_kept,
            is_machine: it.kind == Kind::Machine,
            is_detail: false,
        });
        facts.collect()
    }

    fn item(&self, key: Key) -> Item {
        let it = &self[key];
        Item { kind: it.kind, id: it.id.clone(), name: it.name.clone(), note: String::new() }
    }

    fn shared_tags(&self) -> &BTreeMap<(Key, String), Owner> {
        &SHARED_TAGS
    }

    fn needs(&self, going: &[bool], present: &[bool]) -> Needs {
        needs::of_survivors(self, going, present)
    }
}
