//! What the audit must know about AWS's resources.

mod floor;
mod needs;

use std::collections::BTreeMap;

use crate::aws::{Cluster, Item, Kind, World};
use crate::common::{Audited, Facts, Key, Needs, Owner};

impl Audited for World {
    type Kind = Kind;
    type Cluster = Cluster;

    const OWN_TAG_PREFIX: &'static str = "tagsweep/";
    const REAPING_TAG: &'static str = "tagsweep/reaping";

    fn owner(cluster: &Cluster) -> Owner {
        cluster.owner
    }

    fn facts(&self) -> Vec<Facts<'_>> {
        let facts = self.all.iter().map(|it| Facts {
            owner: it.owner,
            parent: it.parent,
            tags: &it.tags,
            exists: it.exists(),
            is_alive: it.is_alive(),
            is_kept: it.is.kept,
            is_machine: it.kind == Kind::Instance,
            is_detail: it.kind.is_detail(),
        });
        facts.collect()
    }

    fn item(&self, key: Key) -> Item {
        let it = &self[key];
        let id = match (it.kind, it.parent) {
            (Kind::Record, Some(zone)) => format!("{} {} {}", self[zone].id, it.name, it.field("Type")),
            _ => it.id.clone(),
        };
        let name = match it.parent {
            Some(parent) if it.kind.is_detail() => format!("{} of {}", it.name, self[parent].name),
            _ => format!("{} {}", it.name, it.field("SetIdentifier")),
        };
        Item { kind: it.kind, id, name: name.trim().into(), note: String::new() }
    }

    fn shared_tags(&self) -> &BTreeMap<(Key, String), Owner> {
        &self.shares
    }

    fn needs(&self, going: &[bool], present: &[bool]) -> Needs {
        needs::of_survivors(self, going, present)
    }
}
