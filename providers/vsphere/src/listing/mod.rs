//! Reads a vCenter, and turns what it holds into the engine's resources.

mod disks;
mod drs;
mod inventory;
mod nodes;
mod obstacles;
mod read;
mod read_tags;
mod storage;
mod tagging;

use std::collections::{BTreeSet, HashMap, HashSet};

use tagsweep_api::{Gap, Id, Kind, Listing, Resource, Search, Size};

use self::read::Snapshot;
use crate::api::xml::ObjectRef;
use crate::facts::{Facts, Specifics};
use crate::objects::folders::Folder;
use crate::objects::machines::Disk;
use crate::objects::volumes::Volume;
use crate::vcenter::VCenter;

pub use self::storage::tags_of_volume;

/// vSphere nests folders far less deep. It only ends a walk if a reply has a loop.
const DEEPEST_FOLDER: usize = 100;

/// Any part that could not be read may hide what holds a disk or keeps a cluster, so it fails the whole listing.
pub async fn list(vcenters: &[VCenter], search: &Search) -> Listing {
    let snapshots = futures::future::join_all(vcenters.iter().map(|vcenter| read::all(vcenter, search))).await;
    let snapshots: Result<Vec<Snapshot>, Gap> = snapshots.into_iter().collect();
    let snapshots = match snapshots {
        Ok(snapshots) => snapshots,
        Err(gap) => return Listing { resources: Vec::new(), gaps: vec![gap] },
    };
    let mut had_control_plane = BTreeSet::new();
    for (vcenter, snapshot) in vcenters.iter().zip(&snapshots) {
        had_control_plane.extend(vcenter.note_control_planes(snapshot.clusters_with_control_plane()));
    }
    let mut resources = Vec::new();
    for (vcenter, snapshot) in vcenters.iter().zip(&snapshots) {
        let source = Source {
            vcenter,
            is_among_vcenters: vcenters.len() > 1,
            snapshot,
            folders: snapshot.folders.iter().map(|folder| (&folder.object, folder)).collect(),
            volumes: snapshot.volumes.iter().map(|volume| (volume.id.as_str(), volume)).collect(),
            tagged_clusters: snapshot.categories.iter().filter_map(|it| Some(it.tag.as_ref()?.name.as_str())).collect(),
            had_control_plane: &had_control_plane,
        };
        resources.extend(inventory::resources(&source));
        resources.extend(storage::resources(&source));
        resources.extend(drs::resources(&source));
        resources.extend(tagging::resources(&source));
        resources.extend(vcenter.detached_disks());
    }
    Listing { resources, gaps: Vec::new() }
}

/// What one vCenter's resources are made from.
struct Source<'a> {
    vcenter: &'a VCenter,
    is_among_vcenters: bool,
    snapshot: &'a Snapshot,
    folders: HashMap<&'a ObjectRef, &'a Folder>,
    volumes: HashMap<&'a str, &'a Volume>,
    /// The infra IDs of the clusters that have their tag here.
    tagged_clusters: HashSet<&'a str>,
    /// The clusters that have had a tagged master during this run, in any of its vCenters.
    had_control_plane: &'a BTreeSet<String>,
}

impl<'a> Source<'a> {
    /// This folder, and each that it is in.
    fn folders_above(&self, nearest: Option<&ObjectRef>) -> impl Iterator<Item = &'a Folder> + use<'a, '_> {
        let folder = |object: Option<&ObjectRef>| self.folders.get(object?).copied();
        std::iter::successors(folder(nearest), move |inner| folder(inner.parent.as_ref())).take(DEEPEST_FOLDER)
    }

    /// The CNS volume that this disk is.
    fn volume_of(&self, disk: &Disk) -> Option<&'a Volume> {
        self.volumes.get(disk.volume.as_deref()?).copied()
    }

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
