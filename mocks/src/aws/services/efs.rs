//! EFS: file systems, mount targets and access points.

use serde_json::{Value, json};

use super::tagging::tag_list;
use super::{add_tags, encryption_key, json_reply, remove_tags};
use crate::aws::wire::{Failure, Outcome, Reply, Request, checked_batch, page, unknown_action};
use crate::aws::world::Key;
use crate::aws::{Kind, World};

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    let named = |world: &World, kind| find(world, request, kind, request.required("Id")?);
    let is_access_point = request.get("Id").is_some_and(|id| id.starts_with("fsap-"));
    let taggable = if is_access_point { Kind::AccessPoint } else { Kind::FileSystem };
    match request.action.as_str() {
        "DescribeFileSystems" => describe(world, request, Kind::FileSystem, "FileSystem"),
        "DescribeAccessPoints" => describe(world, request, Kind::AccessPoint, "AccessPoint"),
        "DescribeMountTargets" => {
            request.required("MountTargetId").or(request.required("FileSystemId"))?;
            describe(world, request, Kind::MountTarget, "MountTarget")
        }
        "DescribeMountTargetSecurityGroups" => {
            let groups: Vec<&str> = world.used_ids(named(world, Kind::MountTarget)?, Kind::SecurityGroup).collect();
            Ok(Reply::Json(json!({ "SecurityGroups": groups })))
        }
        "DeleteFileSystem" => delete(world, named(world, Kind::FileSystem)?),
        "DeleteMountTarget" => delete(world, named(world, Kind::MountTarget)?),
        "DeleteAccessPoint" => delete(world, named(world, Kind::AccessPoint)?),
        "TagResource" => {
            let input = request.json();
            let tags = input["Tags"].as_array().into_iter().flatten();
            let tags = tags.filter_map(|tag| Some((tag["Key"].as_str()?, tag["Value"].as_str()))).collect();
            add_tags(world, &[named(world, taggable)?], &checked_batch(tags, "Tags", 50)?)
        }
        "UntagResource" => remove_tags(world, &[named(world, taggable)?], &request.batch("tagKeys", 50)?),
        action => Err(unknown_action(action)),
    }
}

fn find(world: &World, request: &Request, kind: Kind, id: &str) -> Outcome<Key> {
    let code = match kind {
        Kind::FileSystem => "FileSystemNotFound",
        Kind::MountTarget => "MountTargetNotFound",
        _ => "AccessPointNotFound",
    };
    world.find(request.place, kind, id).ok_or_else(|| Failure::new(code, format!("'{id}' does not exist.")).status(404))
}

fn delete(world: &mut World, key: Key) -> Outcome {
    if world.is_blocked(key) {
        let message = format!("File system '{}' has mount targets created in it.", world[key].id);
        return Err(Failure::new("FileSystemInUse", message).status(409));
    }
    world.delete(key);
    Ok(Reply::Empty)
}

fn describe(world: &mut World, request: &Request, kind: Kind, noun: &str) -> Outcome {
    let (size, token, next_token) = match kind {
        Kind::AccessPoint => ("MaxResults", "NextToken", "NextToken"),
        _ => ("MaxItems", "Marker", "NextMarker"),
    };
    let size = world.core.injector.page_size(request.size(size, 100, usize::MAX)?.min(100));
    let start = request.start(token)?;
    let (keys, next) = match (request.get(&format!("{noun}Id")), request.get("FileSystemId")) {
        (Some(id), _) => (vec![find(world, request, kind, id)?], None),
        (None, Some(id)) => {
            page(world.users(find(world, request, Kind::FileSystem, id)?, kind).filter(|&key| key >= start), size)
        }
        (None, None) => page(world.list(request.place, kind, start), size),
    };
    let mut reply = json!({});
    reply[format!("{noun}s")] = keys.into_iter().map(|key| render(world, key, noun)).collect();
    if let Some(next) = next {
        reply[next_token] = next.to_string().into();
    }
    json_reply(reply)
}

fn render(world: &World, key: Key, noun: &str) -> Value {
    let it = &world[key];
    let used = |kind| world.used_ids(key, kind).next();
    let mut item = match it.kind {
        Kind::FileSystem => json!({
            "FileSystemArn": world.arn(key),
            "Name": it.name,
            "CreationToken": it.name,
            "CreationTime": it.created.as_second(),
            "NumberOfMountTargets": world.users(key, Kind::MountTarget).count(),
            "SizeInBytes": { "Value": 6144 },
            "KmsKeyId": encryption_key(world, it),
            "PerformanceMode": "generalPurpose",
            "Tags": tag_list(&it.tags),
        }),
        Kind::MountTarget => json!({
            "FileSystemId": used(Kind::FileSystem),
            "SubnetId": used(Kind::Subnet),
            "VpcId": used(Kind::Vpc),
            "NetworkInterfaceId": used(Kind::Interface),
        }),
        _ => json!({
            "AccessPointArn": world.arn(key),
            "FileSystemId": used(Kind::FileSystem),
            "Name": it.name,
            "Tags": tag_list(&it.tags),
        }),
    };
    item[format!("{noun}Id")] = it.id.as_str().into();
    item["OwnerId"] = world.location(key).account.as_str().into();
    item["LifeCycleState"] = it.phase("available", "deleting", "deleted").into();
    item
}
