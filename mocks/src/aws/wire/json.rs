//! Reads a JSON request as if it were a form, and tidies JSON replies.

use serde_json::Value;

/// Each plain value of a JSON body under its path, such as `Tags.1.Key`. Lists count from 1, as they do in a form.
pub(super) fn parameters(body: &[u8]) -> Vec<(String, String)> {
    let mut parameters = Vec::new();
    if let Ok(Value::Object(members)) = serde_json::from_slice(body) {
        members.into_iter().for_each(|(name, value)| flatten(name, value, &mut parameters));
    }
    parameters
}

fn flatten(path: String, value: Value, parameters: &mut Vec<(String, String)>) {
    match value {
        Value::Object(members) => {
            members.into_iter().for_each(|(name, member)| flatten(format!("{path}.{name}"), member, parameters));
        }
        Value::Array(items) => {
            (1..).zip(items).for_each(|(number, item)| flatten(format!("{path}.{number}"), item, parameters));
        }
        Value::String(text) => parameters.push((path, text)),
        Value::Bool(_) | Value::Number(_) => parameters.push((path, value.to_string())),
        Value::Null => {}
    }
}

/// The same value without the members that are null, at any depth.
pub(crate) fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(members) => {
            let present = members.into_iter().filter(|(_, member)| !member.is_null());
            present.map(|(name, member)| (name, without_nulls(member))).collect()
        }
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        plain => plain,
    }
}
