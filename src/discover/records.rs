//! Chooses which DNS records to read for a cluster: those under its domain or, where that is unknown, whole zones.

use std::collections::BTreeSet;

use futures::future::join_all;
use tagsweep_api::{Detail, Resource, Scope, is_under};

use super::lister::Lister;
use crate::model::{Identity, ScopeListing, Tick, marks};

/// What to do when neither the caller nor a zone tells the cluster's domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnknownDomain {
    /// Read every zone that may hold a record of the cluster's.
    Search,
    /// Read no record, since an earlier search found none.
    Skip,
}

/// Lists a scope on a cluster's behalf. For the zones, that includes the records that may be the cluster's.
pub async fn list_for_cluster(
    lister: &Lister,
    scope: Scope,
    since: Tick,
    identity: &Identity,
    known_domains: &[String],
    unknown_domain: UnknownDomain,
) -> ScopeListing {
    let mut listing = lister.list(scope, since).await;
    if listing.scope != Scope::Zones {
        return listing;
    }
    let zones = listing.indexes[0].clone();
    let own_zones = zones.resources().iter().filter(|zone| identity.owns_zone(zone));
    let mut domains: BTreeSet<&str> =
        known_domains.iter().chain(own_zones.map(|zone| &zone.name)).map(String::as_str).collect();
    domains.extend(identity.domain_among(zones.resources().iter()));
    let searches = domains.is_empty() && unknown_domain == UnknownDomain::Search;

    let mut reads = Vec::new();
    for zone in zones.resources() {
        let is_within_a_domain = domains.iter().any(|domain| is_under(&zone.name, domain));
        if is_within_a_domain || (searches && may_tell_domain(identity, zone)) {
            reads.push(lister.records(zone, None, since));
        } else {
            let within_the_zone = domains.iter().filter(|domain| is_under(domain, &zone.name));
            reads.extend(within_the_zone.map(|domain| lister.records(zone, Some(domain), since)));
        }
    }
    listing.indexes.extend(join_all(reads).await);
    listing
}

/// Another cluster's private zone holds none of this one's records, unless this one shares it.
fn may_tell_domain(identity: &Identity, zone: &Resource) -> bool {
    let is_public = matches!(zone.detail, Detail::Zone { private: false, .. });
    let is_open_to_it = is_public || !marks::has_an_owner(identity.conventions, zone) || identity.shares(zone);
    identity.whole_cluster().is_some() && is_open_to_it
}
