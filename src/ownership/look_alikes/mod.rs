//! Finds what has no verdict, but may have come from the cluster. It stays, and a person should hear of it.

mod records;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use tagsweep_api::{Class, Detail, Id, Relation, Resource, Scope, infra_id};

use super::extent::serves_other_region;
use super::references::Found;
use super::stacks;
use crate::model::{Extent, Listings, LookAlike, Ownership, Target, Warning, marks};

/// What was read beside the listings, only to find look-alikes.
#[derive(Default)]
pub struct NearbyDns {
    /// Records that are not under the cluster's domain.
    pub records: Vec<Arc<Resource>>,
    /// The zones that are bound to the cluster's networks.
    pub zones: Vec<Id>,
}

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

/// The warnings that rest on ties to the cluster, which are lost when it is deleted.
pub fn before_deletes(listings: &Listings, target: &Target, ownership: &Ownership, around: &NearbyDns) -> Vec<Warning> {
    let mut warnings = records::outside_domain(listings, target, ownership, &around.records);
    if target.extent != Extent::Whole {
        return warnings;
    }
    let is_nobodys = |resource: &&Arc<Resource>| {
        resource.tags.is_some()
            && ownership.is_foreign(&resource.id)
            && !marks::is_claimed(target.conventions(), resource)
    };
    let machines = ownership.to_delete().filter(|resource| resource.class == Class::Machine);
    let used = machines.flat_map(|machine| listings.linked(machine, Relation::Uses));
    let (detached, used): (Vec<_>, Vec<_>) =
        used.partition(|used| target.conventions().is_detached_from_machines(used));
    let others_disks = detached.into_iter().filter(|disk| ownership.is_foreign(&disk.id));
    warnings.extend(warning(LookAlike::DetachedFromMachine, others_disks));
    let attached = used.into_iter().filter(|used| used.kind.separable);
    warnings.extend(warning(LookAlike::AttachedToMachine, attached.filter(is_nobodys)));
    let zones = around.zones.iter().filter_map(|id| listings.get(id));
    warnings.extend(warning(LookAlike::BoundToNetwork, zones.filter(is_nobodys)));
    let mut by_tie: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (id, why) in target.conventions().proof_rules().look_alikes(&Found { listings, ownership }) {
        by_tie.entry(LookAlike::Conventional(why)).or_default().extend(listings.get(&id).filter(is_nobodys));
    }
    warnings.extend(by_tie.into_iter().filter_map(|(likeness, resources)| warning(likeness, resources)));
    warnings.extend(stacks::remaining(listings, target, ownership));
    warnings
}

/// The warnings with which a result ends.
pub fn at_the_end(listings: &Listings, target: &Target, ownership: &Ownership) -> Vec<Warning> {
    if target.extent != Extent::Whole {
        return Vec::new();
    }
    let mut warnings = Vec::new();
    let blockers = unreadable_and_named_like(listings, target, ownership);
    let unreadable = listings.unreadable().filter(|resource| !blockers.iter().any(|blocker| blocker.id == resource.id));
    warnings.extend(warning(LookAlike::Unreadable, unreadable));
    warnings.extend(warning(LookAlike::RecordUnderDomain, records::under_domain(listings, target, ownership)));

    let Some(id) = target.identity.whole_cluster() else { return warnings };
    let stays_by_itself = |resource: &&Arc<Resource>| {
        resource.tags.is_some()
            && ownership.is_foreign(&resource.id)
            && resource.linked(Relation::GoesWith).next().is_none()
            && marks::sets(target.conventions(), resource).next().is_none()
            && !listings.is_leaving(resource)
    };
    let mut by_likeness: BTreeMap<LookAlike, Vec<_>> = BTreeMap::new();
    for resource in listings.resources().filter(stays_by_itself) {
        if let Some(likeness) = likeness_of(target, ownership, id, resource) {
            by_likeness.entry(likeness).or_default().push(resource);
        }
    }
    if let Some(named) = by_likeness.get_mut(&LookAlike::IdInName) {
        let longer_ids = ids_containing(listings, target, id);
        named.retain(|resource| !longer_ids.iter().any(|other| resource.name.contains(other)));
    }
    warnings.extend(by_likeness.into_iter().filter_map(|(likeness, resources)| warning(likeness, resources)));
    warnings.extend(related_sets(listings, target, id));
    warnings
}

/// Leaves each look-alike in the first warning that has it, and in none if it has since proved to be the cluster's.
pub fn name_each_once(warnings: &mut Vec<Warning>, ownership: &Ownership) {
    let mut named = HashSet::new();
    warnings.retain_mut(|warning| {
        let Warning::LookAlikes(_, resources) = warning else { return true };
        resources.retain(|resource| ownership.is_foreign(&resource.id) && named.insert(resource.id.clone()));
        !resources.is_empty()
    });
}

fn likeness_of(target: &Target, ownership: &Ownership, id: &str, resource: &Resource) -> Option<LookAlike> {
    let conventions = target.conventions();
    if serves_other_region(target, resource) {
        return target.identity.matches(resource).then_some(LookAlike::ServesOtherRegion);
    }
    if mentions(target, id, resource) {
        return Some(LookAlike::MentionsCluster);
    }
    let has_id_in_name = resource.class != Class::Dns && resource.name.contains(id);
    let by_maker = conventions.maker_rules().likeness(id, &ownership.domains, resource).map(LookAlike::Conventional);
    by_maker.or(has_id_in_name.then_some(LookAlike::IdInName)).filter(|_| !marks::is_claimed(conventions, resource))
}

/// The IDs of the other clusters that have this ID within theirs, as `shop-blue` has `shop`.
fn ids_containing<'a>(listings: &'a Listings, target: &Target, id: &str) -> BTreeSet<&'a str> {
    let claims = listings.resources().flat_map(|resource| marks::claims(target.conventions(), resource));
    claims.map(|claim| claim.cluster).filter(|other| *other != id && other.contains(id)).collect()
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
