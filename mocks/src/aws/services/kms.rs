//! KMS: keys, whose delete can only be scheduled.

use serde_json::{Value, json};

use super::{Paging, add_tags, json_reply, remove_tags};
use crate::aws::wire::{Failure, Outcome, Request, checked_batch, page, unknown_action};
use crate::aws::world::{Key, Resource};
use crate::aws::{Kind, World};

const PAGING: Paging = Paging { token: "Marker", size: "Limit", default: 100, most: 1000 };

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    match request.action.as_str() {
        "ListKeys" => list(world, request),
        "DescribeKey" => json_reply(json!({ "KeyMetadata": render(world, named(world, request)?) })),
        "ListAliases" => list_aliases(world, request),
        "ListResourceTags" => list_tags(world, request),
        "ScheduleKeyDeletion" => schedule_delete(world, request),
        "TagResource" => {
            let read =
                |tag: &String| (request.member(tag, "TagKey").unwrap_or_default(), request.member(tag, "TagValue"));
            let tags = checked_batch(request.structures("Tags").iter().map(read).collect(), "Tags", 50)?;
            add_tags(world, &[changeable(world, request)?], &tags)
        }
        "UntagResource" => remove_tags(world, &[customers(world, request)?], &request.batch("TagKeys", 50)?),
        action => Err(unknown_action(action)),
    }
}

/// The key that the request gives by id or by ARN.
fn named(world: &World, request: &Request) -> Outcome<Key> {
    let id = request.required("KeyId")?;
    let found = world.list(request.place, Kind::Key, 0).find(|&key| world[key].id == id || world[key].short_id() == id);
    found.ok_or_else(|| Failure::new("NotFoundException", format!("Key '{id}' does not exist")))
}

fn manager(key: &Resource) -> &str {
    key.optional("KeyManager").unwrap_or("CUSTOMER")
}

/// The same, unless AWS manages it: the policy of such a key lets the account do little more than describe it.
fn customers(world: &World, request: &Request) -> Outcome<Key> {
    let key = named(world, request)?;
    if manager(&world[key]) == "AWS" {
        let message = format!("No resource-based policy allows kms:{} on {}", request.action, world[key].id);
        return Err(Failure::new("AccessDeniedException", message));
    }
    Ok(key)
}

/// The same, unless its delete is scheduled.
fn changeable(world: &World, request: &Request) -> Outcome<Key> {
    let key = customers(world, request)?;
    if !world[key].exists() {
        return Err(Failure::new("KMSInvalidStateException", format!("{} is pending deletion.", world[key].id)));
    }
    Ok(key)
}

fn render(world: &World, key: Key) -> Value {
    let it = &world[key];
    json!({
        "AWSAccountId": world.location(key).account,
        "KeyId": it.short_id(),
        "Arn": it.id,
        "Description": it.name,
        "CreationDate": it.created.as_second(),
        "Enabled": it.exists(),
        "KeyState": it.phase("Enabled", "PendingDeletion", "PendingDeletion"),
        "DeletionDate": it.field("DeletionDate").parse::<i64>().ok(),
        "KeyManager": manager(it),
    })
}

fn list(world: &mut World, request: &Request) -> Outcome {
    let (keys, next) = PAGING.list(world, request, Kind::Key, |_, _| true)?;
    let keys: Value =
        keys.iter().map(|&key| json!({ "KeyId": world[key].short_id(), "KeyArn": world[key].id })).collect();
    json_reply(json!({ "Keys": keys, "Truncated": next.is_some(), "NextMarker": next }))
}

/// A key has at most one alias here, in its field `Alias`.
fn list_aliases(world: &World, request: &Request) -> Outcome {
    let alias = world[named(world, request)?].optional("Alias");
    let aliases: Value = alias.iter().map(|name| json!({ "AliasName": name })).collect();
    json_reply(json!({ "Aliases": aliases, "Truncated": false }))
}

fn list_tags(world: &mut World, request: &Request) -> Outcome {
    let key = customers(world, request)?;
    let size = request.size("Limit", 50, 50)?;
    let (tags, next) = page(world[key].tags.iter().enumerate().skip(request.start("Marker")?), size);
    let tags: Value = tags.iter().map(|(_, (key, value))| json!({ "TagKey": key, "TagValue": value })).collect();
    let next = next.map(|(number, _)| number.to_string());
    json_reply(json!({ "Tags": tags, "Truncated": next.is_some(), "NextMarker": next }))
}

/// Nothing that the key encrypts stands in the way.
fn schedule_delete(world: &mut World, request: &Request) -> Outcome {
    let days = request.size("PendingWindowInDays", 30, 30)?;
    if days < 7 {
        return Err(Failure::violation("ValidationException", "PendingWindowInDays must be 7 to 30"));
    }
    let key = changeable(world, request)?;
    world.schedule_delete(key, days);
    json_reply(json!({ "KeyId": world[key].id, "KeyState": "PendingDeletion", "PendingWindowInDays": days }))
}
