//! Makes the listings that a destroy begins with.

use std::sync::Arc;

use futures::future::join_all;
use tagsweep_api::{Cause, Conventions, Detail, Gap, Problem, Provider, Resource, Scope, Search};

use crate::model::{FailedListing, RECORDS};

/// What the listings gave.
#[derive(Default)]
pub struct Seen {
    pub resources: Vec<Arc<Resource>>,
    pub failures: Vec<FailedListing>,
}

impl Seen {
    /// The resources that have a key of the search.
    pub fn of_clusters<'a>(&'a self, search: &'a Search) -> impl Iterator<Item = &'a Arc<Resource>> {
        self.resources.iter().filter(|resource| resource.tags.as_ref().is_some_and(|tags| search.wants(tags)))
    }

    /// Some platforms try the credentials only in their first listing. Bad ones explain all other failures.
    pub fn bad_credentials(&self) -> Option<&Problem> {
        let essential = self.failures.iter().filter(|failure| failure.gap.essential);
        essential.map(FailedListing::problem).find(|problem| problem.cause == Cause::Credentials)
    }
}

pub async fn read(provider: &dyn Provider, conventions: &dyn Conventions, search: &Search, region: &str) -> Seen {
    let regional = (!conventions.lists_all_regions_at_once()).then(|| Scope::Region(region.into()));
    let mut scopes: Vec<_> = regional.into_iter().chain([Scope::Identity, Scope::Zones]).collect();
    scopes.retain(|scope| conventions.has_scope(scope));
    let listings = join_all(scopes.iter().map(|scope| provider.list(scope, search))).await;

    let mut seen = Seen::default();
    for (scope, listing) in scopes.iter().zip(listings) {
        seen.resources.extend(listing.resources.into_iter().map(Arc::new));
        seen.failures.extend(listing.gaps.into_iter().map(|gap| FailedListing::new(scope.clone(), gap)));
    }
    let zone = seen.of_clusters(search).find(|resource| matches!(resource.detail, Detail::Zone { .. })).cloned();
    if let Some(zone) = zone {
        seen.failures.extend(read_records(provider, &zone).await);
    }
    seen
}

/// One cluster's zone stands for all.
async fn read_records(provider: &dyn Provider, zone: &Resource) -> Option<FailedListing> {
    let problem = provider.records(zone, None).await.err()?;
    let gap = Gap { what: RECORDS, essential: true, problem };
    Some(FailedListing { scope: Scope::Zones, gap, zone: Some(zone.id.clone()) })
}
