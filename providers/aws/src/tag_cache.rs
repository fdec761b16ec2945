//! Remembers tags that cost a call each, so that later listings read only what is new.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tagsweep_api::{Batch, Id, Problem, Resource, Tags};
use tagsweep_kit::batch::BatchError;

use crate::fault::{self, Category};
use crate::handler::{Query, each};
use crate::session::RegionClient;

/// A resource's tags, or why they could not be read.
type Read = Result<Tags, Problem>;

/// The tags read so far in one account. An entry lasts until `forget`, or until its fingerprint changes.
#[derive(Default)]
pub struct TagCache {
    entries: Mutex<HashMap<Id, Entry>>,
}

/// What was read of one resource.
struct Entry {
    /// What tells the resource from a later one of the same name.
    fingerprint: String,
    read: Read,
}

impl TagCache {
    /// The creation time, and the unique ID that an IAM entity has as its handle.
    fn fingerprint(resource: &Resource) -> String {
        format!("{:?}{}", resource.created, resource.handle::<String>().map_or("", |unique| unique))
    }

    /// Fills in what is known. Returns the resources with their tags, and those still to be read.
    fn recall(&self, resources: Vec<Resource>) -> (Vec<Resource>, Vec<Resource>) {
        let entries = self.entries.lock().expect("no holder panics");
        let (mut known, mut unknown) = (Vec::new(), Vec::new());
        for resource in resources {
            match entries.get(&resource.id) {
                Some(entry) if entry.fingerprint == Self::fingerprint(&resource) => {
                    known.push(with_tags(resource, entry.read.clone()));
                }
                _ => unknown.push(resource),
            }
        }
        (known, unknown)
    }

    /// Stores what was read, unless it is an untagged resource with the cluster's name, which may be tagged any moment.
    pub fn remember(&self, resource: Resource, read: Read, query: Query<'_>) -> Resource {
        let mut names = query.search().into_iter().flat_map(|search| &search.names);
        let may_be_tagged_soon =
            read.as_ref().is_ok_and(Tags::is_empty) && names.any(|name| resource.name.contains(name));
        if !may_be_tagged_soon {
            let entry = Entry { fingerprint: Self::fingerprint(&resource), read: read.clone() };
            self.entries.lock().expect("no holder panics").insert(resource.id.clone(), entry);
        }
        with_tags(resource, read)
    }

    pub fn knows(&self, resource: &Resource) -> bool {
        self.entries.lock().expect("no holder panics").contains_key(&resource.id)
    }

    /// Makes the next listing read its tags again.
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

/// Gives each resource its tags, from memory or through `read`, which answers by id.
/// One that has vanished is dropped, and one that may not be read is marked so.
pub async fn read_in_batches<F>(
    client: &RegionClient,
    query: Query<'_>,
    listed: Vec<Resource>,
    size: usize,
    read: impl Fn(Batch) -> F,
) -> fault::Result<Vec<Resource>>
where
    F: Future<Output = fault::Result<Vec<(String, Tags)>>>,
{
    let cache = &client.session.tags;
    let (mut known, unknown) = cache.recall(listed);
    let mut batches = Batch::new(unknown.into_iter().map(Arc::new).collect()).map_or(Vec::new(), |all| all.split(size));
    while !batches.is_empty() {
        let replies = each(std::mem::take(&mut batches), |batch| {
            let reply = read(batch.clone());
            async move {
                match reply.await {
                    Err(fault) if !fault.concerns_an_item() => Err(fault),
                    reply => Ok((batch, reply)),
                }
            }
        });
        for (batch, reply) in replies.await? {
            let remember = |resource: &Resource, read| cache.remember(resource.clone(), read, query);
            match reply {
                Ok(found) => {
                    let mut found: HashMap<_, _> = found.into_iter().collect();
                    for resource in batch.iter() {
                        let tags = found.remove(&*resource.id).unwrap_or_default();
                        known.push(remember(resource, Ok(tags)));
                    }
                }
                // One member that is gone or forbidden fails them all.
                Err(_) if batch.len() > 1 => batches.extend(batch.split(1)),
                Err(fault) if fault.is_not_found() => {}
                Err(fault) if fault.category == Category::Denied => {
                    known.push(remember(batch.head(), Err(fault.problem())))
                }
                Err(fault) => known.push(with_tags(Resource::clone(batch.head()), Err(fault.problem()))),
            }
        }
    }
    Ok(known)
}
