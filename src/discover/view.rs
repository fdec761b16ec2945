//! Listings, indexed so that judging a cluster costs as much as the cluster is large, whatever the account holds.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use tagsweep_api::{Class, Detail, Gap, Id, Listing, Relation, Resource, Scope};

use super::Tick;

/// One listing.
pub struct View {
    /// In the order of their ids.
    pub resources: Vec<Arc<Resource>>,
    pub gaps: Vec<Gap>,
    pub started: Tick,
    by_key: HashMap<String, Vec<usize>>,
    by_host: HashMap<String, usize>,
    referrers: HashMap<Id, Vec<(Relation, usize)>>,
}

impl View {
    pub fn new(listing: Listing, started: Tick) -> View {
        let mut resources: Vec<_> = listing.resources.into_iter().map(Arc::new).collect();
        resources.sort_by(|a, b| a.id.cmp(&b.id));
        resources.dedup_by(|a, b| a.id == b.id);
        let mut by_key: HashMap<String, Vec<usize>> = HashMap::new();
        let mut referrers: HashMap<Id, Vec<_>> = HashMap::new();
        let mut by_host = HashMap::new();
        for (at, resource) in resources.iter().enumerate() {
            resource.tag_pairs().for_each(|(key, _)| by_key.entry(key.to_owned()).or_default().push(at));
            resource
                .links
                .iter()
                .for_each(|link| referrers.entry(link.to.clone()).or_default().push((link.relation, at)));
            if let Detail::Balancer { host } = &resource.detail {
                by_host.insert(host.clone(), at);
            }
        }
        View { resources, gaps: listing.gaps, started, by_key, by_host, referrers }
    }

    fn get(&self, id: &str) -> Option<&Arc<Resource>> {
        self.resources.binary_search_by(|resource| (*resource.id).cmp(id)).ok().map(|at| &self.resources[at])
    }
}

/// All that one look at a scope gave: for the zones, that includes some of their records.
#[derive(Clone)]
pub struct Look {
    pub scope: Scope,
    pub views: Vec<Arc<View>>,
}

impl Look {
    pub fn started(&self) -> Tick {
        self.views.iter().map(|view| view.started).min().unwrap_or_default()
    }

    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.views.iter().flat_map(|view| &view.gaps)
    }

    pub fn essential_gap(&self) -> Option<&Gap> {
        self.gaps().find(|gap| gap.essential)
    }

    pub fn resources(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.views.iter().flat_map(|view| &view.resources)
    }
}

/// The latest look at each scope.
#[derive(Clone, Default)]
pub struct World(BTreeMap<Scope, Look>);

impl World {
    pub fn set(&mut self, look: Look) {
        self.0.insert(look.scope.clone(), look);
    }

    pub fn look(&self, scope: &Scope) -> Option<&Look> {
        self.0.get(scope)
    }

    pub fn looks(&self) -> impl Iterator<Item = &Look> {
        self.0.values()
    }

    fn views(&self) -> impl Iterator<Item = &View> {
        self.looks().flat_map(|look| &look.views).map(|view| &**view)
    }

    pub fn resources(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.looks().flat_map(Look::resources)
    }

    pub fn in_scope(&self, scope: &Scope) -> impl Iterator<Item = &Arc<Resource>> + use<'_> {
        self.look(scope).into_iter().flat_map(Look::resources)
    }

    pub fn get(&self, id: &str) -> Option<&Arc<Resource>> {
        self.views().find_map(|view| view.get(id))
    }

    pub fn with_key<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a Arc<Resource>> {
        self.views().flat_map(move |view| view.by_key.get(key).into_iter().flatten().map(|&at| &view.resources[at]))
    }

    pub fn balancer_at(&self, host: &str) -> Option<&Arc<Resource>> {
        self.views().find_map(|view| view.by_host.get(host).map(|&at| &view.resources[at]))
    }

    /// Whatever links to an id, and how.
    pub fn referrers<'a>(&'a self, id: &str) -> impl Iterator<Item = (Relation, &'a Arc<Resource>)> {
        self.views().flat_map(move |view| {
            view.referrers.get(id).into_iter().flatten().map(|&(relation, at)| (relation, &view.resources[at]))
        })
    }

    pub fn members<'a>(&'a self, network: &str) -> impl Iterator<Item = &'a Arc<Resource>> {
        self.referrers(network).filter(|(relation, _)| *relation == Relation::In).map(|(_, member)| member)
    }
}

impl FromIterator<Look> for World {
    fn from_iter<T: IntoIterator<Item = Look>>(looks: T) -> World {
        World(looks.into_iter().map(|look| (look.scope.clone(), look)).collect())
    }
}

pub fn scope_of(resource: &Resource) -> Scope {
    match &resource.region {
        Some(region) => Scope::Region(region.clone()),
        None if resource.class == Class::Dns => Scope::Zones,
        None => Scope::Identity,
    }
}

/// A scope, as it stands after "in".
pub fn place(scope: &Scope) -> &str {
    match scope {
        Scope::Region(region) | Scope::Presence(region) => region,
        Scope::Zones => "DNS",
        Scope::Identity => "IAM",
    }
}
