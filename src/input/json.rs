//! JSON as Go reads it, with keys in any letter case, and a diagnosis of what is nearly JSON.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

/// Unlike `serde_json::Value`, it keeps a key that occurs twice.
#[derive(Debug, PartialEq)]
pub enum Json {
    Null,
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
    /// A number or a truth value, which no field of ours is.
    Other,
}

impl Json {
    /// The error never quotes the text, which may hold a password.
    pub fn parse(text: &str) -> Result<Json, String> {
        serde_json::from_str(text).map_err(|error| diagnose(text, &error))
    }

    /// A field that is there and not null. `path` is its full name.
    pub fn field(&self, path: &str) -> Result<Option<&Json>, String> {
        let (parent, name) = path.rsplit_once('.').unwrap_or(("the file", path));
        let Json::Object(fields) = self else { return Err(format!("{parent} must be an object, in braces")) };
        let mut found = fields.iter().filter(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map(|(_, value)| value);
        let first = found.next();
        if found.any(|other| Some(other) != first) {
            return Err(format!("{path} is given twice, with different values"));
        }
        Ok(first.filter(|value| **value != Json::Null))
    }

    /// A string field that is not blank.
    pub fn text(&self, path: &str) -> Result<Option<&str>, String> {
        match self.field(path)? {
            Some(Json::Text(text)) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
            Some(_) => Err(format!("{path} must be a string, in double quotes")),
            None => Ok(None),
        }
    }

    pub fn list(&self, path: &str) -> Result<Option<&[Json]>, String> {
        match self.field(path)? {
            Some(Json::List(items)) => Ok(Some(items)),
            Some(_) => Err(format!("{path} must be a list, in square brackets")),
            None => Ok(None),
        }
    }
}

fn diagnose(text: &str, error: &serde_json::Error) -> String {
    if text.lines().any(|line| line.starts_with("baseDomain:")) {
        return "it is an install-config.yaml, which does not hold the infra ID; \
                use the install directory's metadata.json, or rebuild that with `tagsweep recover NAME`"
            .into();
    }
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let at = line.floor_char_boundary(error.column().saturating_sub(1));
    let own_words = error.to_string();
    let own_words = own_words.split(" at line ").next().unwrap_or_default();
    let cause = match line[at..].chars().next() {
        _ if own_words == "trailing comma" => "a trailing comma, which JSON does not allow",
        _ if error.is_eof() => "the file ends too soon: a closing quote, bracket or brace is missing",
        Some('“' | '”' | '„' | '‘' | '’') => "a curly quote; JSON needs straight double quotes",
        Some('\'') => "a single quote; JSON needs double quotes",
        Some('$' | '%' | '<') => "a variable or placeholder that was never filled in",
        Some('/' | '#') => "a comment, which JSON does not allow",
        Some('`') => "a Markdown code fence",
        Some('\u{a0}' | '\u{200b}') => "a non-breaking or invisible space, as from a web page",
        _ if own_words == "trailing characters" => "more text after the end of the JSON",
        _ => own_words,
    };
    format!("it is not valid JSON at line {}, column {}: {cause}", error.line(), line[..at].chars().count() + 1)
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Json, D::Error> {
        deserializer.deserialize_any(Reader)
    }
}

struct Reader;

macro_rules! others {
    ($($method:ident($kind:ty)),*) => {
        $(fn $method<E>(self, _: $kind) -> Result<Json, E> {
            Ok(Json::Other)
        })*
    };
}

impl<'de> Visitor<'de> for Reader {
    type Value = Json;

    others!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(Json::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Json::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| fields.next_entry().transpose()).collect::<Result<_, _>>().map(Json::Object)
    }
}
