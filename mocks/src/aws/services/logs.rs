//! CloudWatch Logs: log groups.

use serde_json::{Value, json};

use super::{Paging, add_tags, encryption_key, json_reply, remove_tags};
use crate::aws::wire::{Failure, Outcome, Reply, Request, unknown_action};
use crate::aws::world::{Key, Resource};
use crate::aws::{Kind, Protection, World};

const PAGING: Paging = Paging { token: "nextToken", size: "limit", default: 50, most: 50 };

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    match request.action.as_str() {
        "DescribeLogGroups" => describe(world, request),
        "DeleteLogGroup" => delete(world, request),
        "PutLogGroupDeletionProtection" => {
            let group = find(world, request, request.required("logGroupIdentifier")?)?;
            let is_on = request.required("deletionProtectionEnabled")? == "true";
            world.write_protection(group, Protection::Deletion, is_on);
            Ok(Reply::Empty)
        }
        "ListTagsForResource" => json_reply(json!({ "tags": world[by_arn(world, request)?].tags })),
        "TagResource" => add_tags(world, &[by_arn(world, request)?], &request.tag_map("tags")?),
        "UntagResource" => remove_tags(world, &[by_arn(world, request)?], &request.batch("tagKeys", 50)?),
        action => Err(unknown_action(action)),
    }
}

fn find(world: &World, request: &Request, name_or_arn: &str) -> Outcome<Key> {
    let missing = || Failure::new("ResourceNotFoundException", "The specified log group does not exist.");
    world.find(request.place, Kind::LogGroup, name_or_arn).ok_or_else(missing)
}

/// The calls about tags do not take the ARN that ends in `:*`, which a listing gives as `arn`.
fn by_arn(world: &World, request: &Request) -> Outcome<Key> {
    let arn = request.required("resourceArn")?;
    if !arn.starts_with("arn:") || arn.ends_with('*') {
        return Err(Failure::violation("ValidationException", "Invalid resourceArn"));
    }
    find(world, request, arn)
}

/// Checks that a name, or a part of one, has only the characters that a name may have.
fn checked_name(name: &str) -> Outcome<&str> {
    if name.chars().all(|character| character.is_ascii_alphanumeric() || "._-/#".contains(character)) {
        return Ok(name);
    }
    Err(Failure::violation("InvalidParameterException", format!("{name} cannot be in the name of a log group")))
}

fn describe(world: &mut World, request: &Request) -> Outcome {
    let prefix = checked_name(request.get("logGroupNamePrefix").unwrap_or_default())?;
    let pattern = checked_name(request.get("logGroupNamePattern").unwrap_or_default())?;
    if !prefix.is_empty() && !pattern.is_empty() {
        return Err(Failure::violation("InvalidParameterException", "A prefix and a pattern exclude each other"));
    }
    let is_wanted = |_: &World, group: &Resource| group.name.starts_with(prefix) && group.name.contains(pattern);
    let (groups, next) = PAGING.list(world, request, Kind::LogGroup, is_wanted)?;
    let render = |group: Key| if pattern.is_empty() { in_full(world, &world[group]) } else { in_brief(&world[group]) };
    json_reply(json!({ "logGroups": groups.into_iter().map(render).collect::<Value>(), "nextToken": next }))
}

/// All that a search by pattern tells.
fn in_brief(group: &Resource) -> Value {
    json!({ "logGroupName": group.name, "arn": format!("{}:*", group.id), "creationTime": group.created.as_millisecond() })
}

fn in_full(world: &World, group: &Resource) -> Value {
    let mut item = in_brief(group);
    item["logGroupArn"] = json!(group.id);
    item["kmsKeyId"] = json!(encryption_key(world, group));
    item["deletionProtectionEnabled"] = json!(group.is_protected());
    item
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let group = find(world, request, checked_name(request.required("logGroupName")?)?)?;
    if world[group].is_protected() {
        return Err(Failure::new("ValidationException", "Cannot delete log group with deletion protection enabled."));
    }
    world.delete(group);
    Ok(Reply::Empty)
}
