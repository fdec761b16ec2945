//! The volumes of Cloud Native Storage (CNS), which the CSI driver makes for persistent volumes.

use std::collections::{BTreeSet, HashSet};

use tagsweep_kit::paging::{self, Page};

use super::Pairs;
use crate::api::xml::{Element, ObjectRef, group, value};
use crate::api::{Category, Client, Fault, Request, Result};

const QUERY: &str = "CnsQueryVolume";
const VOLUMES_IN_A_PAGE: usize = 500;
/// A listing by offset can miss a volume when another is deleted meanwhile, so it is then made again, and the
/// passes are joined. A run ends only on a listing that follows its last delete.
const MOST_LISTINGS: usize = 3;
const PERSISTENT_VOLUME: &str = "PERSISTENT_VOLUME";

/// A volume, as it was read.
#[derive(Default)]
pub struct Volume {
    pub id: String,
    pub name: String,
    pub policy: String,
    pub megabytes: u64,
    /// A file volume is mounted over the network, so no machine's disks show who uses it.
    pub is_file: bool,
    /// Every container cluster ID in its metadata.
    pub clusters: BTreeSet<String>,
    /// The Kubernetes labels of its persistent volume and its claim.
    pub labels: Pairs,
}

impl Volume {
    fn of(volume: &Element) -> Volume {
        let parts = volume.at("metadata").map_or(&[][..], |metadata| &metadata.children);
        let clusters = parts.iter().map(|part| part.text_at("clusterId")).filter(|id| !id.is_empty());
        let labels =
            parts.iter().filter(|part| part.text_at("entityType") != "POD").flat_map(|part| part.all("labels"));
        Volume {
            id: volume.text_at("volumeId/id").into(),
            name: volume.text_at("name").into(),
            policy: volume.text_at("storagePolicyId").into(),
            megabytes: volume.text_at("backingObjectDetails/capacityInMb").parse().unwrap_or_default(),
            is_file: volume.text_at("volumeType") == "FILE",
            clusters: clusters.map(String::from).collect(),
            labels: labels.map(|label| (label.text_at("key").into(), label.text_at("value").into())).collect(),
        }
    }
}

/// Every volume of the vCenter, since another cluster's may be on this one's machines, or use its policy.
pub async fn list(client: &Client) -> Result<Vec<Volume>> {
    let mut volumes = Vec::new();
    for _ in 0..MOST_LISTINGS {
        let pages = query(client, &[], Volume::of).await?;
        let has_shrunk = pages.windows(2).any(|pair| pair[1].total < pair[0].total);
        volumes.splice(0..0, pages.into_iter().flat_map(|page| page.volumes));
        if !has_shrunk {
            break;
        }
    }
    let mut seen = HashSet::new();
    volumes.retain(|volume| seen.insert(volume.id.clone()));
    Ok(volumes)
}

/// These volumes, less those that are gone.
pub async fn read(client: &Client, ids: &[&str]) -> Result<Vec<Volume>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    Ok(query(client, ids, Volume::of).await?.into_iter().flat_map(|page| page.volumes).collect())
}

/// One page, and how many volumes there were in all when it was read.
struct VolumePage<T> {
    volumes: Vec<T>,
    total: u64,
}

/// With no IDs, it gives every volume.
async fn query<T>(client: &Client, ids: &[&str], keep: fn(&Element) -> T) -> Result<Vec<VolumePage<T>>> {
    let service = &client.volume_service().await?;
    let fetch = |offset: Option<u64>| async move {
        let cursor = group("cursor", [value("offset", offset.unwrap_or(0)), value("limit", VOLUMES_IN_A_PAGE)]);
        let filter = group("filter", ids.iter().map(|id| volume_id("volumeIds", id)).chain([cursor]));
        let response = client.call(&Request::soap(service.clone(), QUERY, &manager(), [filter])).await?;
        let result = response.at("returnval").ok_or_else(|| Fault::incomplete(QUERY, "result"))?;
        let [offset, total] =
            ["cursor/offset", "cursor/totalRecords"].map(|path| result.text_at(path).parse().unwrap_or(0));
        let page = VolumePage { volumes: result.all("volumes").map(keep).collect(), total };
        Ok(Page { items: vec![page], next: (offset < total).then_some(offset) })
    };
    paging::all_pages(fetch, || Fault::new(Category::Transient, QUERY, "the same page keeps coming back")).await
}

/// Deletes a volume with its disk. CNS refuses one that a machine holds.
pub async fn delete(client: &Client, id: &str) -> Result {
    change(client, "CnsDeleteVolume", id, vec![volume_id("volumeIds", id), value("deleteDisk", true)]).await
}

/// Sets a label of its persistent volume in CNS or, with no value, removes it there and from its claim.
pub async fn set_label(client: &Client, id: &str, key: &str, text: Option<&str>) -> Result {
    let found = query(client, &[id], Element::clone).await?.into_iter().flat_map(|page| page.volumes).next();
    let volume = found.ok_or_else(|| Fault::new(Category::NotFound, QUERY, "the volume is gone"))?;
    let metadata = volume.at("metadata").ok_or_else(|| Fault::incomplete(QUERY, "metadata"))?;
    let update =
        group("updateSpecs", [volume_id("volumeId", id), labelled(metadata, volume.text_at("name"), key, text)]);
    change(client, "CnsUpdateVolumeMetadata", id, vec![update]).await
}

/// The same metadata, but for one label. All else is sent back, since an update replaces what it names.
fn labelled(metadata: &Element, volume_name: &str, key: &str, text: Option<&str>) -> Element {
    let mut parts = metadata.children.clone();
    for part in &mut parts {
        part.children.retain(|field| field.name != "labels" || field.text_at("key") != key);
    }
    if let Some(text) = text {
        let is_the_volume = |part: &Element| part.text_at("entityType") == PERSISTENT_VOLUME;
        if !parts.iter().any(is_the_volume) {
            let cluster = value("clusterId", metadata.text_at("containerCluster/clusterId"));
            let fields = [value("entityName", volume_name), cluster, value("entityType", PERSISTENT_VOLUME)];
            let after_cluster = parts.iter().take_while(|part| part.name == "containerCluster").count();
            parts.insert(after_cluster, group("entityMetadata", fields).typed("CnsKubernetesEntityMetadata"));
        }
        let entity = parts.iter_mut().find(|part| is_the_volume(part)).expect("one has just been added");
        let after_name = entity.children.iter().take_while(|field| field.name == "entityName").count();
        entity.children.insert(after_name, group("labels", [value("key", key), value("value", text)]));
    }
    group("metadata", parts)
}

/// A task of CNS says "success" even when its work has failed. The fault is then in its result.
async fn change(client: &Client, method: &'static str, id: &str, arguments: Vec<Element>) -> Result {
    let request = Request::soap(client.volume_service().await?, method, &manager(), arguments);
    let result = match client.run(client.slot_for_task().await, &request).await {
        // Outside the volume's own result, this may be about any other object.
        Err(fault) if fault.category == Category::NotFound && !read(client, &[id]).await?.is_empty() => {
            return Err(Fault { category: Category::Refused, ..fault });
        }
        result => result?,
    };
    match result.all("volumeResults").find_map(|result| result.at("fault")) {
        Some(fault) => Err(Fault::of_localized(method, fault)),
        None if result.at("volumeResults").is_none() => Err(Fault::incomplete(method, "result")),
        None => Ok(()),
    }
}

fn manager() -> ObjectRef {
    ObjectRef::new("CnsVolumeManager", "cns-volume-manager")
}

fn volume_id(field: &str, id: &str) -> Element {
    group(field, [value("id", id)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn metadata() -> Element {
        let label = group("labels", [value("key", "app"), value("value", "db")]);
        let claim = [value("entityName", "data"), label, value("clusterId", "b"), value("entityType", "CLAIM")];
        let cluster = |field| group(field, [value("clusterId", "a")]);
        group(
            "metadata",
            [cluster("containerCluster"), group("entityMetadata", claim), cluster("containerClusterArray")],
        )
    }

    #[test]
    fn every_cluster_in_the_metadata_has_a_claim_to_the_volume() {
        assert_eq!(Vec::from_iter(Volume::of(&group("volumes", [metadata()])).clusters), ["a", "b"]);
    }

    #[test]
    fn a_label_is_set_once_and_removed_and_the_others_stay() {
        let labels = |metadata: &Element| Volume::of(&group("volumes", [metadata.clone()])).labels;
        let twice = labelled(&labelled(&metadata(), "pvc-1", "keep", Some("1")), "pvc-1", "keep", Some("2"));
        assert_eq!(labels(&twice), [("keep".into(), "2".into()), ("app".into(), "db".into())]);
        assert_eq!(labels(&labelled(&twice, "pvc-1", "keep", None)), labels(&metadata()));
    }
}
