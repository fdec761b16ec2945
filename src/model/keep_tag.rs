//! A tag that the user names, to keep what has it.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use tagsweep_api::conventions::{OwnTag, Tag};
use tagsweep_api::text::is_placeholder;
use tagsweep_api::{Conventions, Resource};

/// `KEY`, or `KEY=VALUE`. Both are compared as the platform does: exactly, but for the keys of some.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TagPattern {
    pub key: String,
    pub value: Option<String>,
}

/// A resource whose tag is so like a keep tag that one of the two is probably misspelt.
#[derive(Clone, Debug)]
pub struct NearMiss {
    pub resource: Arc<Resource>,
    pub found: Tag,
    pub keep_tag: TagPattern,
}

impl TagPattern {
    /// The tag that keeps without any flag.
    pub(crate) fn built_in(conventions: &dyn Conventions) -> TagPattern {
        TagPattern { key: conventions.own_key(OwnTag::Keep), value: None }
    }

    pub fn matches(&self, resource: &Resource) -> bool {
        let is_wanted = |found: &str| self.value.as_ref().is_none_or(|value| value == found);
        // On some platforms a key has further values.
        resource.tag(&self.key).is_some_and(is_wanted)
            || resource.tag_pairs().any(|(key, found)| key == self.key && is_wanted(found))
    }

    /// The tag of this resource's that the pattern was probably meant to match, if it matches none.
    pub(crate) fn near_miss_on(&self, conventions: &dyn Conventions, resource: &Arc<Resource>) -> Option<NearMiss> {
        let (key, value) = resource.tag_pairs().find(|(key, value)| self.is_near(conventions, key, value))?;
        let near_miss = || NearMiss { resource: resource.clone(), found: Tag::new(key, value), keep_tag: self.clone() };
        (!self.matches(resource)).then(near_miss)
    }

    fn is_near(&self, conventions: &dyn Conventions, key: &str, value: &str) -> bool {
        let allowed_slips = match self.key.chars().count() {
            // Two clusters' keys may well differ in one letter.
            _ if conventions.cluster_of_key(key).is_some() => 0,
            ..5 => 0,
            5 => 1,
            _ => 2,
        };
        let is_near_key = self.key.len().abs_diff(key.len()) <= 2 * allowed_slips
            && strsim::osa_distance(&self.key.to_lowercase(), &key.to_lowercase()) <= allowed_slips;
        let is_near_value = || self.value.as_ref().is_none_or(|own| own.to_lowercase() == value.to_lowercase());
        (is_near_key && is_near_value()) || self.is_several_with(key, value)
    }

    /// Whether this is two patterns that have run together, as in `owner=platform team=storage`, and one is this tag.
    fn is_several_with(&self, key: &str, value: &str) -> bool {
        self.value.as_ref().is_some_and(|own| own.contains(' ') && own.contains('='))
            && self.to_string().split(' ').any(|part| part.split_once('=') == Some((key, value)))
    }
}

impl FromStr for TagPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<TagPattern, String> {
        let (key, value) = match text.split_once('=') {
            Some((key, value)) => (key.trim(), Some(value.trim())),
            None => (text.trim(), None),
        };
        if key.is_empty() || value == Some("") || is_placeholder(text) {
            return Err("expected KEY or KEY=VALUE".into());
        }
        Ok(TagPattern { key: key.to_owned(), value: value.map(str::to_owned) })
    }
}

impl fmt::Display for TagPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Some(value) => write!(f, "{}={value}", self.key),
            None => f.write_str(&self.key),
        }
    }
}

impl Serialize for TagPattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::TagPattern;
    use crate::fixtures::CONVENTIONS;

    #[test]
    fn a_slip_is_near_and_another_tag_is_not() {
        for (pattern, key, value, is_near) in [
            ("retian=true", "retain", "true", true),
            ("do-nt-delte", "do-not-delete", "", true),
            ("onwer", "owner", "qe", true),
            ("Env=prod", "env", "prod", true),
            ("retain=True", "retain", "true", true),
            ("owner=platform - team=storage", "team", "storage", true),
            ("retain=true", "retain", "false", false),
            ("retian=true", "retain", "false", false),
            ("app", "api", "", false),
            ("owner", "other", "", false),
            ("team=red team", "team", "red", false),
            ("cluster/a-569wk", "cluster/a-569wj", "owned", false),
        ] {
            assert_eq!(pattern.parse::<TagPattern>().unwrap().is_near(CONVENTIONS, key, value), is_near, "{pattern}");
        }
    }
}
