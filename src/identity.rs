//! Checks the tags that a file or a command line gives, before they may stand for a cluster.

use std::collections::BTreeSet;

use tagsweep_api::Conventions;
use tagsweep_api::conventions::{OWNED, SHARED, TagMap};
use tagsweep_api::text::is_placeholder;

use crate::model::{Identity, InfraId};

/// `stated_id` is the infra ID that the source gives beside the maps. The error follows the source's name.
pub fn from_tags(
    conventions: &'static dyn Conventions,
    maps: Vec<TagMap>,
    stated_id: Option<&str>,
) -> Result<Identity, String> {
    if maps.is_empty() {
        return Err("is empty, so it names no cluster".into());
    }
    let mut ids = BTreeSet::from_iter(stated_id);
    for (number, map) in (1..).zip(&maps) {
        if map.is_empty() {
            return Err(format!("has no tag in entry {number}, which would match everything"));
        }
        for (key, value) in map {
            check_tag(conventions, key, value)?;
            ids.extend(conventions.cluster_of_key(key));
        }
    }
    if ids.len() > 1 {
        return Err(format!("and the other fields name more than one cluster: {}", Vec::from_iter(ids).join(" and ")));
    }
    let infra_id = ids.pop_first().map(InfraId::from);
    Ok(Identity::of_maps(conventions, maps, infra_id))
}

fn check_tag(conventions: &dyn Conventions, key: &str, value: &str) -> Result<(), String> {
    let refuse = |fault: &str| Err(format!("has the tag \"{key:.256}={value:.256}\", {fault}"));
    if key.trim().is_empty() {
        return refuse("whose key is empty");
    }
    if value.trim().is_empty() {
        return refuse("whose value is empty");
    }
    conventions.check_identifying_tag(key, value)?;
    if is_placeholder(key) || is_placeholder(value) {
        return refuse("with a variable or placeholder that was never filled in");
    }
    if key.trim() != key || value.trim() != value {
        return refuse("with a space at one end");
    }
    match conventions.cluster_of_key(key) {
        Some(_) if value.eq_ignore_ascii_case(SHARED) => {
            refuse("which marks what the cluster borrows, not what it owns")
        }
        Some(_) if value != OWNED => refuse("but a cluster's key must have the value \"owned\""),
        _ => Ok(()),
    }
}
