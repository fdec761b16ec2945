//! Finds what is known, before any call, to keep a doomed resource in place.

use std::collections::BTreeMap;
use std::sync::Arc;

use tagsweep_api::Relation::{self, BuiltInto, Controls, GoesWith, In, Inside, Needs, PartOf, Uses};
use tagsweep_api::{Class, Id, Resource};

use super::build::Builder;
use super::{Blocker, Phase, RUN_AGAIN};
use crate::identity::marks;
use crate::ownership::{Memory, Target, Verdict, doubtful, is_leaving};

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
    }
    let unread = doubtful(world, target, judgement).into_iter();
    let unread =
        unread.filter_map(|resource| Some((Blocker::of(Some(resource), resource.obstacle.as_deref()?), Vec::new())));
    keepers.into_values().chain(own_faults).chain(unread).collect()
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
    Blocker { resource: Some(keeper.clone()), cause, message: format!("it {does} and {standing}"), remedy }
}

fn own_fault(doomed: &Arc<Resource>, target: &Target, memory: &Memory) -> Option<Blocker> {
    let conflict =
        |message, remedy| Some(Blocker { resource: Some(doomed.clone()), cause: "conflict", message, remedy });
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
