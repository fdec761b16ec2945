//! Finds what has no verdict, but may have come from the cluster. It stays, and a person should hear of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tagsweep_api::{Class, Detail, Relation, Resource, Scope, infra_id, is_under};

use super::{dns, domain};
use crate::model::{Extent, Listings, LookAlike, Ownership, Target, Warning, marks};

/// What could not be read and, by its name, may well be the cluster's. A run that leaves one is not complete.
pub fn unreadable_and_named_like<'a>(
    listings: &'a Listings,
    target: &Target,
    ownership: &Ownership,
) -> Vec<&'a Arc<Resource>> {
    let is_named_like = |resource: &Resource| match resource.detail {
        Detail::Zone { private, .. } => {
            private && (ownership.domains.contains(&resource.name) || ownership.zones.contains(&resource.id))
        }
        _ => target.identity.infra_id().is_some_and(|id| target.conventions().is_named_like(id, resource)),
    };
    let is_wanted = |resource: &Resource| target.extent == Extent::Whole && !target.keeps_kind_of(resource);
    listings.unreadable().filter(|resource| is_wanted(resource) && is_named_like(resource)).collect()
}

/// The warnings with which a result ends.
pub fn look_alikes(listings: &Listings, target: &Target, ownership: &Ownership) -> Vec<Warning> {
    if target.extent != Extent::Whole {
        return Vec::new();
    }
    let mut warnings = Vec::new();
    let blockers = unreadable_and_named_like(listings, target, ownership);
    let unreadable = listings.unreadable().filter(|resource| !blockers.iter().any(|blocker| blocker.id == resource.id));
    warnings.extend(warning(LookAlike::Unreadable, unreadable));
    warnings.extend(warning(LookAlike::RecordUnderDomain, records_under_domain(listings, target, ownership)));

    let Some(id) = target.identity.whole_cluster() else { return warnings };
    let conventions = target.conventions();
    let stays_by_itself = |resource: &&Arc<Resource>| {
        resource.tags.is_some()
            && ownership.is_foreign(&resource.id)
            && resource.linked(Relation::GoesWith).next().is_none()
            && marks::sets(conventions, resource).next().is_none()
            && !listings.is_leaving(resource)
    };
    let (mentioning, others): (Vec<_>, Vec<_>) =
        listings.resources().filter(stays_by_itself).partition(|resource| mentions(target, id, resource));
    let has_id_in_name = |resource: &&Arc<Resource>| {
        resource.class != Class::Dns && resource.name.contains(id) && !marks::is_claimed(conventions, resource)
    };
    warnings.extend(warning(LookAlike::MentionsCluster, mentioning));
    warnings.extend(warning(LookAlike::IdInName, others.into_iter().filter(has_id_in_name)));
    warnings.extend(related_sets(listings, target, id));
    warnings
}

/// The records outside the cluster's known domains that a destroy leaves. Only the first listing shows them.
pub fn record_look_alikes(listings: &Listings, target: &Target, ownership: &Ownership) -> Vec<Warning> {
    let conventions = target.conventions();
    let (mut pointing, mut named) = (Vec::new(), Vec::new());
    for record in foreign_records(listings, ownership).filter(|record| !is_under_domain(record, ownership)) {
        let Detail::Record { targets, .. } = &record.detail else { continue };
        let mut existing_targets = targets.iter().filter_map(|host| listings.with_address(&host.name));
        let under = conventions.domain_of_entry_point(&record.name);
        if existing_targets.any(|resource| ownership.deletes(&resource.id)) {
            pointing.push(record);
        } else if ownership.domains.is_empty()
            && under.is_some_and(|under| domain::has_its_name(target, under))
            && !dns::all_have_an_owner(conventions, listings, targets)
        {
            named.push(record);
        }
    }
    let pointing = warning(LookAlike::RecordPointsAtCluster, distinct(pointing));
    pointing.into_iter().chain(warning(LookAlike::RecordWithClusterName, distinct(named))).collect()
}

/// Without those that are blockers, which a result names anyway.
fn foreign_records<'a>(listings: &'a Listings, ownership: &Ownership) -> impl Iterator<Item = &'a Arc<Resource>> {
    listings.in_scope(&Scope::Zones).filter(|resource| {
        matches!(resource.detail, Detail::Record { .. })
            && ownership.is_foreign(&resource.id)
            && !ownership.unproved.iter().any(|blocker| blocker.id == resource.id)
    })
}

fn is_under_domain(record: &Resource, ownership: &Ownership) -> bool {
    ownership.domains.iter().any(|domain| is_under(&record.name, domain))
}

/// A record in another cluster's own zone is plainly that cluster's.
fn records_under_domain<'a>(listings: &'a Listings, target: &Target, ownership: &Ownership) -> Vec<&'a Arc<Resource>> {
    let is_in_an_owned_zone = |record: &Resource| {
        listings.linked(record, Relation::PartOf).any(|zone| marks::has_an_owner(target.conventions(), zone))
    };
    let records = foreign_records(listings, ownership);
    distinct(records.filter(|record| is_under_domain(record, ownership) && !is_in_an_owned_zone(record)))
}

/// One record for each name, type and zone, in that order. Weighted records share all three.
fn distinct<'a>(records: impl IntoIterator<Item = &'a Arc<Resource>>) -> Vec<&'a Arc<Resource>> {
    let by_label: BTreeMap<_, _> = records.into_iter().map(|record| (record.label(), record)).collect();
    by_label.into_values().collect()
}

/// Whether a tag has the cluster's key with some other value, or its ID as the value. Only a random ID is unmistakable.
fn mentions(target: &Target, id: &str, resource: &Resource) -> bool {
    let conventions = target.conventions();
    let has_id_as_value =
        || resource.tag_pairs().any(|(key, value)| value == id && Some(key) != conventions.name_key());
    marks::claims(conventions, resource).any(|claim| claim.cluster == id)
        || (has_id_as_value() && infra_id::is_unique(id))
}

fn related_sets(listings: &Listings, target: &Target, id: &str) -> Vec<Warning> {
    let global = listings.in_scope(&Scope::Identity);
    let sets: BTreeSet<_> = global.flat_map(|resource| marks::sets(target.conventions(), resource)).collect();
    let related = sets.into_iter().filter(|set| infra_id::resembles(id, target.name.as_deref(), set));
    related.map(|set| Warning::RelatedSet { name: set.to_owned(), region: target.regions.first().cloned() }).collect()
}

fn warning<'a>(likeness: LookAlike, resources: impl IntoIterator<Item = &'a Arc<Resource>>) -> Option<Warning> {
    let resources: Vec<_> = resources.into_iter().cloned().collect();
    (!resources.is_empty()).then_some(Warning::LookAlikes(likeness, resources))
}
