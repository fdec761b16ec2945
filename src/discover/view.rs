//! Listings, indexed so that judging a cluster costs as much as the cluster is large, whatever the account holds.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use tagsweep_api::{Class, Detail, Gap, Id, Link, Listing, Relation, Resource, Scope};

use super::Tick;

/// One listing.
pub struct View {
    /// In the order of their ids.
    pub resources: Vec<Arc<Resource>>,
    pub gaps: Vec<Gap>,
    pub started: Tick,
    /// The zone whose records these are.
    pub zone: Option<Id>,
    by_key: HashMap<String, Vec<u32>>,
    by_host: HashMap<String, usize>,
    /// Each link, as its resource's place and its own, in the order of where they lead.
    links: Vec<(u32, u32)>,
}

impl View {
    /// What has not changed since `earlier` is shared with it, since many clusters may still hold that view.
    pub fn new(listing: Listing, started: Tick, earlier: Option<&View>) -> View {
        let ids: HashSet<Id> = listing.resources.iter().map(|resource| resource.id.clone()).collect();
        let share = |mut resource: Resource| match earlier.and_then(|earlier| earlier.get(&resource.id)) {
            Some(known) if **known == resource => known.clone(),
            _ => {
                resource.links.shrink_to_fit();
                resource.links.iter_mut().for_each(|link| link.to = ids.get(&link.to).unwrap_or(&link.to).clone());
                Arc::new(resource)
            }
        };
        let mut resources = Vec::with_capacity(ids.len());
        resources.extend(listing.resources.into_iter().map(share));
        resources.sort_by(|a, b| a.id.cmp(&b.id));
        resources.dedup_by(|a, b| a.id == b.id);

        let (by_key, by_host) = (HashMap::new(), HashMap::new());
        let mut view = View { resources, gaps: listing.gaps, started, zone: None, by_key, by_host, links: Vec::new() };
        let mut links = Vec::new();
        for (at, resource) in (0..).zip(&view.resources) {
            resource.tag_pairs().for_each(|(key, _)| view.by_key.entry(key.to_owned()).or_default().push(at));
            links.extend((0..).zip(&resource.links).map(|(link, _)| (at, link)));
            if let Detail::Balancer { host } = &resource.detail {
                view.by_host.insert(host.clone(), at as usize);
            }
        }
        links.sort_by_key(|place| &view.link(place).0.to);
        View { links, ..view }
    }

    fn get(&self, id: &str) -> Option<&Arc<Resource>> {
        self.resources.binary_search_by(|resource| (*resource.id).cmp(id)).ok().map(|at| &self.resources[at])
    }

    fn link(&self, &(resource, link): &(u32, u32)) -> (&Link, &Arc<Resource>) {
        let resource = &self.resources[resource as usize];
        (&resource.links[link as usize], resource)
    }
}

/// A listing that failed, and where.
#[derive(Clone, Copy)]
pub struct Unlisted<'a> {
    pub scope: &'a Scope,
    pub gap: &'a Gap,
    /// The zone whose records were asked for.
    pub zone: Option<&'a Id>,
}

/// All that one look at a scope gave: for the zones, that includes some of their records.
#[derive(Clone)]
pub struct Look {
    pub scope: Scope,
    pub views: Vec<Arc<View>>,
}

impl Look {
    /// A look that gave nothing.
    pub fn failed(scope: Scope, gap: Gap) -> Look {
        Look { scope, views: vec![Arc::new(View::new(Listing { resources: Vec::new(), gaps: vec![gap] }, 0, None))] }
    }

    pub fn unlisted(&self) -> impl Iterator<Item = Unlisted<'_>> {
        let views = self.views.iter();
        views
            .flat_map(|view| view.gaps.iter().map(|gap| Unlisted { scope: &self.scope, gap, zone: view.zone.as_ref() }))
    }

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

    pub fn unlisted(&self) -> impl Iterator<Item = Unlisted<'_>> {
        self.looks().flat_map(Look::unlisted)
    }

    /// The world as it will be once these are gone.
    pub fn without(self, gone: &HashSet<Id>) -> World {
        let thin = |view: &Arc<View>| {
            if !gone.iter().any(|id| view.get(id).is_some()) {
                return view.clone();
            }
            let resources = view.resources.iter().filter(|r| !gone.contains(&r.id)).map(|r| Resource::clone(r));
            let listing = Listing { resources: resources.collect(), gaps: view.gaps.clone() };
            Arc::new(View { zone: view.zone.clone(), ..View::new(listing, view.started, Some(view)) })
        };
        self.0.into_values().map(|look| Look { views: look.views.iter().map(thin).collect(), ..look }).collect()
    }

    /// The IAM resources and the zones.
    pub fn global(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.in_scope(&Scope::Identity).chain(self.in_scope(&Scope::Zones))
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
        self.views()
            .flat_map(move |view| view.by_key.get(key).into_iter().flatten().map(|&at| &view.resources[at as usize]))
    }

    pub fn balancer_at(&self, host: &str) -> Option<&Arc<Resource>> {
        self.views().find_map(|view| view.by_host.get(host).map(|&at| &view.resources[at]))
    }

    /// Whatever links to an id, and how.
    pub fn referrers<'a>(&'a self, id: &str) -> impl Iterator<Item = (Relation, &'a Arc<Resource>)> {
        self.views().flat_map(move |view| {
            let from = view.links.partition_point(|place| *view.link(place).0.to < *id);
            let links = view.links[from..].iter().map(|place| view.link(place));
            links.take_while(move |(link, _)| *link.to == *id).map(|(link, resource)| (link.relation, resource))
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
