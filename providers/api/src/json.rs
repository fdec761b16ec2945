//! The fields of `metadata.json`, found as the installer finds them: by a name in any letter case.
//!
//! Serde reads each field when it is asked for, so what a field that nobody asks for holds does no harm. The file may
//! hold passwords, so no error quotes a field unless [`Object::checked`] was told to check it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::text::{NOT_UTF_8, is_garbled};

/// One JSON object. Its errors name a field by its full path, and `Debug` shows nothing else.
#[derive(Clone)]
pub struct Object {
    /// Such as `aws.serviceEndpoints`. Empty for the whole file.
    path: String,
    fields: Vec<(String, Box<RawValue>)>,
    /// The whole file, in which an error finds its line.
    file: Arc<str>,
}

/// Why a text is not a JSON object.
#[derive(Debug)]
#[non_exhaustive]
pub enum ParseError {
    Syntax(serde_json::Error),
    /// It is JSON, but a list or a single value.
    NotAnObject,
}

impl Object {
    pub fn parse(text: &str) -> Result<Object, ParseError> {
        serde_json::from_str::<IgnoredAny>(text).map_err(ParseError::Syntax)?;
        let Fields(fields) = serde_json::from_str(text).map_err(|_| ParseError::NotAnObject)?;
        Ok(Object { path: String::new(), fields, file: text.into() })
    }

    /// Whether the field is there, and is not null.
    pub fn has(&self, name: &str) -> bool {
        self.field(name).is_ok_and(|value| value.is_some())
    }

    /// A string field, trimmed. `None` if it is absent, null or blank.
    pub fn text(&self, name: &str) -> Result<Option<String>, String> {
        Ok(self.exact_text(name)?.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()))
    }

    /// A string field with its spaces, as a password needs. `None` if it is absent, null or empty.
    pub fn exact_text(&self, name: &str) -> Result<Option<String>, String> {
        let Some(raw) = self.field(name)? else { return Ok(None) };
        let path = self.path_of(name);
        let text: String = read(raw).ok_or_else(|| format!("{path} must be a string, in double quotes"))?;
        self.check_decoded(&path, raw.get())?;
        Ok(Some(text).filter(|text| !text.is_empty()))
    }

    /// A string field that must pass a check. The error quotes the value, so this is not for a secret.
    pub fn checked(
        &self,
        name: &str,
        check: impl Fn(&str) -> Result<String, String>,
    ) -> Result<Option<String>, String> {
        let Some(text) = self.text(name)? else { return Ok(None) };
        check(&text).map(Some).map_err(|why| format!("{}, \"{text:.80}\", {why}", self.path_of(name)))
    }

    /// A field that is `true` or `false`.
    pub fn flag(&self, name: &str) -> Result<Option<bool>, String> {
        let not_a_flag = || format!("{} must be true or false, with no quotes", self.path_of(name));
        self.field(name)?.map(|raw| read(raw).ok_or_else(not_a_flag)).transpose()
    }

    pub fn object(&self, name: &str) -> Result<Option<Object>, String> {
        self.field(name)?.map(|raw| self.child(name, raw)).transpose()
    }

    /// A list of objects.
    pub fn objects(&self, name: &str) -> Result<Option<Vec<Object>>, String> {
        let Some(items) = self.list(name)? else { return Ok(None) };
        items.iter().map(|raw| self.child(name, raw)).collect::<Result<_, _>>().map(Some)
    }

    /// A list of objects that each hold tags, whose keys and values are taken exactly as they are written.
    pub fn tag_maps(&self, name: &str) -> Result<Option<Vec<BTreeMap<String, String>>>, String> {
        let Some(items) = self.list(name)? else { return Ok(None) };
        let mut maps = Vec::new();
        for (number, raw) in (1..).zip(&items) {
            let entry = format!("entry {number} of {}", self.path_of(name));
            self.check_decoded(&entry, raw.get())?;
            maps.push(tag_map(raw).map_err(|why| format!("{entry} {why}"))?);
        }
        Ok(Some(maps))
    }

    fn list(&self, name: &str) -> Result<Option<Vec<Box<RawValue>>>, String> {
        let not_a_list = || format!("{} must be a list, in square brackets", self.path_of(name));
        self.field(name)?.map(|raw| read(raw).ok_or_else(not_a_list)).transpose()
    }

    fn child(&self, name: &str, raw: &RawValue) -> Result<Object, String> {
        let path = self.path_of(name);
        let Fields(fields) = read(raw).ok_or_else(|| format!("{path} must be an object, in braces"))?;
        Ok(Object { path, fields, file: self.file.clone() })
    }

    fn field(&self, name: &str) -> Result<Option<&RawValue>, String> {
        let named = self.fields.iter().filter(|(key, _)| key.trim().eq_ignore_ascii_case(name));
        let mut values = named.map(|(_, value)| &**value);
        let Some(first) = values.next() else { return Ok(None) };
        let first_value = std::cell::LazyCell::new(|| read::<Value>(first));
        if values.any(|other| read::<Value>(other) != *first_value) {
            return Err(format!("{} is given twice, with different values", self.path_of(name)));
        }
        Ok(Some(first).filter(|value| value.get() != "null"))
    }

    fn path_of(&self, name: &str) -> String {
        if self.path.is_empty() { name.to_owned() } else { format!("{}.{name}", self.path) }
    }

    /// `written` is a value as it stands in the file.
    fn check_decoded(&self, what: &str, written: &str) -> Result<(), String> {
        let Some(garbled) = written.lines().find(|line| is_garbled(line)) else { return Ok(()) };
        let line = self.file.lines().position(|line| line.contains(garbled)).unwrap_or_default() + 1;
        Err(format!("{what}, at line {line}, {NOT_UTF_8}"))
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Object").field("path", &self.path).finish_non_exhaustive()
    }
}

/// Drops serde's error, which would quote the value.
fn read<'a, T: Deserialize<'a>>(raw: &'a RawValue) -> Option<T> {
    serde_json::from_str(raw.get()).ok()
}

fn tag_map(raw: &RawValue) -> Result<BTreeMap<String, String>, String> {
    let Fields(fields) = read(raw).ok_or("must be an object of tags, such as {\"KEY\": \"owned\"}")?;
    let mut tags = BTreeMap::new();
    for (key, raw) in fields {
        let value: String = read(&raw).ok_or_else(|| format!("must give {key:.128} a string as its value"))?;
        if tags.insert(key.clone(), value.clone()).is_some_and(|earlier| earlier != value) {
            return Err(format!("gives {key:.128} twice, with different values"));
        }
    }
    Ok(tags)
}

/// An object's fields in their order. Unlike a map, it keeps a key that occurs twice, which may be ambiguous.
struct Fields(Vec<(String, Box<RawValue>)>);

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Fields, D::Error> {
        deserializer.deserialize_map(Fields(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Fields;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Fields, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn host(file: &str) -> Result<Option<String>, String> {
        Object::parse(file).unwrap().object("site")?.unwrap().text("host")
    }

    #[test]
    fn a_field_is_found_in_any_letter_case_or_its_fault_is_named() {
        for (site, expected) in [
            (r#"{"HOST": " a "}"#, Ok(Some("a"))),
            (r#"{"host": "a", "Host": "a", "note": "caf�", "size": 1e999}"#, Ok(Some("a"))),
            (r#"{"host": null}"#, Ok(None)),
            (r#"{"host": ""}"#, Ok(None)),
            (r#"{"host": "a", "host": "b"}"#, Err("site.host is given twice, with different values")),
            (r#"{"host": ["hunter2"]}"#, Err("site.host must be a string, in double quotes")),
            (r#""hunter2""#, Err("site must be an object, in braces")),
            (
                "{\n\"host\": \"caf\u{fffd}\"}",
                Err("site.host, at line 2, has a character that is not UTF-8; save the file as UTF-8"),
            ),
        ] {
            let found = host(&format!("{{\"site\": {site}}}"));
            assert_eq!(found.as_ref().map(Option::as_deref).map_err(String::as_str), expected, "{site}");
        }
    }

    #[test]
    fn no_value_can_be_printed() {
        let site = Object::parse(r#"{"site": {"password": "hunter2"}}"#).unwrap().object("site").unwrap().unwrap();
        assert_eq!(format!("{site:?}"), r#"Object { path: "site", .. }"#);
    }
}
