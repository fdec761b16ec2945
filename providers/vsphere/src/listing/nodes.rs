//! Finds the untagged virtual machines on which a cluster may run, as one does that was installed on the user's own.

use std::collections::BTreeMap;

use tagsweep_api::conventions::Tag;

use super::Source;
use super::disks::file_name;
use crate::conventions::keys::{self, NodeSign};
use crate::conventions::names;
use crate::objects::machines::Machine;

/// What ties this untagged machine to each cluster whose control plane has no tag. Where the installer has made and
/// tagged the control plane, it has tagged every node, and an untagged machine is somebody else's.
pub fn signs_on(source: &Source<'_>, machine: &Machine) -> Vec<Tag> {
    if machine.is_template() || !source.snapshot.owners_of(&machine.object).is_empty() {
        return Vec::new();
    }
    let mut signs = BTreeMap::new();
    signs.extend(clusters_of_volumes(source, machine).map(|cluster| (cluster, NodeSign::HoldsVolume)));
    signs.extend(clusters_of_folders(source, machine).map(|cluster| (cluster, NodeSign::IsInFolder)));
    signs.extend(cluster_of_name(source, machine).map(|cluster| (cluster, NodeSign::IsNamedAsMaster)));
    signs.retain(|cluster, _| !source.had_control_plane.contains(*cluster));
    signs.into_iter().map(|(cluster, sign)| keys::sign_of_node(cluster, sign)).collect()
}

fn clusters_of_volumes<'a>(source: &'a Source<'_>, machine: &'a Machine) -> impl Iterator<Item = &'a str> {
    let of_cns = machine.disks().iter().filter_map(|disk| source.volume_of(disk)).flat_map(|volume| &volume.clusters);
    let of_in_tree = machine.disks().iter().filter_map(|disk| names::cluster_of_in_tree_volume(file_name(disk.base())));
    of_cns.map(String::as_str).chain(of_in_tree.filter(|cluster| source.tagged_clusters.contains(cluster)))
}

/// The installer's guide has the user make a folder that is named after the infra ID.
fn clusters_of_folders<'a>(source: &'a Source<'_>, machine: &'a Machine) -> impl Iterator<Item = &'a str> {
    let untagged =
        source.folders_above(machine.folder.as_ref()).filter(|it| source.snapshot.owners_of(&it.object).is_empty());
    untagged.map(|folder| folder.name.as_str()).filter(|name| source.tagged_clusters.contains(name))
}

/// A failed install may leave a clone without its tag, but that one has never been powered on.
fn cluster_of_name<'a>(source: &Source<'_>, machine: &'a Machine) -> Option<&'a str> {
    names::cluster_of_master(&machine.name)
        .filter(|cluster| !machine.is_off && source.tagged_clusters.contains(cluster))
}
