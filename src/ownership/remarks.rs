//! What a person should know about things that get no verdict.

use std::collections::BTreeSet;
use std::sync::Arc;

use tagsweep_api::{Class, Detail, Relation, Resource, Scope, is_under};

use super::{Extent, Judgement, Target, Verdict};
use crate::discover::World;
use crate::identity::infra_id;
use crate::identity::marks::{self, Stake};
use crate::words::{count, some_of};

/// What could not be read and, by its name, may well be the cluster's. A run that leaves one is not complete.
pub fn doubtful<'a>(world: &'a World, target: &Target, judgement: &Judgement) -> Vec<&'a Arc<Resource>> {
    let looks_ours = |resource: &Resource| match resource.detail {
        Detail::Zone { private, .. } => {
            private && (judgement.domains.contains(&resource.name) || judgement.zones.contains(&resource.id))
        }
        _ if resource.kind.remade => target.identity.infra_id().is_some_and(|id| resource.name.contains(id)),
        _ => target.identity.infra_id().is_some_and(|id| resource.name.starts_with(infra_id::name_prefix(id))),
    };
    let wanted =
        |resource: &Resource| target.extent == Extent::Whole && !target.keep_kinds.contains(&resource.kind.name);
    world.resources().filter(|resource| resource.tags.is_none() && wanted(resource) && looks_ours(resource)).collect()
}

pub fn remarks(world: &World, target: &Target, judgement: &Judgement) -> Vec<String> {
    if target.extent != Extent::Whole {
        return Vec::new();
    }
    let foreign = || world.resources().filter(|resource| judgement.verdict(&resource.id) == Verdict::Foreign);
    let mut remarks = Vec::new();
    let mut remark = |found: Vec<String>, noun: &str, predicate: &str| {
        if !found.is_empty() {
            remarks.push(format!("{} {predicate}: {}", count(found.len(), noun), some_of(&found, 8)));
        }
    };

    let doubtful = doubtful(world, target, judgement);
    let unread = foreign().filter(|resource| resource.tags.is_none() && !doubtful.iter().any(|d| d.id == resource.id));
    remark(unread.map(ToString::to_string).collect(), "resource", "passed over, since the tags could not be read");

    let in_own_zone_of_another = |record: &Resource| {
        let mut zones = record.linked(Relation::PartOf).filter_map(|id| world.get(id));
        zones.any(|zone| marks::claims(zone).any(|claim| claim.stake == Stake::Owns))
    };
    let records = foreign().filter(|r| matches!(r.detail, Detail::Record { .. }) && !in_own_zone_of_another(r));
    let records = records.filter(|record| judgement.domains.iter().any(|domain| is_under(&record.name, domain)));
    let records = records.map(|record| record.label()).collect::<BTreeSet<_>>();
    remark(
        Vec::from_iter(records),
        "record",
        "left under the cluster's domain, with no proof that the target is the cluster's",
    );

    let Some(id) = target.identity.whole_cluster() else { return remarks };
    let is_named_for_us =
        |r: &Resource| r.class != Class::Dns && r.name.contains(id) && marks::claims(r).next().is_none();
    let untagged =
        foreign().filter(|r| r.tags.is_some() && is_named_for_us(r) && r.linked(Relation::GoesWith).next().is_none());
    let untagged =
        untagged.filter(|resource| marks::sets(resource).next().is_none() && !super::is_leaving(world, resource));
    remark(
        untagged.map(ToString::to_string).collect(),
        "resource",
        "left with the cluster's ID in the name, but not its tag",
    );

    let sets: BTreeSet<_> = world.in_scope(&Scope::Identity).flat_map(|resource| marks::sets(resource)).collect();
    for set in sets.into_iter().filter(|set| infra_id::resembles(id, target.name.as_deref(), set)) {
        let region = target.regions.first().map_or("REGION", |region| region);
        remarks.push(format!(
            "ccoctl's set {set} looks like this cluster's, and stays. To remove it: \
             tagsweep destroy --tag {}{set}=owned --region {region}",
            marks::CCOCTL
        ));
    }
    remarks
}
