//! The REST API: its sessions, categories, tags and what they are on.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::common::{Failure, Key};
use crate::vsphere::wire::soap::{invalid_request, not_authenticated};
use crate::vsphere::wire::{Reply, Request};
use crate::vsphere::world::Api;
use crate::vsphere::{Kind, World};

pub fn perform(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    match request.action.as_str() {
        "session.create" => return log_in(world, request),
        "session.delete" => {
            let session = world.session_of(request)?;
            world.sessions[session].is_open = false;
        }
        "category.delete" => world.delete_at_once(named(world, request, Kind::Category)?),
        "tag.delete" => world.delete_at_once(named(world, request, Kind::Tag)?),
        "tag.update" => {
            let description = request.json["update_spec"]["description"].as_str();
            let description = description.ok_or_else(|| invalid_request("The update_spec has no description."))?;
            world.change_description(named(world, request, Kind::Tag)?, description);
        }
        _ => return read(world, request).map(Reply::Json),
    }
    Ok(Reply::Empty)
}

fn log_in(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let decoded = request.authorization.strip_prefix("Basic ").and_then(|text| BASE64_STANDARD.decode(text).ok());
    let credentials = String::from_utf8(decoded.unwrap_or_default()).unwrap_or_default();
    let (user, password) = credentials.split_once(':').unwrap_or_default();
    let key = world.log_in(request.vcenter, Api::Rest, user, password).ok_or_else(not_authenticated)?;
    Ok(Reply::Json(key.into()))
}

fn read(world: &World, request: &Request) -> Result<Value, Failure> {
    Ok(match request.action.as_str() {
        "category.list" => ids(world, world.of_kind(request.vcenter, Kind::Category)),
        "tag.list" => ids(world, world.of_kind(request.vcenter, Kind::Tag)),
        "tag.list-tags-for-category" => ids(world, world.children(named(world, request, Kind::Category)?)),
        "category.get" => {
            let it = &world[named(world, request, Kind::Category)?];
            json!({"id": it.wire_id, "name": it.name, "description": it.description, "cardinality": "SINGLE"})
        }
        "tag.get" => {
            let it = &world[named(world, request, Kind::Tag)?];
            let category = it.parent.map(|category| &world[category].wire_id);
            json!({"id": it.wire_id, "name": it.name, "description": it.description, "category_id": category})
        }
        "tag-association.list-attached-objects-on-tags" => {
            let tags = list(request, "tag_ids")?.iter().filter_map(|id| world.find(request.vcenter, id.as_str()?));
            tags.map(|tag| objects_on(world, tag)).collect()
        }
        "tag-association.list-attached-tags-on-objects" => {
            list(request, "object_ids")?.iter().filter_map(|object| tags_on(world, request, object)).collect()
        }
        action => return Err(Failure::violation("NotFound", format!("There is no {action}.")).status(404)),
    })
}

fn objects_on(world: &World, tag: Key) -> Value {
    let members = world[tag].members.iter().map(|&key| &world[key]);
    let listed = members.filter(|it| it.exists() || world.has_stale_associations);
    let objects: Value = listed.map(|it| json!({"type": it.kind.object_type(), "id": it.wire_id})).collect();
    json!({"tag_id": world[tag].wire_id, "object_ids": objects})
}

/// An object that has no tag is left out.
fn tags_on(world: &World, request: &Request, object: &Value) -> Option<Value> {
    let key = world.find(request.vcenter, object["id"].as_str()?)?;
    let is_of_that_type = world[key].kind.object_type() == object["type"].as_str();
    let tags = world.select(|it| it.kind == Kind::Tag && it.members.contains(&key));
    (is_of_that_type && !tags.is_empty()).then(|| json!({"object_id": object, "tag_ids": ids(world, tags)}))
}

fn ids(world: &World, keys: Vec<Key>) -> Value {
    keys.into_iter().map(|key| world[key].wire_id.as_str()).collect()
}

fn list<'r>(request: &'r Request, name: &str) -> Result<&'r Vec<Value>, Failure> {
    request.json[name].as_array().ok_or_else(|| invalid_request(format!("The body has no list {name}.")))
}

fn named(world: &World, request: &Request, kind: Kind) -> Result<Key, Failure> {
    let found = world.find(request.vcenter, &request.id).filter(|&key| world[key].kind == kind);
    found.ok_or_else(|| Failure::new("NotFound", format!("{kind:?} {} was not found.", request.id)).status(404))
}
