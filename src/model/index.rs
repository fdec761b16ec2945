//! One listing, indexed so that deciding about a cluster costs as much as the cluster is large, whatever the account
//! holds.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use tagsweep_api::{Conventions, Id, Link, Relation, Resource, Scope, Tags};

use super::failed_listing::FailedListing;
use super::ids::Tick;

/// A resource's position in an index. It is small because a large account has hundreds of thousands of them.
type Position = u32;

/// Where one link is stored.
#[derive(Clone, Copy)]
struct LinkPosition {
    resource: Position,
    link: u32,
}

/// What one listing gave. It never changes, so many clusters can share it.
#[derive(Default)]
pub struct Index {
    pub failures: Vec<FailedListing>,
    /// When the listing began. It shows whatever had happened before that.
    pub started: Tick,
    /// It may lack what the provider is slow to find, so a destroy may start from it but never end on it.
    pub is_preliminary: bool,
    /// In the order of their ids.
    resources: Vec<Arc<Resource>>,
    /// In lower case, if the tags ignore the case of their keys.
    by_key: HashMap<String, Vec<Position>>,
    ignores_case_of_keys: bool,
    /// By the cluster that they show without a tag.
    by_shown_cluster: HashMap<String, Vec<Position>>,
    by_address: HashMap<String, Vec<Position>>,
    /// In the order of their names.
    by_name: Vec<Position>,
    /// In the order of the ids that they lead to.
    links: Vec<LinkPosition>,
}

impl Index {
    /// What has not changed since `earlier` is shared with it, since many clusters may still hold that index.
    pub fn new(
        conventions: &dyn Conventions,
        resources: Vec<Resource>,
        failures: Vec<FailedListing>,
        started: Tick,
        earlier: Option<&Index>,
    ) -> Index {
        Index::of_sorted(conventions, share(resources, earlier), failures, started)
    }

    /// One scope's share of a listing that covers all regions.
    ///
    /// A rare kind that can never be listed counts against the global scope alone, so that it is told once.
    pub fn part(&self, conventions: &dyn Conventions, scope: &Scope) -> Index {
        let region = match scope {
            Scope::Region(region) | Scope::Presence(region) => Some(region),
            Scope::Zones | Scope::Identity => None,
        };
        let resources = self.resources.iter().filter(|resource| resource.region.as_ref() == region);
        let counts = |failure: &&FailedListing| region.is_none() || failure.gap.essential || !failure.is_permanent();
        let failures = self.failures.iter().filter(counts);
        let failures = failures.map(|failure| FailedListing::new(scope.clone(), failure.gap.clone()));
        Index::of_sorted(conventions, resources.cloned().collect(), failures.collect(), self.started)
    }

    fn of_sorted(
        conventions: &dyn Conventions,
        resources: Vec<Arc<Resource>>,
        failures: Vec<FailedListing>,
        started: Tick,
    ) -> Index {
        let ignores_case_of_keys = resources.iter().flat_map(|resource| &resource.tags).any(Tags::ignores_case_of_keys);
        let mut index = Index { failures, started, resources, ignores_case_of_keys, ..Index::default() };
        let mut links = Vec::new();
        for (position, resource) in (0..).zip(&index.resources) {
            for (key, _) in resource.tag_pairs() {
                let key = index.as_indexed(key).into_owned();
                index.by_key.entry(key).or_default().push(position);
            }
            if let Some(cluster) = conventions.proof_rules().cluster_shown_by(resource) {
                index.by_shown_cluster.entry(cluster.to_owned()).or_default().push(position);
            }
            for address in conventions.addresses(resource) {
                index.by_address.entry(address).or_default().push(position);
            }
            links.extend((0..).zip(&resource.links).map(|(link, _)| LinkPosition { resource: position, link }));
        }
        links.sort_by_key(|position| &index.link(*position).to);
        let mut by_name: Vec<Position> = (0..).take(index.resources.len()).collect();
        by_name.sort_by_key(|position| &index.at(*position).name);
        Index { links, by_name, ..index }
    }

    /// A listing that gave nothing but this failure.
    pub fn failed(failure: FailedListing) -> Index {
        Index { failures: vec![failure], ..Index::default() }
    }

    pub fn resources(&self) -> &[Arc<Resource>] {
        &self.resources
    }

    pub fn get(&self, id: &str) -> Option<&Arc<Resource>> {
        let position = self.resources.binary_search_by(|resource| (*resource.id).cmp(id)).ok()?;
        Some(&self.resources[position])
    }

    pub fn with_key<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a Arc<Resource>> + use<'a> {
        self.by_key.get(&*self.as_indexed(key)).into_iter().flatten().map(|position| self.at(*position))
    }

    pub fn showing_cluster<'a>(&'a self, infra_id: &str) -> impl Iterator<Item = &'a Arc<Resource>> + use<'a> {
        self.by_shown_cluster.get(infra_id).into_iter().flatten().map(|position| self.at(*position))
    }

    /// Several load balancers may share an address, each with its own ports.
    pub fn with_address<'a>(&'a self, address: &str) -> impl Iterator<Item = &'a Arc<Resource>> + use<'a> {
        self.by_address.get(address).into_iter().flatten().map(|position| self.at(*position))
    }

    pub fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Arc<Resource>> {
        self.with_name_prefix(name).take_while(move |resource| resource.name == name)
    }

    /// In the order of their names.
    pub fn with_name_prefix<'a>(&'a self, prefix: &str) -> impl Iterator<Item = &'a Arc<Resource>> {
        let first = self.by_name.partition_point(|position| *self.at(*position).name < *prefix);
        let from_there = self.by_name[first..].iter().map(|position| self.at(*position));
        from_there.take_while(move |resource| resource.name.starts_with(prefix))
    }

    /// Whatever links to an id, and how.
    pub fn referrers<'a>(&'a self, id: &str) -> impl Iterator<Item = (Relation, &'a Arc<Resource>)> {
        let first = self.links.partition_point(|position| *self.link(*position).to < *id);
        let leading_there = self.links[first..].iter().take_while(move |position| *self.link(**position).to == *id);
        leading_there.map(|position| (self.link(*position).relation, self.at(position.resource)))
    }

    fn as_indexed<'a>(&self, key: &'a str) -> Cow<'a, str> {
        if self.ignores_case_of_keys { key.to_lowercase().into() } else { key.into() }
    }

    fn at(&self, position: Position) -> &Arc<Resource> {
        &self.resources[position as usize]
    }

    fn link(&self, position: LinkPosition) -> &Link {
        &self.at(position.resource).links[position.link as usize]
    }
}

/// Sorts the resources by id, holding each unchanged one, and each id that a link repeats, in memory once.
fn share(resources: Vec<Resource>, earlier: Option<&Index>) -> Vec<Arc<Resource>> {
    let ids: HashSet<Id> = resources.iter().map(|resource| resource.id.clone()).collect();
    let mut shared = Vec::with_capacity(ids.len());
    for mut resource in resources {
        let known = earlier.and_then(|earlier| earlier.get(&resource.id));
        if let Some(unchanged) = known.filter(|known| ***known == resource) {
            shared.push(unchanged.clone());
            continue;
        }
        resource.links.shrink_to_fit();
        for link in &mut resource.links {
            link.to = ids.get(&link.to).unwrap_or(&link.to).clone();
        }
        shared.push(Arc::new(resource));
    }
    shared.sort_by(|a, b| a.id.cmp(&b.id));
    shared.dedup_by(|a, b| a.id == b.id);
    shared
}
