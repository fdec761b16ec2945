//! Cloud Native Storage: the volumes of Kubernetes clusters.

use std::time::Duration;

use super::properties::DISK_MB;
use super::{returning, returning_task};
use crate::common::{Failure, Tags, Xml, xml};
use crate::vsphere::wire::soap::invalid_request;
use crate::vsphere::wire::{CNS_VERSION, Reply, Request};
use crate::vsphere::world::{Resource, Task, wait};
use crate::vsphere::{Kind, USER, World};

pub fn versions() -> Reply {
    let namespace =
        xml!["name" => "urn:vsan", "version" => CNS_VERSION].node("priorVersions", xml!["version" => "6.7"]);
    Reply::Document(xml![].node_with("namespaces", ("version", "1.0"), xml![].node("namespace", namespace)))
}

pub fn query(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let number = |path| request.method.text(path).parse::<usize>().ok();
    let limit = number("filter/cursor/limit").unwrap_or(world.page_size);
    if limit == 0 {
        return Err(invalid_request("The cursor's limit must be above 0."));
    }
    let size = world.core.injector.nonempty_page_size(limit.min(world.page_size));
    let volumes = matching(world, request);
    let start = number("filter/cursor/offset").unwrap_or_default().min(volumes.len());
    let end = volumes.len().min(start + size);
    let page = volumes[start..end].iter().map(|it| summary(it).and(details(world, it)));
    let cursor = xml!["offset" => end, "limit" => limit, "totalRecords" => volumes.len()];
    Ok(returning(xml![].repeat("volumes", page).node("cursor", cursor)))
}

pub fn query_all(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let volumes = matching(world, request).into_iter().map(summary);
    Ok(returning(xml![].repeat("volumes", volumes).node("cursor", xml!["offset" => 0, "limit" => 0])))
}

pub fn delete(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    if !request.method.is_true("deleteDisk") {
        return Err(invalid_request("Without deleteDisk the disk would stay, and no listing would show it."));
    }
    let id = request.method.text("volumeIds/id");
    let task = Task { volume: Some(id.into()), ..Task::new(request.vcenter) };
    let not_found = Failure::new("NotFound", "The object or item referred to could not be found.");
    let task_id = match world.find(request.vcenter, &format!("volume/{id}")) {
        None => {
            let records = world.all.iter_mut().filter(|it| it.vcenter == request.vcenter && it.wire_id == id);
            records.for_each(|it| it.volume.listed_until = Duration::ZERO);
            world.fail_task(task, not_found)
        }
        Some(key) if world.holder(key).is_some() => {
            world.fail_task(task, Failure::new("ResourceInUse", "The resource 'volume' is in use."))
        }
        // A second delete waits for the first, and then finds nothing.
        Some(key) if !world[key].is_alive() => {
            world.start_task(Task { fault: Some(not_found), ..task }, key, wait::DELETE_VOLUME, |_| {})
        }
        Some(key) => {
            world.begin_delete(key);
            world.start_task(task, key, wait::DELETE_VOLUME, move |world| world.finish_delete(key))
        }
    };
    Ok(returning_task(&task_id))
}

/// The labels that are sent replace the volume's.
pub fn update(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let id = request.method.text("updateSpecs/volumeId/id");
    let task = Task { volume: Some(id.into()), ..Task::new(request.vcenter) };
    let Some(key) = world.find(request.vcenter, &format!("volume/{id}")) else {
        return Ok(returning_task(&world.fail_task(task, Failure::new("NotFound", "The volume could not be found."))));
    };
    let sent = |field| request.method.texts(field).into_iter().map(String::from);
    let names = sent("updateSpecs/metadata/entityMetadata/labels/key");
    let labels: Tags = names.zip(sent("updateSpecs/metadata/entityMetadata/labels/value")).collect();
    for name in Vec::from_iter(world[key].tags.keys().chain(labels.keys()).cloned()) {
        world.change_mark(key, &name, labels.get(&name).map(String::as_str));
    }
    Ok(returning_task(&world.start_task(task, key, wait::RECONFIGURE, |_| {})))
}

fn matching<'w>(world: &'w World, request: &Request) -> Vec<&'w Resource> {
    let allows = |path, value: &str| {
        let wanted = request.method.texts(path);
        wanted.is_empty() || wanted.contains(&value)
    };
    let is_listed = |it: &&Resource| it.exists() || it.volume.listed_until > world.core.clock.elapsed();
    let passes = |it: &&Resource| {
        allows("filter/volumeIds/id", &it.wire_id)
            && allows("filter/names", &it.name)
            && allows("filter/storagePolicyId", it.uses.map_or("", |policy| &world[policy].wire_id))
            && it.volume.clusters.iter().any(|cluster| allows("filter/containerClusterIds", cluster))
    };
    let volumes = world.all.iter().filter(|it| it.kind == Kind::Volume && it.vcenter == request.vcenter);
    volumes.filter(is_listed).filter(passes).collect()
}

fn summary(it: &Resource) -> Xml {
    xml![].node("volumeId", xml!["id" => it.wire_id]).and(xml!["name" => it.name, "volumeType" => "BLOCK"])
}

fn details(world: &World, it: &Resource) -> Xml {
    let clusters = &it.volume.clusters;
    let cluster = |id: &String| xml!["clusterType" => "KUBERNETES", "clusterId" => id, "vSphereUser" => USER];
    let entity = xml!["entityName" => it.name]
        .repeat("labels", it.tags.iter().map(|(key, value)| xml!["key" => key, "value" => value]))
        .maybe("clusterId", clusters.last())
        .text("entityType", "PERSISTENT_VOLUME");
    let metadata = xml![]
        .maybe_node("containerCluster", clusters.first().map(cluster))
        .typed("entityMetadata", "CnsKubernetesEntityMetadata", entity)
        .repeat("containerClusterArray", clusters.iter().map(cluster));
    let backing = xml!["capacityInMb" => DISK_MB, "backingDiskId" => it.wire_id];
    xml![].maybe("storagePolicyId", it.uses.map(|policy| &world[policy].wire_id)).node("metadata", metadata).typed(
        "backingObjectDetails",
        "CnsBlockBackingDetails",
        backing,
    )
}
