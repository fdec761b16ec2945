//! Lists an account's regions: those that were asked for in full, and the others only for signs of clusters.

use std::collections::BTreeSet;

use futures::future::join_all;
use tagsweep_api::{Cause, Gap, Problem, Scope};
use tokio::time::{Instant, timeout_at};

use crate::discover::Lister;
use crate::model::{Abort, FailedListing, REGIONS, Region, ScopeListing, Tick};

/// What listing the regions gave.
pub struct RegionListings {
    pub listings: Vec<ScopeListing>,
    /// Why it is not known which other regions there are.
    pub others_unknown: Option<FailedListing>,
}

/// With none `given`, all enabled regions are listed in full.
pub async fn list(lister: &Lister, given: &[String], deadline: Instant) -> Result<RegionListings, Abort> {
    let (enabled, others_unknown) = match lister.regions().await {
        Ok(enabled) => (enabled, None),
        Err(problem) if given.is_empty() => return Err(Abort::RegionsUnknown(problem)),
        Err(problem) => {
            let gap = Gap { what: REGIONS, essential: true, problem };
            (Vec::new(), Some(FailedListing::new(Scope::Presence(REGIONS.into()), gap)))
        }
    };
    let given: Vec<Region> = given.iter().map(|region| region.as_str().into()).collect();
    if let Some(region) = given.iter().find(|region| !enabled.is_empty() && !enabled.contains(region)) {
        return Err(Abort::RegionNotEnabled { account: lister.account().to_owned(), region: region.to_string() });
    }
    let scope_of = |region: Region| {
        if given.is_empty() || given.contains(&region) { Scope::Region(region) } else { Scope::Presence(region) }
    };
    let all: BTreeSet<_> = enabled.into_iter().chain(given.iter().cloned()).collect();
    // A region that hangs must leave the others time to be dealt with.
    let half_way = deadline - (deadline - Instant::now()) / 2;
    let listings = join_all(all.into_iter().map(|region| list_until(lister, scope_of(region), half_way))).await;
    Ok(RegionListings { listings, others_unknown })
}

async fn list_until(lister: &Lister, scope: Scope, limit: Instant) -> ScopeListing {
    timeout_at(limit, lister.list(scope.clone(), Tick::START)).await.unwrap_or_else(|_| {
        let problem = Problem::new(Cause::Unavailable, "its listings had not ended after half of --timeout");
        ScopeListing::failed(scope, Gap { what: "its resources", essential: true, problem })
    })
}
