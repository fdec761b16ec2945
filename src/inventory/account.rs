//! Every cluster of one account.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::{join, join_all};
use tagsweep_api::{Scope, infra_id};
use tokio::time::Instant;

use super::clusters::{find_all, home_among, set_domain};
use super::regions::{self, RegionListings};
use crate::discover::{Lister, UnknownDomain, find_control_plane, list_for_cluster};
use crate::model::{
    Abort, Cluster, ClusterIndex, FailedListing, IdVec, Listings, Region, RunFacts, ScopeListing, Tick, Warning,
};
use crate::{gaps, ownership};

/// An account's clusters, and how much of the account could be read. At least one region could.
pub struct Inventory {
    pub lister: Arc<Lister>,
    /// The regions that were asked for, and the global scopes.
    pub listings: Listings,
    /// The regions that were asked for and could be read.
    pub regions: Vec<Region>,
    /// A presence check of each enabled region that was not asked for.
    pub elsewhere: Listings,
    /// Why each scope that could not be read could not. A failed presence check is among them.
    pub unread: Vec<FailedListing>,
    pub clusters: IdVec<ClusterIndex, Cluster>,
    /// The clusters that live in regions which were not asked for.
    pub outside: Vec<Cluster>,
    /// What `add_usage` could not find out.
    pub(super) usage_warnings: Vec<Warning>,
}

impl Inventory {
    /// Lists the given regions, or all enabled ones.
    pub async fn take(lister: Arc<Lister>, given: &[String], deadline: Instant) -> Result<Inventory, Abort> {
        let global = lister.list_all([Scope::Zones, Scope::Identity], Tick::START);
        let (regional, global) = join(regions::list(&lister, given, deadline), global).await;
        let RegionListings { listings, others_unknown } = regional?;
        let mut inventory =
            Inventory::of_listings(lister, listings.into_iter().chain(global).collect(), others_unknown)?;

        let is_anything_unread = !inventory.unread.is_empty();
        let needs_records = |cluster: &&mut Cluster| {
            let name_may_be_cut = cluster.domain.is_none() && infra_id::may_be_cut(&cluster.id);
            let may_live_unseen = !cluster.has_home() && is_anything_unread;
            !cluster.own.is_empty() && (name_may_be_cut || may_live_unseen)
        };
        let Inventory { lister, listings, clusters, regions, .. } = &mut inventory;
        join_all(clusters.iter_mut().map(|cluster| ask_for_control_plane(cluster, lister, regions))).await;
        join_all(clusters.iter_mut().filter(needs_records).map(|cluster| read_records(cluster, lister, listings)))
            .await;
        Ok(inventory)
    }

    /// The inventory that these listings give. It makes no call.
    pub fn of_listings(
        lister: Arc<Lister>,
        all: Vec<ScopeListing>,
        others_unknown: Option<FailedListing>,
    ) -> Result<Inventory, Abort> {
        let failures = all.iter().filter_map(ScopeListing::essential_failure).cloned();
        let unread: Vec<_> = others_unknown.into_iter().chain(failures).collect();
        let (checks, full): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|listing| matches!(listing.scope, Scope::Presence(_)));
        let (elsewhere, listings) = (Listings::from_iter(checks), Listings::from_iter(full));

        let read = listings.scopes().filter(|listing| listing.was_read());
        let regions: Vec<_> = read
            .filter_map(|listing| match &listing.scope {
                Scope::Region(region) => Some(region.clone()),
                _ => None,
            })
            .collect();
        if let Some(failure) = unread.first().filter(|_| regions.is_empty()) {
            return Err(Abort::NoRegionRead(Box::new(failure.clone())));
        }

        // With some regions left out, the global resources of the clusters there are not remnants.
        let lives_elsewhere =
            |cluster: &Cluster| cluster.regions.is_empty() && home_among(cluster, &elsewhere).is_some();
        let (mut outside, clusters): (Vec<_>, Vec<_>) =
            find_all(lister.conventions, &listings).into_iter().partition(lives_elsewhere);
        let known: BTreeSet<_> = outside.iter().map(|cluster| cluster.id.clone()).collect();
        outside.extend(
            find_all(lister.conventions, &elsewhere).into_iter().filter(|cluster| !known.contains(&cluster.id)),
        );
        Ok(Inventory {
            lister,
            listings,
            regions,
            elsewhere,
            unread,
            clusters: clusters.into_iter().collect(),
            outside,
            usage_warnings: Vec::new(),
        })
    }

    pub fn account(&self) -> &str {
        self.lister.account()
    }

    /// A region that a policy forbids is how the account is meant to be. Any other failure leaves this incomplete.
    pub fn is_complete(&self) -> bool {
        let is_harmless = |failure: &FailedListing| match failure.scope {
            Scope::Region(_) => failure.is_denied(),
            Scope::Presence(_) => true,
            Scope::Zones | Scope::Identity => false,
        };
        self.unread.iter().all(is_harmless) && self.lesser_failures().all(FailedListing::is_permanent)
    }

    /// A warning for each scope that could not be read.
    pub fn unread_warnings(&self) -> Vec<Warning> {
        self.unread.iter().map(|failure| Warning::ScopeUnread(Box::new(failure.clone()))).collect()
    }

    /// All that could not be read.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = self.unread_warnings();
        warnings.extend(gaps::warnings(self.lesser_failures()));
        let unreadable: Vec<_> = self.listings.unreadable().cloned().collect();
        if !unreadable.is_empty() {
            warnings.push(Warning::TagsUnread(unreadable));
        }
        warnings.extend(self.usage_warnings.iter().cloned());
        warnings
    }

    /// The failed listings within the scopes that could otherwise be read.
    fn lesser_failures(&self) -> impl Iterator<Item = &FailedListing> {
        self.listings.scopes().filter(|listing| listing.was_read()).flat_map(ScopeListing::failures)
    }
}

/// A cluster of which only global resources are left may have its control plane in any region.
async fn ask_for_control_plane(cluster: &mut Cluster, lister: &Lister, all_regions: &[Region]) {
    if cluster.control_plane_service().is_some() {
        let regions = if cluster.regions.is_empty() { all_regions } else { &cluster.regions };
        let answer = find_control_plane(lister, &cluster.id, regions).await;
        cluster.set_control_plane(answer);
    }
}

/// Adds what only DNS records tell: the domain of a cluster with no zone of its own, and where its API is.
pub async fn read_records(cluster: &mut Cluster, lister: &Lister, listings: &Listings) {
    let mut listings = listings.clone();
    listings
        .set(list_for_cluster(lister, Scope::Zones, Tick::START, &cluster.identity, &[], UnknownDomain::Search).await);
    let ownership = ownership::decide(&listings, &cluster.target(), &RunFacts::default());
    cluster.api_regions = ownership.api_regions(cluster.conventions());
    if cluster.domain.is_none() && ownership.domains.len() == 1 {
        set_domain(cluster, ownership.domains.first().cloned(), &listings);
    }
}
