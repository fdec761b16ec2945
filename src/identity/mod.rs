//! Which tags mean "this cluster".

pub mod infra_id;
pub mod maker;
pub mod marks;
mod pattern;

use std::collections::{BTreeMap, BTreeSet};

use tagsweep_api::{Class, Resource, Search, State};

pub use pattern::TagPattern;

use marks::{Claim, OWNED, SHARED};

/// Tags that must all be there.
pub type TagMap = BTreeMap<String, String>;

/// A checked `identifier`: OR between its maps, AND within one. It cannot be empty, and so cannot match everything.
#[derive(Clone, Debug)]
pub struct Identity {
    maps: Vec<TagMap>,
    infra_id: Option<String>,
    /// A map of one key names the infra ID, so the cluster is wanted whole, with what only its name can tell.
    whole: bool,
}

impl Identity {
    /// `stated` is the infra ID that the source gives beside the maps. The error is a predicate of the identifier.
    pub fn new(mut maps: Vec<TagMap>, stated: Option<&str>) -> Result<Identity, String> {
        if maps.is_empty() {
            return Err("is empty, so it names no cluster".into());
        }
        let mut ids: BTreeSet<String> = stated.into_iter().map(str::to_owned).collect();
        let mut whole = false;
        for (n, map) in maps.iter().enumerate() {
            if map.is_empty() {
                return Err(format!("has no tag in entry {}, which would match everything", n + 1));
            }
            for (key, value) in map {
                check_tag(key, value)?;
                let id = marks::cluster_of(key);
                whole |= id.is_some() && map.len() == 1 && value == OWNED;
                ids.extend(id.map(str::to_owned));
            }
        }
        if ids.len() > 1 {
            return Err(format!(
                "and the other fields name more than one cluster: {}",
                Vec::from_iter(ids).join(" and ")
            ));
        }
        let infra_id = ids.pop_first();
        for mark in infra_id.iter().filter(|_| whole).flat_map(|id| marks::of(id)) {
            let map = TagMap::from([mark]);
            if !maps.contains(&map) {
                maps.push(map);
            }
        }
        Ok(Identity { maps, infra_id, whole })
    }

    /// A cluster that was found by its tags.
    pub fn of_cluster(id: &str) -> Identity {
        let maps = marks::of(id).into_iter().map(|mark| TagMap::from([mark])).collect();
        Identity { maps, infra_id: Some(id.to_owned()), whole: true }
    }

    /// What `ccoctl` made under a name.
    pub fn of_set(name: &str) -> Identity {
        let map = TagMap::from([(format!("{}{name}", marks::CCOCTL), OWNED.to_owned())]);
        Identity { maps: vec![map], infra_id: None, whole: false }
    }

    pub fn infra_id(&self) -> Option<&str> {
        self.infra_id.as_deref()
    }

    /// The infra ID, if names that are built on it count as proof.
    pub fn whole_cluster(&self) -> Option<&str> {
        self.infra_id().filter(|_| self.whole)
    }

    /// Whether every map is about one cluster, unlike `team=qe`.
    pub fn names_a_cluster(&self) -> bool {
        let is_specific = |(key, value): (&String, &String)| {
            marks::cluster_of(key).is_some() || key == marks::CLUSTER_UUID || Some(value.as_str()) == self.infra_id()
        };
        self.maps.iter().all(|map| map.iter().any(is_specific))
    }

    pub fn maps(&self) -> &[TagMap] {
        &self.maps
    }

    pub fn label(&self) -> String {
        self.infra_id.clone().unwrap_or_else(|| self.maps.iter().map(describe).collect::<Vec<_>>().join(" or "))
    }

    /// The first map that the resource's tags match.
    pub fn matching(&self, resource: &Resource) -> Option<&TagMap> {
        self.maps.iter().find(|map| map.iter().all(|(key, value)| resource.tag(key) == Some(value)))
    }

    /// The keys under which the cluster may have tagged something as `shared`.
    pub fn cluster_keys(&self) -> BTreeSet<&str> {
        self.maps
            .iter()
            .flat_map(TagMap::keys)
            .map(String::as_str)
            .filter(|key| marks::cluster_of(key).is_some())
            .collect()
    }

    pub fn shared_tags(&self, resource: &Resource) -> Vec<(String, String)> {
        let keys = self.cluster_keys().into_iter().filter(|key| resource.tag(key) == Some(SHARED));
        keys.map(|key| (key.to_owned(), SHARED.to_owned())).collect()
    }

    /// The cluster's key and its value, on a machine that runs for the cluster but is not owned by it.
    pub fn unowned_machine<'a>(&self, resource: &'a Resource) -> Option<(&'a str, &'a str)> {
        if resource.class != Class::Machine || resource.state == State::Going {
            return None;
        }
        let is_owned = self.matching(resource).is_some() && self.shared_tags(resource).is_empty();
        let keys = self.cluster_keys();
        resource.tag_pairs().find(|(key, value)| !is_owned && keys.contains(key) && *value != OWNED)
    }

    /// Whether this is a machine or a network that shows where the cluster lives.
    pub fn lives_in(&self, resource: &Resource) -> bool {
        let is_anchor = matches!(resource.class, Class::Machine | Class::Network) && resource.state != State::Going;
        is_anchor && (self.matching(resource).is_some() || self.unowned_machine(resource).is_some())
    }

    /// One tag that makes a resource this cluster's.
    pub fn sufficient_tag(&self) -> Option<(&String, &String)> {
        self.maps.iter().find(|map| map.len() == 1)?.first_key_value()
    }

    /// The claims of other clusters. Beside one of our own marks, a name in a tag's value is only another name for us.
    pub fn rivals<'a>(&'a self, resource: &'a Resource) -> impl Iterator<Item = Claim<'a>> {
        let ours = self.matching(resource).is_some();
        marks::claims(resource).filter(move |claim| Some(claim.cluster) != self.infra_id() && !(ours && claim.in_value))
    }

    pub fn search(&self) -> Search {
        let marks = self.maps.iter().filter_map(|map| map.first_key_value());
        let names = self.infra_id.iter().map(|id| infra_id::stem(id).unwrap_or(id).to_owned());
        Search {
            marks: marks.map(|(k, v)| (k.clone(), v.clone())).collect(),
            names: names.collect(),
            ..marks::any_cluster()
        }
    }
}

pub fn describe(map: &TagMap) -> String {
    map.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" and ")
}

fn check_tag(key: &str, value: &str) -> Result<(), String> {
    let bare_prefix = [marks::KUBERNETES, marks::CLUSTER_API, marks::CCOCTL].contains(&key.trim_end());
    let fault = match () {
        () if key.trim().is_empty() => "whose key is empty",
        () if value.trim().is_empty() => "whose value is empty",
        () if key.chars().count() > 128 || value.chars().count() > 256 => {
            return Err("has a tag that is longer than AWS allows (128 characters for a key, 256 for a value)".into());
        }
        () if is_placeholder(key) || is_placeholder(value) => "with a variable or placeholder that was never filled in",
        () if bare_prefix => "whose key lacks the infra ID: a variable was probably empty",
        () if key.trim() != key || value.trim() != value => "with a space at one end",
        () if key.strip_prefix(marks::KUBERNETES) == Some(marks::UNMANAGED) => "which marks what belongs to no cluster",
        () if marks::cluster_of(key).is_some() && value.eq_ignore_ascii_case(SHARED) => {
            "which marks what the cluster borrows, not what it owns"
        }
        () if marks::cluster_of(key).is_some() && value != OWNED => "but a cluster's key must have the value \"owned\"",
        () => return Ok(()),
    };
    Err(format!("has the tag \"{key}={value}\", {fault}"))
}

/// A shell's, a template's or a manual's stand-in for a value.
pub fn is_placeholder(text: &str) -> bool {
    text.contains(['$', '%', '`']) || text.contains("{{") || (text.contains('<') && text.contains('>'))
}
