//! Makes the calls of one listing of one vCenter.

use std::collections::{BTreeSet, HashMap};

use futures::future::{join, join4};
use tagsweep_api::{Gap, Search};
use tagsweep_kit::batch::each;

use crate::api::xml::ObjectRef;
use crate::api::{Category, Client, Fault, Result};
use crate::conventions::keys;
use crate::objects::Pairs;
use crate::objects::attributes::{self, Definition};
use crate::objects::drs::{self, ComputeCluster};
use crate::objects::folders::{self, Folder};
use crate::objects::machines::{self, Machine};
use crate::objects::policies::{self, Policy};
use crate::objects::tags::{self, Described, Sort};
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

/// A category that is named as a cluster's would be.
pub struct ClusterCategory {
    pub infra_id: String,
    pub category: Described,
    pub tag_ids: Vec<String>,
    /// Its tag that has the infra ID as its name.
    pub tag: Option<Described>,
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

    pub fn clusters_with_machines(&self) -> impl Iterator<Item = String> {
        let machines = self.machines.iter().filter(|machine| !machine.is_template());
        machines.flat_map(|machine| self.owners_of(&machine.object)).cloned()
    }
}

pub async fn all(vcenter: &VCenter, search: &Search) -> std::result::Result<Snapshot, Gap> {
    let client = &*vcenter.client;
    // A machine that is destroyed, or made, between two reads must not seem to be somebody's untagged one. So what has
    // the clusters' tags is read both before the inventory and after it.
    let tags_and_inventory = async {
        let categories = part(CLUSTER_TAGS, || cluster_categories(vcenter, search)).await?;
        let before = part(CLUSTER_TAGS, || tagged_objects(client, &categories)).await?;
        let inventory = part("the virtual machines and folders", || inventory(client)).await?;
        let mut snapshot = Snapshot { categories, ..inventory };
        snapshot.add_owners(before);
        let (after, mut others) = join(
            part(CLUSTER_TAGS, || tagged_objects(client, &snapshot.categories)),
            part(OTHER_TAGS, || other_tags(vcenter, &snapshot, search)),
        )
        .await;
        if snapshot.add_owners(after?) {
            others = part(OTHER_TAGS, || other_tags(vcenter, &snapshot, search)).await;
        }
        Ok(Snapshot { other_tags: others?, ..snapshot })
    };
    let (tagged, attributes, volumes, policies) = join4(
        tags_and_inventory,
        part("the custom attributes", || attributes::definitions(client)),
        part("the CNS volumes", || volumes::list(client)),
        part("the storage policies", || policies::list(client)),
    )
    .await;
    let tagged = tagged?;
    let mut snapshot = Snapshot { attributes: attributes?, volumes: volumes?, policies: policies?, ..tagged };
    snapshot.volumes.retain(|volume| !vcenter.has_deleted_volume(&volume.id));
    Ok(snapshot)
}

async fn part<T, Read>(what: &'static str, read: impl Fn() -> Read) -> std::result::Result<T, Gap>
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

fn is_sought(search: &Search, infra_id: &str) -> bool {
    search.marks.is_empty() || search.marks.iter().any(|(key, _)| keys::cluster_of_key(key) == Some(infra_id))
}

/// Every cluster's category and tag, since another cluster's may be on this one's machines.
async fn cluster_categories(vcenter: &VCenter, search: &Search) -> Result<Vec<ClusterCategory>> {
    let all = tags::read_names(vcenter, Sort::Category, tags::category_ids(&vcenter.client).await?).await?;
    let named = all.into_iter().filter_map(|it| Some((keys::cluster_of_category(&it.name)?.to_owned(), it))).collect();
    let read = each(named, |(infra_id, category)| cluster_category(vcenter, search, infra_id, category)).await?;
    Ok(read.into_iter().flatten().collect())
}

/// Each object that has a cluster's tag, with that cluster.
async fn tagged_objects(client: &Client, categories: &[ClusterCategory]) -> Result<Vec<(ObjectRef, String)>> {
    let (tag_ids, clusters): (Vec<_>, Vec<_>) =
        categories.iter().filter_map(|it| Some((it.tag.as_ref()?.id.clone(), &it.infra_id))).unzip();
    let mut by_tag = tags::objects_with(client, &tag_ids).await?;
    let mut tagged = Vec::new();
    for (tag, cluster) in tag_ids.iter().zip(clusters) {
        tagged.extend(by_tag.remove(tag).into_iter().flatten().map(|object| (object, cluster.clone())));
    }
    Ok(tagged)
}

/// `None` if it has gone meanwhile.
async fn cluster_category(
    vcenter: &VCenter,
    search: &Search,
    infra_id: String,
    category: Described,
) -> Result<Option<ClusterCategory>> {
    let Some(tag_ids) = tags::ids_in(&vcenter.client, &category.id).await? else { return Ok(None) };
    let is_its_tag = |tag: &Described| tag.name == infra_id;
    let known = tag_ids.iter().filter_map(|id| vcenter.tags.get(id)).find(is_its_tag);
    let tag = match known {
        // Its description holds marks, which may have changed.
        Some(known) if is_sought(search, &infra_id) => tags::read(vcenter, Sort::Tag, &known.id).await?,
        Some(known) => Some(known),
        None => tags::read_names(vcenter, Sort::Tag, tag_ids.clone()).await?.into_iter().find(is_its_tag),
    };
    Ok(Some(ClusterCategory { infra_id, category, tag_ids, tag }))
}

async fn other_tags(vcenter: &VCenter, snapshot: &Snapshot, search: &Search) -> Result<HashMap<ObjectRef, Pairs>> {
    let objects = snapshot.machines.iter().map(|it| &it.object).chain(snapshot.folders.iter().map(|it| &it.object));
    let sought = objects.filter(|object| snapshot.owners_of(object).iter().any(|owner| is_sought(search, owner)));
    let by_object = tags::tags_on(&vcenter.client, &Vec::from_iter(sought.cloned())).await?;

    let ids = BTreeSet::from_iter(by_object.values().flatten().cloned());
    let found = tags::read_names(vcenter, Sort::Tag, ids.into_iter().collect()).await?;
    let categories = BTreeSet::from_iter(found.iter().map(|tag| tag.category_id.clone()));
    tags::read_names(vcenter, Sort::Category, categories.into_iter().collect()).await?;
    let pair = |id: &String| {
        let tag = vcenter.tags.get(id)?;
        let category = vcenter.tags.get(&tag.category_id)?;
        (keys::cluster_of_category(&category.name) != Some(&tag.name)).then_some((category.name, tag.name))
    };
    Ok(by_object.into_iter().map(|(object, ids)| (object, ids.iter().filter_map(pair).collect())).collect())
}
