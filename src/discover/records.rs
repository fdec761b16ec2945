//! Chooses which DNS records to read for a cluster: a seek where its domain is known, a scan where it is not.

use futures::future::join_all;
use tagsweep_api::{Detail, Scope, is_under};

use super::{Look, Scout, Tick};
use crate::identity::Identity;
use crate::identity::marks::{self, Stake};
use crate::ownership::owns_zone;

/// Looks at a scope on a cluster's behalf. `search_zones` allows the scan for a domain that nothing else tells.
pub async fn look_for(
    scout: &Scout,
    scope: Scope,
    since: Tick,
    identity: &Identity,
    domains: &[String],
    search_zones: bool,
) -> Look {
    let mut look = scout.look(scope, since).await;
    if look.scope != Scope::Zones {
        return look;
    }
    let zones = look.views[0].clone();
    let owned = zones.resources.iter().filter(|zone| owns_zone(identity, zone));
    let mut domains: Vec<_> = domains.iter().chain(owned.map(|zone| &zone.name)).map(String::as_str).collect();
    domains.sort();
    domains.dedup();

    let mut reads = Vec::new();
    for zone in &zones.resources {
        let is_public = matches!(zone.detail, Detail::Zone { private: false, .. });
        let is_another_clusters = marks::claims(zone).any(|claim| claim.stake == Stake::Owns);
        let may_tell_domain = identity.whole_cluster().is_some()
            && (is_public || !is_another_clusters || !identity.shared_tags(zone).is_empty());
        if owns_zone(identity, zone)
            || domains.iter().any(|domain| is_under(&zone.name, domain))
            || (domains.is_empty() && search_zones && may_tell_domain)
        {
            reads.push(scout.records(zone, None, since));
        } else {
            let below = domains.iter().filter(|domain| is_under(domain, &zone.name));
            reads.extend(below.map(|domain| scout.records(zone, Some(domain), since)));
        }
    }
    look.views.extend(join_all(reads).await);
    look
}
