//! Tags and their categories, through the REST API. It lists only IDs, so each name costs a call.

use std::collections::HashMap;
use std::sync::Mutex;

use http::Method;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use tagsweep_kit::batch::each;

use crate::api::xml::ObjectRef;
use crate::api::{Category, Client, Fault, Result};
use crate::conventions::description;
use crate::vcenter::VCenter;

/// vCenter takes up to 2,000 objects or tags in one call.
const MOST_IN_A_CALL: usize = 500;
const NOT_IN_AN_ID: &AsciiSet = &NON_ALPHANUMERIC.remove(b':').remove(b'-');

/// A tag or a category.
#[derive(Clone, Deserialize)]
pub struct TagOrCategory {
    pub id: String,
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// Empty for a category.
    #[serde(default)]
    pub category_id: String,
}

/// The two sorts of thing that have an ID in the tagging service.
#[derive(Clone, Copy)]
pub enum TagObject {
    Tag,
    Category,
}

impl TagObject {
    fn path(self, id: &str) -> String {
        let sort = self.either("tag", "category");
        format!("tagging/{sort}/id:{}", utf8_percent_encode(id, NOT_IN_AN_ID))
    }

    fn either(self, on_tag: &'static str, on_category: &'static str) -> &'static str {
        if matches!(self, TagObject::Tag) { on_tag } else { on_category }
    }
}

/// The tags and categories that this run has read, by ID.
#[derive(Default)]
pub struct TagCache(Mutex<HashMap<String, TagOrCategory>>);

impl TagCache {
    pub fn get(&self, id: &str) -> Option<TagOrCategory> {
        self.0.lock().expect("no holder panics").get(id).cloned()
    }
}

/// Reads it afresh. `None` if it is gone.
pub async fn read(vcenter: &VCenter, sort: TagObject, id: &str) -> Result<Option<TagOrCategory>> {
    let action = sort.either("read a tag", "read a category");
    let reply = vcenter.client.rest(action, Method::GET, sort.path(id), None).await;
    let found: Option<TagOrCategory> = unless_unlisted(&vcenter.client, sort, id, reply).await?;
    vcenter.tags.0.lock().expect("no holder panics").extend(found.clone().map(|found| (id.to_owned(), found)));
    Ok(found)
}

/// The same for several, of which only the names matter, so that those which have been read before are not again.
pub async fn read_names(vcenter: &VCenter, sort: TagObject, ids: Vec<String>) -> Result<Vec<TagOrCategory>> {
    let one = |id: String| async move {
        match vcenter.tags.get(&id) {
            Some(known) => Ok(Some(known)),
            None => read(vcenter, sort, &id).await,
        }
    };
    Ok(each(ids, one).await?.into_iter().flatten().collect())
}

pub async fn all_ids(client: &Client, sort: TagObject) -> Result<Vec<String>> {
    let (action, path) = (sort.either("list the tags", "list the categories"), sort.either("tag", "category"));
    client.rest(action, Method::GET, format!("tagging/{path}"), None).await
}

/// A 404 has no form that tells it from a proxy's, so it means "gone" only if the list of IDs agrees.
async fn unless_unlisted<T>(client: &Client, sort: TagObject, id: &str, reply: Result<T>) -> Result<Option<T>> {
    match reply {
        Err(fault) if fault.category == Category::NotFound => {
            let is_listed = all_ids(client, sort).await?.iter().any(|listed| listed == id);
            if is_listed { Err(Fault { category: Category::Refused, ..fault }) } else { Ok(None) }
        }
        reply => reply.map(Some),
    }
}

/// The IDs of a category's tags. `None` if it is gone.
pub async fn ids_in(client: &Client, category: &str) -> Result<Option<Vec<String>>> {
    let path = format!("{}?~action=list-tags-for-category", TagObject::Tag.path(category));
    let reply = client.rest("list a category's tags", Method::POST, path, None).await;
    unless_unlisted(client, TagObject::Category, category, reply).await
}

/// What each of these tags is on, by the tag's ID. Some of it may be gone.
pub async fn objects_with(client: &Client, tags: &[String]) -> Result<HashMap<String, Vec<ObjectRef>>> {
    /// One entry of the reply.
    #[derive(Deserialize)]
    struct Attached {
        tag_id: String,
        object_ids: Vec<ObjectRef>,
    }
    let mut objects = HashMap::new();
    for some in tags.chunks(MOST_IN_A_CALL) {
        let (path, body) = (association("list-attached-objects-on-tags"), json!({"tag_ids": some}));
        let found: Vec<Attached> = client.rest("list what has a tag", Method::POST, path, Some(body)).await?;
        objects.extend(found.into_iter().map(|attached| (attached.tag_id, attached.object_ids)));
    }
    Ok(objects)
}

/// The IDs of the tags on each of these objects.
pub async fn tags_on(client: &Client, objects: &[ObjectRef]) -> Result<HashMap<ObjectRef, Vec<String>>> {
    /// One entry of the reply.
    #[derive(Deserialize)]
    struct Attached {
        object_id: ObjectRef,
        tag_ids: Vec<String>,
    }
    let mut tags = HashMap::new();
    for some in objects.chunks(MOST_IN_A_CALL) {
        let (path, body) = (association("list-attached-tags-on-objects"), json!({"object_ids": some}));
        let found: Vec<Attached> = client.rest("list the tags on objects", Method::POST, path, Some(body)).await?;
        tags.extend(found.into_iter().map(|attached| (attached.object_id, attached.tag_ids)));
    }
    Ok(tags)
}

fn association(action: &str) -> String {
    format!("tagging/tag-association?~action={action}")
}

pub async fn delete(client: &Client, sort: TagObject, id: &str) -> Result {
    let action = sort.either("delete a tag", "delete a category");
    let deleted = client.rest::<IgnoredAny>(action, Method::DELETE, sort.path(id), None).await;
    deleted.map(drop).map_err(|fault| needing(sort.either("DeleteTag", "DeleteCategory"), fault))
}

/// Unlike SOAP's, a denial in REST does not name the privilege.
fn needing(privilege: &str, mut fault: Fault) -> Fault {
    if fault.category == Category::Denied {
        fault.message += &format!(" (it needs the privilege InventoryService.Tagging.{privilege})");
    }
    fault
}

/// A category takes all its tags along, so it goes only while it has none but the `listed` ones.
pub async fn delete_category(client: &Client, id: &str, listed: &[String]) -> Result {
    match ids_in(client, id).await? {
        Some(tags) if tags.iter().any(|tag| !listed.contains(tag)) => {
            Err(Fault::in_use("it has been given another tag"))
        }
        Some(_) => delete(client, TagObject::Category, id).await,
        None => Ok(()),
    }
}

/// Sets one of tagsweep's marks in a tag's description or, with no value, removes it.
pub async fn set_mark(vcenter: &VCenter, id: &str, key: &str, text: Option<&str>) -> Result {
    let _only_one_writes = vcenter.marking.lock().await;
    let now: TagOrCategory = vcenter.client.rest("read a tag", Method::GET, TagObject::Tag.path(id), None).await?;
    let body = json!({"update_spec": {"description": description::with_mark(&now.description, key, text)}});
    let changed =
        vcenter.client.rest::<IgnoredAny>("change a tag", Method::PATCH, TagObject::Tag.path(id), Some(body)).await;
    changed.map(drop).map_err(|fault| needing("EditTag", fault))
}
