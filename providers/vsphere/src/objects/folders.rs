//! Folders. Destroying one destroys all that is in it, so only an empty one is destroyed.

use super::{attributes, unescaped};
use crate::api::xml::{Element, ObjectRef};
use crate::api::{Attempt, Client, Fault, Object, Result, Wanted};

pub const WANTED: Wanted = Wanted { object_type: "Folder", paths: &["name", "parent", "customValue", "childEntity"] };
const MOST_ATTEMPTS: usize = 5;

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
    let mut attempts = 0;
    loop {
        let slot = client.slot_for_task().await;
        if let Some(child) = Folder::of(&client.read_one(object, WANTED).await?)?.contents?.children.first() {
            return Err(Fault::in_use(format!("it still holds {}", child.id)));
        }
        attempts += 1;
        match client.start_destroy(slot, object).await? {
            Attempt::Started(task) => return client.finish(task).await.map(drop),
            Attempt::MayPass(fault) if attempts == MOST_ATTEMPTS => return Err(fault),
            Attempt::MayPass(_) => {}
        }
    }
}
