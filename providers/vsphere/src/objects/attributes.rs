//! Custom attributes, which hold tagsweep's marks on virtual machines and folders.

use std::collections::{BTreeMap, HashMap};

use crate::api::xml::{ObjectRef, value};
use crate::api::{Client, Fault, Object, Request, Result, Wanted};
use crate::vcenter::VCenter;

const DEFINITIONS: Wanted = Wanted { object_type: "CustomFieldsManager", paths: &["field"] };

/// One object's values, by the number of their attribute.
pub type Values = BTreeMap<String, String>;

/// A custom attribute, as the vCenter defines it for all objects.
pub struct Definition {
    pub name: String,
    /// The one type of object that can have it, or nothing.
    object_type: String,
}

/// By number.
pub async fn definitions(client: &Client) -> Result<HashMap<String, Definition>> {
    let manager = client.read_one(&client.managers.custom_fields, DEFINITIONS).await?;
    let definitions = manager.items("field")?.iter().map(|field| {
        let (name, object_type) = (field.text_at("name").into(), field.text_at("managedObjectType").into());
        (field.text_at("key").to_owned(), Definition { name, object_type })
    });
    Ok(definitions.collect())
}

/// An attribute cannot be taken off an object, so an empty value counts as none.
pub fn values_of(object: &Object) -> Result<Values> {
    let all = object.items("customValue")?.iter().map(|it| (it.text_at("key").into(), it.text_at("value").into()));
    let mut values: Values = all.collect();
    values.retain(|_, value| !value.is_empty());
    Ok(values)
}

/// Sets an attribute, and first defines it if nobody has. An empty value clears it.
pub async fn set(vcenter: &VCenter, object: &ObjectRef, name: &str, text: &str) -> Result {
    let (client, manager) = (&vcenter.client, &vcenter.client.managers.custom_fields);
    let mut keys = {
        let _only_one_defines = vcenter.marking.lock().await;
        let known = keys_for(client, object, name).await?;
        if known.is_empty() && !text.is_empty() { define(client, object, name).await? } else { known }
    };
    // An administrator may have defined the name both for this type and for all.
    if !text.is_empty() {
        keys.truncate(1);
    }
    for key in keys {
        let arguments = [object.as_element("entity"), value("key", key), value("value", text)];
        client.call(&Request::core("SetField", manager, arguments)).await?;
    }
    Ok(())
}

async fn keys_for(client: &Client, object: &ObjectRef, name: &str) -> Result<Vec<String>> {
    let fits = |it: &Definition| it.name == name && ["", &object.object_type].contains(&it.object_type.as_str());
    let mut keys =
        Vec::from_iter(definitions(client).await?.into_iter().filter(|(_, it)| fits(it)).map(|(key, _)| key));
    keys.sort();
    Ok(keys)
}

/// The call may fail because another run has just made the same definition.
async fn define(client: &Client, object: &ObjectRef, name: &str) -> Result<Vec<String>> {
    let arguments = [value("name", name), value("moType", &object.object_type)];
    let request = Request::core("AddCustomFieldDef", &client.managers.custom_fields, arguments);
    let added = client.call(&request).await;
    match keys_for(client, object, name).await? {
        keys if keys.is_empty() => Err(added.err().unwrap_or(Fault::incomplete(request.action, "definition"))),
        keys => Ok(keys),
    }
}
