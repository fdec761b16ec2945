//! Judges zones and records. A record's name proves nothing, since cluster names are reused: its target must.

use std::collections::HashMap;
use std::sync::Arc;

use tagsweep_api::Relation::PartOf;
use tagsweep_api::{Detail, Host, Id, Resource, Scope, is_under};

use super::judge::Judge;
use super::{Proof, Verdict, domain};
use crate::discover::World;
use crate::identity::marks::Stake;
use crate::identity::{Identity, infra_id, marks};

/// Whether the zone is tagged as the cluster's, or was made for it by an installer that died before tagging it.
pub fn owns_zone(identity: &Identity, zone: &Resource) -> bool {
    let Detail::Zone { private, reference } = &zone.detail else { return false };
    let made_for =
        |id| reference.rsplit_once('-').is_some_and(|(maker, suffix)| maker == id && infra_id::is_suffix(suffix));
    let untagged_own = *private && marks::is_untagged(zone) && identity.whole_cluster().is_some_and(made_for);
    identity.shared_tags(zone).is_empty() && (identity.matching(zone).is_some() || untagged_own)
}

struct Record<'a> {
    resource: &'a Arc<Resource>,
    record_type: &'a str,
    targets: &'a [Host],
    zone: &'a Arc<Resource>,
}

impl Record<'_> {
    fn is_private(&self) -> bool {
        matches!(self.zone.detail, Detail::Zone { private: true, .. })
    }
}

pub(super) fn add_zones_and_records(judge: &mut Judge<'_>) {
    let (world, target) = (judge.world, judge.target);
    let zones: Vec<_> = world.in_scope(&Scope::Zones).filter(|zone| owns_zone(&target.identity, zone)).collect();
    for zone in &zones {
        judge.admit(zone, Verdict::Owned, "it has no tag, but its creator's reference names the cluster".into());
    }
    let records = world.in_scope(&Scope::Zones).filter_map(|resource| match &resource.detail {
        Detail::Record { record_type, targets } => {
            Some(Record { resource, record_type, targets, zone: world.get(resource.linked(PartOf).next()?)? })
        }
        _ => None,
    });
    let (inside, outside): (Vec<_>, Vec<_>) =
        records.partition(|record| zones.iter().any(|zone| zone.id == record.zone.id));

    let known = judge.memory.domains.iter().chain(zones.iter().map(|zone| &zone.name)).cloned().collect();
    let pointing = outside.iter().filter(|record| points_at_cluster(judge, record));
    let pointing: Vec<_> = pointing.filter_map(|record| domain::of_entry_point(&record.resource.name)).collect();
    let domains = domain::all(target, known, &pointing);
    let mut twins: HashMap<_, Vec<_>> = HashMap::new();
    for record in inside.iter().filter(|record| record.is_private()) {
        twins.entry((&*record.resource.name, record.record_type)).or_default().push(record);
    }

    let mut proved = Vec::new();
    for record in outside.iter().filter(|record| domains.iter().any(|domain| is_under(&record.resource.name, domain))) {
        let twins = twins.get(&(&*record.resource.name, record.record_type)).map_or(&[][..], Vec::as_slice);
        let proofs: Option<Vec<_>> = record.targets.iter().map(|host| prove(judge, record, host, twins)).collect();
        let Some(proofs) = proofs.filter(|proofs| !proofs.is_empty()) else { continue };
        judge.admit(record.resource, Verdict::Part, proofs[0].0.clone());
        judge.found.proofs.extend(proofs.into_iter().flat_map(|(_, evidence)| evidence));
        proved.push(record);
    }
    // The private zone, or the records in a borrowed one, tell a later run the domain.
    for public in proved.iter().filter(|record| !record.is_private()) {
        let private =
            proved.iter().filter(|r| r.is_private() && r.resource.name == public.resource.name).map(|r| r.resource);
        judge.found.proofs.extend(private.map(|evidence| proof(public, &evidence.id, true)));
    }
    judge.found.zones = proved.iter().map(|record| &record.zone.id).chain(&judge.memory.zones).cloned().collect();
    for record in proved {
        judge.found.proofs.extend(zones.iter().map(|zone| proof(record, &zone.id, true)));
    }
    judge.found.domains = domains;
    let unproved = outside.iter().filter(|record| is_unproved(judge, record));
    judge.found.unproved = unproved.map(|record| record.resource.clone()).collect();
}

/// Whether it is one of the cluster's entry points by its name, in a zone that the cluster shares, and nobody's by its target.
fn is_unproved(judge: &Judge<'_>, record: &Record<'_>) -> bool {
    let (target, domains) = (judge.target, &judge.found.domains);
    let has_its_name = domain::of_entry_point(&record.resource.name)
        .is_some_and(|domain| domains.contains(domain) || (domains.is_empty() && domain::has_its_name(target, domain)));
    has_its_name
        && ["A", "AAAA", "CNAME"].contains(&record.record_type)
        && !target.identity.shared_tags(record.zone).is_empty()
        && !target.keep_kinds.contains(&record.resource.kind.name)
        && judge.found.verdict(&record.resource.id) == Verdict::Foreign
        && !points_at_a_clusters_balancer(judge.world, record.targets)
}

/// Whether every target is a load balancer that exists and that some cluster owns.
pub(super) fn points_at_a_clusters_balancer(world: &World, targets: &[Host]) -> bool {
    let is_owned = |balancer: &Arc<Resource>| marks::claims(balancer).any(|claim| claim.stake == Stake::Owns);
    targets.iter().all(|host| world.balancer_at(&host.name).is_some_and(is_owned))
}

fn proof(record: &Record<'_>, evidence: &Id, sole: bool) -> Proof {
    Proof { record: record.resource.id.clone(), evidence: evidence.clone(), sole }
}

fn points_at_cluster(judge: &Judge<'_>, record: &Record<'_>) -> bool {
    let is_ours = |host: &Host| match judge.world.balancer_at(&host.name) {
        Some(balancer) => judge.target.identity.matching(balancer).is_some(),
        None => is_api_balancer(judge, host),
    };
    record.targets.iter().any(is_ours)
}

fn is_api_balancer(judge: &Judge<'_>, host: &Host) -> bool {
    let named = host.balancer.as_ref().zip(judge.target.identity.whole_cluster());
    named.is_some_and(|((name, _), id)| {
        ["int", "ext"].iter().any(|side| name.eq_ignore_ascii_case(&format!("{id}-{side}")))
    })
}

/// Why a target is the cluster's, and what must outlast the record for that to stay provable.
fn prove(judge: &Judge<'_>, record: &Record<'_>, host: &Host, twins: &[&Record<'_>]) -> Option<(String, Vec<Proof>)> {
    let twins = twins.iter().filter(|twin| twin.targets.contains(host));
    let mut evidence: Vec<_> = twins.map(|twin| proof(record, &twin.resource.id, true)).collect();
    let named = is_api_balancer(judge, host);
    if let Some(balancer) = judge.world.balancer_at(&host.name) {
        evidence.push(proof(record, &balancer.id, !named && evidence.is_empty()));
        return judge.found.is_doomed(&balancer.id).then(|| (format!("it points at {balancer}"), evidence));
    }
    let was_looked_for = |(_, region): &(String, String)| {
        judge.world.look(&Scope::Region(region.as_str().into())).is_some_and(|look| look.essential_gap().is_none())
    };
    let reason = if named || judge.memory.hosts.contains(&host.name) {
        "it points at a load balancer of the cluster's that is gone"
    } else if !evidence.is_empty() && host.balancer.as_ref().is_some_and(was_looked_for) {
        "its target is gone, and its twin in the cluster's zone has the same one"
    } else {
        return None;
    };
    Some((reason.into(), evidence))
}
