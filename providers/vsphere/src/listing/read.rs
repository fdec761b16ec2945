//! Makes the calls of one listing of one vCenter.

use std::collections::HashMap;

use futures::future::{join, join4};
use tagsweep_api::{Gap, Search};

use super::read_tags::{ClusterCategory, cluster_categories, other_tags, tagged_objects};
use crate::api::xml::ObjectRef;
use crate::api::{Category, Client, Fault, Result};
use crate::conventions::names;
use crate::objects::Pairs;
use crate::objects::attributes::{self, Definition, Values};
use crate::objects::drs::{self, ComputeCluster};
use crate::objects::folders::{self, Folder};
use crate::objects::machines::{self, Machine};
use crate::objects::policies::{self, Policy};
use crate::objects::volumes::{self, Volume};
use crate::vcenter::VCenter;

/// A read of several calls is made again from its start if one fails: a view or a page may have died with its
/// session, and a policy or a tag may have gone between two calls.
const MOST_READS: usize = 3;
const CLUSTER_TAGS: &str = "the clusters' tags";
const OTHER_TAGS: &str = "the other tags";

/// All that one listing has read of a vCenter.
#[derive(Default)]
pub struct Snapshot {
    pub machines: Vec<Machine>,
    pub folders: Vec<Folder>,
    pub compute_clusters: Vec<ComputeCluster>,
    pub attributes: HashMap<String, Definition>,
    pub volumes: Vec<Volume>,
    pub policies: Vec<Policy>,
    pub categories: Vec<ClusterCategory>,
    /// By object, the clusters whose tags it has.
    pub owners: HashMap<ObjectRef, Vec<String>>,
    /// The other tags on the objects of the clusters that are sought: each one's category and name.
    pub other_tags: HashMap<ObjectRef, Pairs>,
}

impl Snapshot {
    pub fn owners_of(&self, object: &ObjectRef) -> &[String] {
        self.owners.get(object).map_or(&[], Vec::as_slice)
    }

    /// Takes objects, each with a cluster whose tag it has. Returns whether any was new.
    fn add_owners(&mut self, tagged: Vec<(ObjectRef, String)>) -> bool {
        let mut has_new = false;
        for (object, infra_id) in tagged {
            let owners = self.owners.entry(object).or_default();
            if !owners.contains(&infra_id) {
                owners.push(infra_id);
                has_new = true;
            }
        }
        has_new
    }

    /// The clusters that have a master with their tag.
    pub fn clusters_with_control_plane(&self) -> impl Iterator<Item = String> {
        let masters = self.machines.iter().filter(|machine| names::cluster_of_master(&machine.name).is_some());
        masters.flat_map(|master| self.owners_of(&master.object)).cloned()
    }

    /// An object's custom attributes, by their names.
    pub fn named(&self, values: Option<&Values>) -> Pairs {
        let named = |(key, value): (&String, &String)| Some((self.attributes.get(key)?.name.clone(), value.clone()));
        values.into_iter().flatten().filter_map(named).collect()
    }
}

pub async fn all(vcenter: &VCenter, search: &Search) -> std::result::Result<Snapshot, Gap> {
    let client = &*vcenter.client;
    // A machine that is destroyed, or made, between two reads must not seem to be somebody's untagged one. So what has
    // the clusters' tags is read both before the inventory and after it.
    let tags_and_inventory = async {
        let categories = read_part(CLUSTER_TAGS, || cluster_categories(vcenter, search)).await?;
        let before = read_part(CLUSTER_TAGS, || tagged_objects(client, &categories)).await?;
        let inventory = read_part("the virtual machines and folders", || inventory(client)).await?;
        let mut snapshot = Snapshot { categories, ..inventory };
        snapshot.add_owners(before);
        let (after, mut others) = join(
            read_part(CLUSTER_TAGS, || tagged_objects(client, &snapshot.categories)),
            read_part(OTHER_TAGS, || other_tags(vcenter, &snapshot, search)),
        )
        .await;
        if snapshot.add_owners(after?) {
            others = read_part(OTHER_TAGS, || other_tags(vcenter, &snapshot, search)).await;
        }
        Ok(Snapshot { other_tags: others?, ..snapshot })
    };
    let (tagged, attributes, volumes, policies) = join4(
        tags_and_inventory,
        read_part("the custom attributes", || attributes::definitions(client)),
        read_part("the CNS volumes", || volumes::list(client)),
        read_part("the storage policies", || policies::list(client)),
    )
    .await;
    let tagged = tagged?;
    let mut snapshot = Snapshot { attributes: attributes?, volumes: volumes?, policies: policies?, ..tagged };
    snapshot.volumes.retain(|volume| !vcenter.has_deleted_volume(&volume.id));
    Ok(snapshot)
}

async fn read_part<T, Read>(what: &'static str, read: impl Fn() -> Read) -> std::result::Result<T, Gap>
where
    Read: Future<Output = Result<T>>,
{
    let may_pass =
        |fault: &Fault| matches!(fault.category, Category::NotFound | Category::Refused | Category::SessionEnded);
    let mut result = read().await;
    for _ in 1..MOST_READS {
        if result.as_ref().is_err_and(may_pass) {
            result = read().await;
        }
    }
    result.map_err(|fault| Gap { what, essential: true, problem: fault.problem() })
}

/// An object of any of the types that one view shows.
enum InventoryObject {
    Machine(Machine),
    Folder(Folder),
    ComputeCluster(ComputeCluster),
}

/// Only the disks of all machines tell who holds a volume, so no search narrows this.
async fn inventory(client: &Client) -> Result<Snapshot> {
    let objects = client.read_all(&[machines::WANTED, folders::WANTED, drs::WANTED], |object| {
        match object.reference().object_type.as_str() {
            "VirtualMachine" => Machine::of(&object).map(InventoryObject::Machine),
            "ClusterComputeResource" => ComputeCluster::of(&object).map(InventoryObject::ComputeCluster),
            // A datastore cluster is a folder too.
            _ => Folder::of(&object).map(InventoryObject::Folder),
        }
    });
    let mut snapshot = Snapshot::default();
    for object in objects.await? {
        match object {
            InventoryObject::Machine(machine) => snapshot.machines.push(machine),
            InventoryObject::Folder(folder) => snapshot.folders.push(folder),
            InventoryObject::ComputeCluster(cluster) => snapshot.compute_clusters.push(cluster),
        }
    }
    Ok(snapshot)
}
