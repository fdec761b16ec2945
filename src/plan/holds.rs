//! Finds what is known, before any call, to keep a doomed resource in place.

use std::collections::BTreeMap;
use std::sync::Arc;

use tagsweep_api::Relation::{self, BuiltInto, Controls, GoesWith, In, Inside, Needs, PartOf, Uses};
use tagsweep_api::{Cause, Class, Id, Problem, Resource, State};

use super::build::Builder;
use super::{Blocker, NOT_IN_PLAN, Phase, RUN_AGAIN};
use crate::discover::Unlisted;
use crate::gaps::{self, Weight};
use crate::identity::maker::is_named_as_a_node;
use crate::identity::marks;
use crate::ownership::{Command, Extent, Judged, Memory, Target, Verdict, doubtful, is_leaving};

pub fn find(builder: &Builder<'_>, target: &Target, memory: &Memory) -> Vec<(Blocker, Vec<usize>)> {
    let (world, judgement) = (builder.world, builder.judgement);
    let mut keepers: BTreeMap<(u8, Id), (Blocker, Vec<usize>)> = BTreeMap::new();
    let mut own_faults = Vec::new();
    for doomed in judgement.doomed() {
        let step = builder.step(&doomed.id, Phase::Remove).expect("it is doomed");
        let users = world.referrers(&doomed.id).filter(|(relation, user)| keeps(builder, user, *relation, doomed));
        let controlled = doomed.linked(Controls).filter_map(|id| world.get(id)).map(|member| (GoesWith, member));
        for (relation, other) in users.chain(controlled) {
            if judgement.is_doomed(&other.id) || is_leaving(world, other) {
                continue;
            }
            // People know an instance or a load balancer, not its interface.
            let holder =
                other.linked(GoesWith).find_map(|id| world.get(id)).filter(|holder| !judgement.is_doomed(&holder.id));
            let keeper = holder.unwrap_or(other);
            let entry = keepers.entry((rank(keeper), keeper.id.clone()));
            entry.or_insert_with(|| (blocker(builder, keeper, relation, doomed), Vec::new())).1.push(step);
        }
        own_faults.extend(own_fault(doomed, target, memory).map(|blocker| (blocker, vec![step])));
        own_faults.extend(protection(builder, doomed, memory));
    }
    let needed = builder.needed_by_any_machine();
    for machine in judgement.items.values().filter(|judged| is_staying_machine(judged)) {
        // One that is not the cluster's to stop means that the cluster still runs, whatever else is left.
        if !needed.is_empty() || target.identity.unowned_machine(&machine.resource).is_some() {
            let entry = keepers.entry((rank(&machine.resource), machine.resource.id.clone()));
            entry.or_insert_with(|| (staying_machine(machine), Vec::new())).1.extend(&needed);
        }
    }
    for machine in untagged_nodes(builder, target) {
        let entry = keepers.entry((rank(machine), machine.id.clone()));
        entry.or_insert_with(|| (untagged_node(machine), Vec::new())).1.extend(&needed);
    }
    let unread = doubtful(world, target, judgement).into_iter();
    let unread =
        unread.filter_map(|resource| Some((Blocker::of(Some(resource), resource.obstacle.as_deref()?), Vec::new())));
    let unproved = judgement.unproved.iter().map(|record| unproved(builder, record));
    keepers.into_values().chain(own_faults).chain(unread).chain(unproved).chain(unlisted(builder, target)).collect()
}

/// Holds the data, and what has got the cluster's tag since, that the plan which was agreed to did not have.
pub fn not_in_plan(builder: &Builder<'_>, target: &Target) -> Vec<(Blocker, usize)> {
    let Some(consent) = &target.consent else { return Vec::new() };
    let needs_consent = |judged: &&Judged| {
        judged.verdict == Verdict::Owned || (judged.verdict.is_doomed() && judged.resource.class == Class::Data)
    };
    let doomed = builder.judgement.items.values().filter(needs_consent).map(|judged| &judged.resource);
    let not_in_plan = doomed.filter(|resource| !consent.covers(resource));
    let hold = |resource: &Arc<Resource>| {
        let message = "it would now go with the cluster, but the plan that was agreed to did not delete it";
        let remedy = match target.command {
            Command::Destroy => "If it is to go too, run this command again.",
            Command::Reap => "If it is to go too, save a new plan and carry that out.",
        };
        let step = builder.step(&resource.id, Phase::Remove).expect("it is doomed");
        (Blocker::new(Some(resource), NOT_IN_PLAN, message.into(), remedy.into()), step)
    };
    not_in_plan.map(hold).collect()
}

fn is_staying_machine(judged: &Judged) -> bool {
    let resource = &judged.resource;
    judged.verdict == Verdict::Spared && resource.class == Class::Machine && resource.state != State::Going
}

/// Machines with the names of the cluster's nodes that use what it owns or shares, but have no cluster's tag.
fn untagged_nodes<'a>(builder: &Builder<'a>, target: &Target) -> Vec<&'a Arc<Resource>> {
    let Some(id) = target.identity.whole_cluster().filter(|_| target.extent == Extent::Whole) else {
        return Vec::new();
    };
    let users = builder.judgement.items.keys().flat_map(|used| builder.world.referrers(used));
    let machines =
        users.map(|(_, user)| user).filter(|user| user.class == Class::Machine && user.state != State::Going);
    let is_untagged = |machine: &Resource| {
        builder.judgement.verdict(&machine.id) == Verdict::Foreign && marks::claims(machine).next().is_none()
    };
    machines.filter(|machine| is_named_as_a_node(id, machine) && is_untagged(machine)).collect()
}

fn untagged_node(machine: &Arc<Resource>) -> Blocker {
    let message = "it is named as one of the cluster's nodes and runs in its subnets, but does not have its tag";
    Blocker::new(
        Some(machine),
        "stranger",
        message.into(),
        format!("Terminate it, or give it the cluster's tag, {RUN_AGAIN}"),
    )
}

fn staying_machine(machine: &Judged) -> Blocker {
    let message = format!("it is kept ({}), and needs the cluster's buckets and shared tags", machine.reason);
    Blocker::new(
        Some(&machine.resource),
        "kept",
        message,
        format!("Once you no longer need it, remove it, {RUN_AGAIN}"),
    )
}

fn protection(builder: &Builder<'_>, doomed: &Arc<Resource>, memory: &Memory) -> Option<(Blocker, Vec<usize>)> {
    let problem = Problem::new(Cause::Protected, format!("it has {}", memory.protected.get(&doomed.id)?));
    // Deleting its Auto Scaling group would take it all the same.
    let held = [&doomed.id].into_iter().chain(doomed.linked(PartOf));
    Some((Blocker::of(Some(doomed), &problem), held.filter_map(|id| builder.step(id, Phase::Remove)).collect()))
}

/// The zone's tag stays, so that the next run finds the record too.
fn unproved(builder: &Builder<'_>, record: &Arc<Resource>) -> (Blocker, Vec<usize>) {
    let message = "it has the cluster's name and is in a zone that the cluster shares, but its target cannot be \
                   shown to be the cluster's";
    let remedy = format!("Delete it or, if it is in use, remove the cluster's tag from the zone, {RUN_AGAIN}");
    let tags = record.linked(PartOf).filter_map(|zone| builder.step(zone, Phase::Untag));
    (Blocker::new(Some(record), "unproved", message.into(), remedy), tags.collect())
}

/// The listings without which the cluster cannot be called gone.
fn unlisted(builder: &Builder<'_>, target: &Target) -> Vec<(Blocker, Vec<usize>)> {
    let (world, judgement) = (builder.world, builder.judgement);
    let weighty =
        world.unlisted().filter(|unlisted| gaps::weigh(*unlisted, world, target, judgement) != Weight::Warning);
    // The cluster's own zones and their records are the proof for the public records that could not be read.
    let evidence =
        judgement.doomed().filter(|resource| resource.class == Class::Dns && resource.linked(PartOf).next().is_none());
    let evidence: Vec<_> = evidence.filter_map(|zone| builder.step(&zone.id, Phase::Remove)).collect();
    let elsewhere = target.failed_regions.iter().map(|(scope, gap)| Unlisted { scope, gap, zone: None });
    weighty
        .chain(elsewhere)
        .map(|u| (Blocker::unlisted(u), if u.zone.is_some() { evidence.clone() } else { Vec::new() }))
        .collect()
}

fn keeps(builder: &Builder<'_>, user: &Resource, relation: Relation, doomed: &Resource) -> bool {
    match relation {
        In | Uses | Controls | BuiltInto => true,
        GoesWith => !user.kind.separable,
        // A link between two networks is of no use to the far one once the near one is gone.
        Needs if doomed.linked(In).count() > 1 => user.linked(In).any(|network| builder.judgement.is_doomed(network)),
        Needs => true,
        PartOf | Inside => false,
    }
}

/// Strangers come first, so that the report blames them and not their security groups.
fn rank(keeper: &Resource) -> u8 {
    match keeper.class {
        Class::Machine => 0,
        Class::Workload => 1,
        _ => 2,
    }
}

fn blocker(builder: &Builder<'_>, keeper: &Arc<Resource>, relation: Relation, doomed: &Resource) -> Blocker {
    let does = match relation {
        In => format!("is in {doomed}"),
        Controls => format!("would replace {doomed}"),
        GoesWith | BuiltInto => format!("would be deleted with {doomed}"),
        _ => format!("uses {doomed}"),
    };
    let (cause, standing, remedy) = match (builder.judgement.items.get(&keeper.id), &keeper.obstacle) {
        (Some(judged), _) if judged.verdict == Verdict::Spared => (
            "kept",
            format!("is kept ({})", judged.reason),
            format!("Once you no longer need it, remove it, {RUN_AGAIN}"),
        ),
        (_, Some(problem)) if keeper.tags.is_none() => {
            ("unreadable", format!("could not be read ({problem})"), Blocker::of(None, problem).remedy)
        }
        _ => {
            let other =
                marks::claims(keeper).next().map(|claim| format!("has the tag of the cluster {}", claim.cluster));
            let verb = if keeper.class == Class::Machine { "Terminate" } else { "Delete" };
            (
                "stranger",
                other.unwrap_or("is not part of the cluster".into()),
                format!("{verb} or move it, {RUN_AGAIN}"),
            )
        }
    };
    Blocker::new(Some(keeper), cause, format!("it {does} and {standing}"), remedy)
}

fn own_fault(doomed: &Arc<Resource>, target: &Target, memory: &Memory) -> Option<Blocker> {
    let conflict = |message, remedy| Some(Blocker::new(Some(doomed), "conflict", message, remedy));
    if let Some(claim) = target.identity.rivals(doomed).find(|claim| memory.rivals.get(claim.cluster) != Some(&false)) {
        return conflict(
            format!("the living cluster {} has tagged it too", claim.cluster),
            format!("Destroy that cluster, or remove the tag {}, {RUN_AGAIN}", claim.key),
        );
    }
    if let Some(region) = memory.namesake.as_ref().filter(|_| doomed.region.is_none()) {
        return conflict(
            format!("it is global, and may belong to the cluster of the same name in {region}"),
            "It goes when that cluster is destroyed. If it is this one's, delete it yourself.".into(),
        );
    }
    doomed.obstacle.as_ref().map(|problem| Blocker::of(Some(doomed), problem))
}
