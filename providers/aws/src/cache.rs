//! Remembers tags that cost a call each, so that later looks read only what is new.

use std::collections::HashMap;
use std::sync::Mutex;

use tagsweep_api::{Id, Problem, Resource, Search, Tags};

type Read = Result<Tags, Problem>;

#[derive(Default)]
pub struct TagCache {
    /// With each entry, what tells the resource from a later one of the same name.
    entries: Mutex<HashMap<Id, (String, Read)>>,
}

impl TagCache {
    fn incarnation(resource: &Resource) -> String {
        format!("{:?}{}", resource.created, resource.handle::<String>().map_or("", |unique| unique))
    }

    /// Fills in what is known. Returns the resources with their tags, and those still to be read.
    pub fn recall(&self, resources: Vec<Resource>) -> (Vec<Resource>, Vec<Resource>) {
        let entries = self.entries.lock().expect("no holder panics");
        let (mut known, mut unknown) = (Vec::new(), Vec::new());
        for resource in resources {
            match entries.get(&resource.id) {
                Some((incarnation, read)) if *incarnation == Self::incarnation(&resource) => {
                    known.push(with_tags(resource, read.clone()));
                }
                _ => unknown.push(resource),
            }
        }
        (known, unknown)
    }

    /// Stores what was read, unless it is an untagged resource with the cluster's name, which may be tagged any moment.
    pub fn remember(&self, resource: Resource, read: Read, search: &Search) -> Resource {
        let unsettled = read.as_ref().is_ok_and(Tags::is_empty) && search.names.iter().any(|n| resource.name.contains(n));
        if !unsettled {
            let entry = (Self::incarnation(&resource), read.clone());
            self.entries.lock().expect("no holder panics").insert(resource.id.clone(), entry);
        }
        with_tags(resource, read)
    }

    pub fn forget(&self, id: &str) {
        self.entries.lock().expect("no holder panics").remove(id);
    }
}

fn with_tags(resource: Resource, read: Read) -> Resource {
    match read {
        Ok(tags) => resource.tagged(tags),
        Err(problem) => resource.unreadable(problem),
    }
}
