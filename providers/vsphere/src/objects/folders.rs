//! Folders. Destroying one destroys all that is in it, so only an empty one is destroyed.

use super::{attributes, unescaped};
use crate::api::xml::{Element, ObjectRef};
use crate::api::{Client, Fault, Object, Request, Result, Wanted};

pub const WANTED: Wanted = Wanted { object_type: "Folder", paths: &["name", "parent", "customValue", "childEntity"] };

/// A folder, as it was read.
pub struct Folder {
    pub object: ObjectRef,
    pub name: String,
    pub parent: Option<ObjectRef>,
    pub contents: Result<Contents>,
}

/// What needs the right to read a folder.
pub struct Contents {
    pub attributes: attributes::Values,
    pub children: Vec<ObjectRef>,
}

impl Folder {
    pub fn of(object: &Object) -> Result<Folder> {
        let contents = || {
            let children = object.items("childEntity")?.iter().map(Element::as_ref_to_object).collect();
            Ok(Contents { attributes: attributes::values_of(object)?, children })
        };
        Ok(Folder {
            object: object.reference(),
            name: unescaped(object.text("name")?),
            parent: object.get("parent").ok().flatten().map(Element::as_ref_to_object),
            contents: contents(),
        })
    }
}

pub async fn delete(client: &Client, object: &ObjectRef) -> Result {
    let place = client.place_for_task().await;
    match Folder::of(&client.read_one(object, WANTED).await?)?.contents?.children.first() {
        Some(child) => Err(Fault::in_use(format!("it still holds {}", child.id))),
        None => client.run(place, &Request::core("Destroy_Task", object, [])).await.map(drop),
    }
}
