//! What a person should know about things that get no verdict.

use std::collections::BTreeSet;
use std::sync::Arc;

use tagsweep_api::{Class, Detail, Relation, Resource, Scope, is_under};

use super::{Extent, Judgement, Target, Verdict, dns, domain, is_leaving};
use crate::discover::World;
use crate::identity::infra_id;
use crate::identity::marks::{self, Stake};
use crate::words::{count, some_of};

/// How many resources one warning names.
const MOST_NAMED: usize = 50;

/// Whether its name suggests that it is the cluster's, which matters only where its tags cannot be read.
pub fn is_named_like(id: &str, resource: &Resource) -> bool {
    match resource.class {
        Class::Data => resource.name.contains(id),
        _ => resource.name.starts_with(infra_id::name_prefix(id)),
    }
}

/// What could not be read and, by its name, may well be the cluster's. A run that leaves one is not complete.
pub fn doubtful<'a>(world: &'a World, target: &Target, judgement: &Judgement) -> Vec<&'a Arc<Resource>> {
    let looks_ours = |resource: &Resource| match resource.detail {
        Detail::Zone { private, .. } => {
            private && (judgement.domains.contains(&resource.name) || judgement.zones.contains(&resource.id))
        }
        _ => target.identity.infra_id().is_some_and(|id| is_named_like(id, resource)),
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
    let mut remark = |found: Vec<String>, noun: &str, predicate: &str| remarks.extend(sentence(found, noun, predicate));

    let doubtful = doubtful(world, target, judgement);
    let unread = foreign().filter(|resource| resource.tags.is_none() && !doubtful.iter().any(|d| d.id == resource.id));
    remark(unread.map(ToString::to_string).collect(), "resource", "passed over, since the tags could not be read");

    let in_own_zone_of_another = |record: &Resource| {
        let mut zones = record.linked(Relation::PartOf).filter_map(|id| world.get(id));
        zones.any(|zone| marks::claims(zone).any(|claim| claim.stake == Stake::Owns))
    };
    let records = foreign().filter(|r| matches!(r.detail, Detail::Record { .. }) && !in_own_zone_of_another(r));
    let records = records.filter(|record| judgement.domains.iter().any(|domain| is_under(&record.name, domain)));
    let records = records.filter(|record| !judgement.unproved.iter().any(|blocker| blocker.id == record.id));
    let records = records.map(|record| record.label()).collect::<BTreeSet<_>>();
    remark(
        Vec::from_iter(records),
        "record",
        "left under the cluster's domain, with no proof that the target is the cluster's",
    );

    let Some(id) = target.identity.whole_cluster() else { return remarks };
    let stays = |r: &&Arc<Resource>| {
        let is_in_a_set = marks::sets(r).next().is_some();
        r.tags.is_some() && r.linked(Relation::GoesWith).next().is_none() && !is_in_a_set && !is_leaving(world, r)
    };
    let (tagged, others): (Vec<_>, Vec<_>) = foreign().filter(stays).partition(|r| mentions(id, r));
    remark(
        tagged.iter().map(ToString::to_string).collect(),
        "resource",
        "left with a tag that names the cluster, but does not say that it owns them",
    );
    let named =
        others.iter().filter(|r| r.class != Class::Dns && r.name.contains(id) && marks::claims(r).next().is_none());
    remark(
        named.map(ToString::to_string).collect(),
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

/// Whether a tag has the cluster's key with some other value, or its ID as the value. Only a random ID is unmistakable.
fn mentions(id: &str, resource: &Resource) -> bool {
    let is_unique = infra_id::stem(id).is_some();
    marks::claims(resource).any(|claim| claim.cluster == id)
        || (is_unique && resource.tag_pairs().any(|(key, value)| value == id && key != "Name"))
}

/// The records outside the cluster's known domains that a destroy leaves. Later looks no longer read them.
pub fn on_records(world: &World, target: &Target, judgement: &Judgement) -> Vec<String> {
    let (mut dangling, mut named) = (BTreeSet::new(), BTreeSet::new());
    for record in world.in_scope(&Scope::Zones).filter(|record| judgement.verdict(&record.id) == Verdict::Foreign) {
        let Detail::Record { targets, .. } = &record.detail else { continue };
        let is_named_elsewhere = judgement.domains.iter().any(|domain| is_under(&record.name, domain))
            || judgement.unproved.iter().any(|blocker| blocker.id == record.id);
        if is_named_elsewhere {
            continue;
        }
        let mut balancers = targets.iter().filter_map(|host| world.balancer_at(&host.name));
        let has_its_name =
            domain::of_entry_point(&record.name).is_some_and(|under| domain::has_its_name(target, under));
        if balancers.any(|balancer| judgement.is_doomed(&balancer.id)) {
            dangling.insert(record.label());
        } else if has_its_name && judgement.domains.is_empty() && !dns::points_at_a_clusters_balancer(world, targets) {
            named.insert(record.label());
        }
    }
    let dangling = sentence(
        Vec::from_iter(dangling),
        "record",
        "left outside the cluster's domain, pointing at its load balancers",
    );
    let named = sentence(
        Vec::from_iter(named),
        "record",
        "left with the cluster's name, and no proof that the target is the cluster's",
    );
    dangling.into_iter().chain(named).collect()
}

fn sentence(found: Vec<String>, noun: &str, predicate: &str) -> Option<String> {
    (!found.is_empty()).then(|| format!("{} {predicate}: {}", count(found.len(), noun), some_of(&found, MOST_NAMED)))
}
