//! Reads a vCenter, and turns what it holds into the engine's resources.

mod disks;
mod drs;
mod inventory;
mod read;
mod storage;
mod tagging;

use std::collections::{BTreeSet, HashMap};

use tagsweep_api::{Gap, Id, Kind, Listing, Resource, Search, Size};

use self::read::Snapshot;
use crate::api::xml::ObjectRef;
use crate::facts::{Facts, Specifics};
use crate::objects::folders::Folder;
use crate::vcenter::VCenter;

pub use self::storage::tags_of_volume;

/// Any part that could not be read may hide what holds a disk or keeps a cluster, so it fails the whole listing.
pub async fn list(vcenters: &[VCenter], search: &Search) -> Listing {
    let snapshots = futures::future::join_all(vcenters.iter().map(|vcenter| read::all(vcenter, search))).await;
    let snapshots: Result<Vec<Snapshot>, Gap> = snapshots.into_iter().collect();
    let snapshots = match snapshots {
        Ok(snapshots) => snapshots,
        Err(gap) => return Listing { resources: Vec::new(), gaps: vec![gap] },
    };
    let with_machines =
        |(vcenter, snapshot): (&VCenter, &Snapshot)| vcenter.note_machines_of(snapshot.clusters_with_machines());
    let had_machines = vcenters.iter().zip(&snapshots).flat_map(with_machines).collect();
    let mut resources = Vec::new();
    for (vcenter, snapshot) in vcenters.iter().zip(&snapshots) {
        let folders = snapshot.folders.iter().map(|folder| (&folder.object, folder)).collect();
        let is_among_vcenters = vcenters.len() > 1;
        let source = Source { vcenter, is_among_vcenters, snapshot, folders, had_machines: &had_machines };
        resources.extend(inventory::resources(&source));
        resources.extend(storage::resources(&source));
        resources.extend(drs::resources(&source));
        resources.extend(tagging::resources(&source));
    }
    Listing { resources, gaps: Vec::new() }
}

/// What one vCenter's resources are made from.
struct Source<'a> {
    vcenter: &'a VCenter,
    is_among_vcenters: bool,
    snapshot: &'a Snapshot,
    folders: HashMap<&'a ObjectRef, &'a Folder>,
    /// The clusters that have had tagged machines during this run, in any of its vCenters.
    had_machines: &'a BTreeSet<String>,
}

impl Source<'_> {
    /// Two vCenters give out the same IDs, so a resource's begins with its vCenter's name.
    fn id(&self, within_vcenter: &str) -> Id {
        format!("{}/{within_vcenter}", self.vcenter.name).into()
    }

    fn volume_id(&self, id: &str) -> Id {
        self.id(&format!("volume/{id}"))
    }

    fn resource(&self, kind: &'static Kind, id: Id, name: &str, specifics: Specifics, size: Size) -> Resource {
        let (vcenter, is_among_vcenters) = (self.vcenter.name.clone(), self.is_among_vcenters);
        Resource::new(kind, id).named(name).with_handle(Facts { vcenter, is_among_vcenters, size, specifics })
    }
}
