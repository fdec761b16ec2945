//! What an account holds, as the latest listing of each scope shows it.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use tagsweep_api::{Class, Conventions, Gap, Host, Id, Relation, Resource, Scope, State};

use super::failed_listing::FailedListing;
use super::identity::Identity;
use super::ids::Tick;
use super::index::Index;

/// All that listing one scope gave. For the zones, that includes an index for each set of records that was read.
#[derive(Clone)]
pub struct ScopeListing {
    pub scope: Scope,
    pub indexes: Vec<Arc<Index>>,
}

impl ScopeListing {
    /// A listing that gave nothing.
    pub fn failed(scope: Scope, gap: Gap) -> ScopeListing {
        let failure = FailedListing::new(scope.clone(), gap);
        ScopeListing { scope, indexes: vec![Arc::new(Index::failed(failure))] }
    }

    /// When its earliest part began.
    pub fn started(&self) -> Tick {
        self.indexes.iter().map(|index| index.started).min().unwrap_or_default()
    }

    pub fn resources(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.indexes.iter().flat_map(|index| index.resources())
    }

    pub fn failures(&self) -> impl Iterator<Item = &FailedListing> {
        self.indexes.iter().flat_map(|index| &index.failures)
    }

    /// Whether it is a preliminary listing whose rest has not been added.
    pub fn is_preliminary(&self) -> bool {
        self.indexes.last().is_some_and(|index| index.is_preliminary)
    }

    /// A failure that makes the whole scope count as unread.
    pub fn essential_failure(&self) -> Option<&FailedListing> {
        self.failures().find(|failure| failure.gap.essential)
    }

    pub fn was_read(&self) -> bool {
        self.essential_failure().is_none()
    }

    /// Takes these resources out. Whoever shares an index still has them.
    pub fn remove(&mut self, conventions: &dyn Conventions, ids: &HashSet<Id>) {
        for index in &mut self.indexes {
            if ids.iter().any(|id| index.get(id).is_some()) {
                let left = index.resources().iter().filter(|resource| !ids.contains(&resource.id));
                let left = left.map(|resource| Resource::clone(resource)).collect();
                let mut smaller = Index::new(conventions, left, index.failures.clone(), index.started, Some(index));
                smaller.is_preliminary = index.is_preliminary;
                *index = Arc::new(smaller);
            }
        }
    }
}

/// The latest listing of each scope. Cloning it is cheap.
#[derive(Clone, Default)]
pub struct Listings(BTreeMap<Scope, ScopeListing>);

impl Listings {
    /// Replaces any earlier listing of the scope.
    pub fn set(&mut self, listing: ScopeListing) {
        self.0.insert(listing.scope.clone(), listing);
    }

    pub fn of_scope(&self, scope: &Scope) -> Option<&ScopeListing> {
        self.0.get(scope)
    }

    pub fn scopes(&self) -> impl Iterator<Item = &ScopeListing> {
        self.0.values()
    }

    pub fn has_preliminary(&self) -> bool {
        self.scopes().any(ScopeListing::is_preliminary)
    }

    /// Whether a destroy still waits for the global listing, or for the rest of a preliminary one.
    pub fn are_partial(&self) -> bool {
        self.has_preliminary() || self.of_scope(&Scope::Identity).is_none()
    }

    pub fn failures(&self) -> impl Iterator<Item = &FailedListing> {
        self.scopes().flat_map(ScopeListing::failures)
    }

    pub fn resources(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.scopes().flat_map(ScopeListing::resources)
    }

    pub fn in_scope(&self, scope: &Scope) -> impl Iterator<Item = &Arc<Resource>> + use<'_> {
        self.of_scope(scope).into_iter().flat_map(ScopeListing::resources)
    }

    /// All that is in no region, DNS included.
    pub fn global(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.in_scope(&Scope::Identity).chain(self.in_scope(&Scope::Zones))
    }

    /// The resources whose tags could not be read.
    pub fn unreadable(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.resources().filter(|resource| resource.tags.is_none())
    }

    pub fn get(&self, id: &str) -> Option<&Arc<Resource>> {
        self.indexes().find_map(|index| index.get(id))
    }

    /// What has a tag with this key, whatever the value.
    pub fn with_key<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a Arc<Resource>> {
        self.indexes().flat_map(move |index| index.with_key(key))
    }

    /// What may be the cluster's by its tags or by its name. A resource may come twice.
    pub fn candidates_for<'a>(&'a self, identity: &Identity) -> Vec<&'a Arc<Resource>> {
        let mut found: Vec<_> = identity.keys().flat_map(|key| self.with_key(key)).collect();
        let Some(id) = identity.whole_cluster() else { return found };
        let prefixes = identity.conventions.proof_rules().name_prefixes(id);
        found.extend(prefixes.iter().flat_map(|prefix| self.with_name_prefix(prefix)));
        found.extend(self.indexes().flat_map(|index| index.showing_cluster(id)));
        // A zone's `name` is its domain, so no prefix finds the name that may prove it.
        found.extend(self.in_scope(&Scope::Zones).filter(|zone| identity.proof_by_name(zone).is_some()));
        found
    }

    /// What one of a DNS record's targets points at. A private address may be that of one resource in each network.
    pub fn targets_of(&self, conventions: &dyn Conventions, record: &Resource, target: &Host) -> Vec<&Arc<Resource>> {
        let addresses = conventions.dns_rules().addresses_meant_by(record, target);
        let mut holders: Vec<_> =
            addresses.iter().flat_map(|address| self.indexes().flat_map(|index| index.with_address(address))).collect();
        holders.dedup_by_key(|holder| &holder.id);
        holders
    }

    pub fn with_name_prefix<'a>(&'a self, prefix: &str) -> impl Iterator<Item = &'a Arc<Resource>> {
        self.indexes().flat_map(move |index| index.with_name_prefix(prefix))
    }

    pub fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Arc<Resource>> {
        self.indexes().flat_map(move |index| index.named(name))
    }

    /// Whatever links to an id, and how.
    pub fn referrers<'a>(&'a self, id: &str) -> impl Iterator<Item = (Relation, &'a Arc<Resource>)> {
        self.indexes().flat_map(move |index| index.referrers(id))
    }

    /// Whatever links to an id in this way.
    pub fn referrers_by<'a>(&'a self, wanted: Relation, id: &str) -> impl Iterator<Item = &'a Arc<Resource>> {
        self.referrers(id).filter(move |(relation, _)| *relation == wanted).map(|(_, resource)| resource)
    }

    /// What lives in a network or another container.
    pub fn members<'a>(&'a self, container: &str) -> impl Iterator<Item = &'a Arc<Resource>> {
        self.referrers_by(Relation::In, container)
    }

    /// What a resource links to in this way, as far as it still exists.
    pub fn linked<'a>(&'a self, resource: &Resource, relation: Relation) -> impl Iterator<Item = &'a Arc<Resource>> {
        resource.linked(relation).filter_map(|id| self.get(id))
    }

    /// Whether it will be gone soon without our help.
    pub fn is_leaving(&self, resource: &Resource) -> bool {
        resource.state == State::Going
            || self.linked(resource, Relation::GoesWith).any(|holder| holder.state == State::Going)
    }

    /// Makes the listings show the account as it will be once these are gone.
    pub fn remove(&mut self, conventions: &dyn Conventions, gone: &HashSet<Id>) {
        self.0.values_mut().for_each(|listing| listing.remove(conventions, gone));
    }

    fn indexes(&self) -> impl Iterator<Item = &Index> {
        self.scopes().flat_map(|listing| &listing.indexes).map(Arc::as_ref)
    }
}

impl FromIterator<ScopeListing> for Listings {
    fn from_iter<T: IntoIterator<Item = ScopeListing>>(listings: T) -> Listings {
        Listings(listings.into_iter().map(|listing| (listing.scope.clone(), listing)).collect())
    }
}

/// The scope whose listing shows this resource.
pub fn scope_of(resource: &Resource) -> Scope {
    match &resource.region {
        Some(region) => Scope::Region(region.clone()),
        None if resource.class == Class::Dns => Scope::Zones,
        None => Scope::Identity,
    }
}
