//! Custom attributes.

use super::properties::{unknown, value};
use super::{object, returning};
use crate::common::{Failure, Key, Xml, xml};
use crate::vsphere::World;
use crate::vsphere::wire::{Reply, Request};
use crate::vsphere::world::Field;

pub fn define(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let (name, object_type) = (request.method.text("name"), request.method.texts("moType").pop());
    match world.define_field(request.vcenter, name, object_type) {
        Some(field) => Ok(returning(definition(field))),
        None => Err(Failure::new("DuplicateName", format!("The name '{name}' already exists."))),
    }
}

pub fn set(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let method = &request.method;
    let entity = object(world, request, method.reference("entity"))?;
    let field = world.fields_of(request.vcenter).find(|field| field.key.to_string() == method.text("key"));
    let Some(field) = field.filter(|field| field.applies_to(world[entity].kind.object_type())) else {
        return Err(Failure::violation("InvalidArgument", "No attribute with this key applies to the entity."));
    };
    let (name, value) = (field.name.clone(), method.text("value"));
    world.change_mark(entity, &name, (!value.is_empty()).then_some(value));
    Ok(Reply::Soap(xml![]))
}

/// A property of the manager.
pub fn property(world: &World, vcenter: &str, path: &str) -> Result<Option<Xml>, Failure> {
    if path != "field" {
        return Err(unknown(path));
    }
    let fields =
        world.fields_of(vcenter).map(|field| xml![].typed("CustomFieldDef", "CustomFieldDef", definition(field)));
    Ok(Some(value("ArrayOfCustomFieldDef", fields.collect())))
}

/// An entity's `customValue`.
pub fn values(world: &World, entity: Key) -> Xml {
    let values = world[entity].tags.iter().filter_map(|(name, text)| {
        let pair = xml!["key" => world.field_for(entity, name)?.key, "value" => text];
        Some(xml![].typed("CustomFieldValue", "CustomFieldStringValue", pair))
    });
    value("ArrayOfCustomFieldValue", values.collect())
}

fn definition(field: &Field) -> Xml {
    xml!["key" => field.key, "name" => field.name, "type" => "string"]
        .maybe("managedObjectType", field.object_type.as_ref())
}
