//! Whose a cluster is, how large it is, and what it costs. None of it decides anything.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use tagsweep_api::{Class, Conventions, Resource, Size, State};

/// What people want to know of a cluster before they decide about it.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub owner: Option<Owner>,
    pub size: Size,
    /// An estimate in US dollars. `None` if it was not asked for, or could not be had.
    pub daily_cost: Option<f64>,
}

/// The person or team behind a cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    pub name: String,
    pub source: OwnerSource,
}

/// Where an owner's name comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum OwnerSource {
    Tag,
    /// The cloud's log of calls says that they created it.
    Log,
}

/// What to find out beyond the listings.
#[derive(Clone, Debug, Default)]
pub struct UsageQuery {
    /// Keys that name the owner. They come before the usual ones.
    pub owner_keys: Vec<String>,
    /// Ask the cloud's log where no tag names the owner.
    pub who: bool,
    pub cost: bool,
}

impl Usage {
    /// As much as a cluster's own resources tell.
    pub fn of(conventions: &dyn Conventions, resources: &[Arc<Resource>], owner_keys: &[String]) -> Usage {
        let keys = owner_keys.iter().map(String::as_str).chain(conventions.owner_keys().iter().copied());
        let is_central = |resource: &&Arc<Resource>| matches!(resource.class, Class::Machine | Class::Network);
        // An application may name its own owner on its volumes, so machines and networks come first.
        let of_central = keys.clone().find_map(|key| commonest_value(resources.iter().filter(is_central), key));
        let name = of_central.or_else(|| keys.clone().find_map(|key| commonest_value(resources.iter(), key)));
        let staying = resources.iter().filter(|resource| resource.state != State::Going);
        Usage {
            owner: name.map(|name| Owner { name: name.to_owned(), source: OwnerSource::Tag }),
            size: staying.map(|resource| conventions.size_of(resource)).sum(),
            daily_cost: None,
        }
    }
}

fn commonest_value<'a>(resources: impl Iterator<Item = &'a Arc<Resource>>, wanted: &str) -> Option<&'a str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for (key, value) in resources.flat_map(|resource| resource.tag_pairs()) {
        if key.eq_ignore_ascii_case(wanted) && !value.trim().is_empty() {
            *counts.entry(value.trim()).or_default() += 1;
        }
    }
    counts.into_iter().min_by_key(|(_, count)| Reverse(*count)).map(|(value, _)| value)
}

#[cfg(test)]
mod tests {
    use tagsweep_api::Kind;

    use super::*;
    use crate::fixtures::CONVENTIONS;

    static MACHINE: Kind = Kind::new("machine", "Compute", Class::Machine);
    static DISK: Kind = Kind::new("disk", "Compute", Class::Data);

    #[test]
    fn the_owner_is_the_commonest_value_of_the_best_key_on_the_machines() {
        for (tags, own_key, expected) in [
            (&[(&MACHINE, "OWNER", "qe")][..], "team", Some("qe")),
            (&[(&MACHINE, "user", "ann"), (&MACHINE, "Owner", "qe")], "team", Some("qe")),
            (&[(&MACHINE, "owner", "qe"), (&MACHINE, "Team", "storage")], "team", Some("storage")),
            (&[(&MACHINE, "owner", "a"), (&MACHINE, "owner", "b"), (&MACHINE, "owner", "b")], "team", Some("b")),
            (&[(&DISK, "owner", "app"), (&MACHINE, "created-by", "ann")], "team", Some("ann")),
            (&[(&DISK, "owner", "app")], "team", Some("app")),
            (&[(&MACHINE, "owner", " ")], "team", None),
        ] {
            let tagged = |&(kind, key, value): &(&'static Kind, &str, &str)| {
                Arc::new(Resource::new(kind, "id").tagged([(key.into(), value.into())].into_iter().collect()))
            };
            let usage = Usage::of(CONVENTIONS, &Vec::from_iter(tags.iter().map(tagged)), &[own_key.into()]);
            assert_eq!(usage.owner.map(|owner| owner.name).as_deref(), expected, "{tags:?}");
        }
    }
}
