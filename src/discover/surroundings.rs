//! The reads that serve only to name look-alikes. They are few, and a failed or slow one holds up no destroy.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use tagsweep_api::{Detail, Id, Resource, Scope, is_under};
use tokio::time::timeout;

use super::lister::Lister;
use crate::model::{Extent, Listings, Ownership, Target, Tick, marks};

const LONGEST_WAIT: Duration = Duration::from_secs(3);
/// How many calls may go to reading records outside the cluster's domain.
const MOST_RECORD_CALLS: usize = 6;

/// All the records of as many zones as a few calls can read. Zones that a cluster owns are passed over.
pub async fn nearby_records(lister: &Lister, target: &Target, since: Tick) -> Vec<Arc<Resource>> {
    if target.extent != Extent::Whole {
        return Vec::new();
    }
    let conventions = target.conventions();
    let listing = lister.list(Scope::Zones, since).await;
    let unowned = listing.resources().filter(|zone| !marks::has_an_owner(conventions, zone));
    let mut zones: Vec<_> =
        unowned.filter_map(|zone| Some((zone, conventions.dns_rules().calls_to_read(zone)?))).collect();
    // The zone above the cluster's domain comes first, then public zones, and small ones before large ones.
    let holds_domain = |zone: &Resource| target.domain.as_ref().is_some_and(|domain| is_under(domain, &zone.name));
    zones.sort_by_key(|(zone, calls)| (!holds_domain(zone), is_private_zone(zone), *calls));

    let (mut reads, mut calls_left) = (Vec::new(), MOST_RECORD_CALLS);
    for (zone, calls) in zones {
        if let Some(left) = calls_left.checked_sub(calls.max(1)) {
            calls_left = left;
            reads.push(timeout(LONGEST_WAIT, lister.records(zone, None, Tick::START)));
        }
    }
    join_all(reads).await.iter().flatten().flat_map(|index| index.resources()).cloned().collect()
}

/// The private zones that are bound to the networks which are to be deleted, if the account has any without an owner.
pub async fn bound_zones(lister: &Lister, listings: &Listings, ownership: &Ownership) -> Vec<Id> {
    let conventions = lister.conventions;
    let may_be_named = |zone: &Arc<Resource>| {
        is_private_zone(zone) && ownership.is_foreign(&zone.id) && !marks::is_claimed(conventions, zone)
    };
    if !listings.in_scope(&Scope::Zones).any(may_be_named) {
        return Vec::new();
    }
    let networks = ownership.to_delete().filter(|resource| conventions.is_container(resource));
    let reads = networks.map(|network| timeout(LONGEST_WAIT, lister.provider.zones_bound_to(network)));
    join_all(reads).await.into_iter().filter_map(|read| read.ok()?.ok()).flatten().collect()
}

fn is_private_zone(resource: &Resource) -> bool {
    matches!(resource.detail, Detail::Zone { private: true, .. })
}
