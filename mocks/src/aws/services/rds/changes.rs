//! RDS: deletes, and deletion protection.

use super::describe::render;
use super::{CLUSTER, INSTANCE, SUBNET_GROUP, Words, is_aurora};
use crate::aws::wire::{Failure, Outcome, Reply, Request, xml};
use crate::aws::world::Key;
use crate::aws::{Kind, Protection, World};

/// RDS has this one code for a protected database and for parameters that contradict each other.
const INVALID_COMBINATION: &str = "InvalidParameterCombination";

pub(super) fn delete_instance(world: &mut World, request: &Request) -> Outcome {
    let instance = available(world, request, &INSTANCE)?;
    if !is_in_a_cluster(world, instance) {
        check_final_snapshot(request)?;
    } else if !is_aurora(world, instance) {
        return Err(Failure::new(
            INVALID_COMBINATION,
            "An instance of a Multi-AZ DB cluster goes only with the cluster.",
        ));
    } else if request.get("FinalDBSnapshotIdentifier").is_some() {
        return Err(Failure::violation(INVALID_COMBINATION, "An instance of a cluster has no final snapshot."));
    }
    check_unprotected(world, instance, "DB Instance")?;
    world.delete(instance);
    Ok(show(world, instance, &INSTANCE))
}

/// Aurora's instances must be on their way out already. Those of a Multi-AZ cluster go with it.
pub(super) fn delete_cluster(world: &mut World, request: &Request) -> Outcome {
    let cluster = available(world, request, &CLUSTER)?;
    check_final_snapshot(request)?;
    check_unprotected(world, cluster, "Cluster")?;
    let members: Vec<Key> = world.blockers(cluster).filter(|&member| world[member].is_alive()).collect();
    if is_aurora(world, cluster) && !members.is_empty() {
        let message = "Cluster cannot be deleted, it still contains DB instances in non-deleting state.";
        return Err(Failure::new(CLUSTER.wrong_state, message));
    }
    members.into_iter().chain([cluster]).for_each(|key| world.delete(key));
    Ok(show(world, cluster, &CLUSTER))
}

pub(super) fn delete_subnet_group(world: &mut World, request: &Request) -> Outcome {
    let group = SUBNET_GROUP.named(world, request)?;
    if let Some(user) = world.blockers(group).next() {
        let message = format!("Cannot delete the subnet group because {} is still using it.", world[user].name);
        return Err(Failure::new(SUBNET_GROUP.wrong_state, message));
    }
    world.delete(group);
    Ok(Reply::Empty)
}

pub(super) fn set_protection(world: &mut World, request: &Request, words: &Words) -> Outcome {
    let key = available(world, request, words)?;
    let is_on = request.required("DeletionProtection")? == "true";
    if is_in_a_cluster(world, key) {
        return Err(Failure::new(INVALID_COMBINATION, "Deletion protection is a setting of the instance's cluster."));
    }
    world.write_protection(key, Protection::Deletion, is_on);
    Ok(show(world, key, words))
}

/// The named instance or cluster, unless it is being deleted.
fn available(world: &World, request: &Request, words: &Words) -> Outcome<Key> {
    let key = words.named(world, request)?;
    if !world[key].is_alive() {
        return Err(Failure::new(words.wrong_state, format!("{} is already being deleted.", world[key].name)));
    }
    Ok(key)
}

fn is_in_a_cluster(world: &World, key: Key) -> bool {
    world.used(key, Kind::DatabaseCluster).next().is_some()
}

fn check_final_snapshot(request: &Request) -> Outcome<()> {
    if request.is_set("SkipFinalSnapshot") == request.get("FinalDBSnapshotIdentifier").is_some() {
        return Err(Failure::violation(INVALID_COMBINATION, "Either name a final snapshot or skip it."));
    }
    Ok(())
}

fn check_unprotected(world: &World, key: Key, noun: &str) -> Outcome<()> {
    if world[key].is_protected() {
        let message = format!("Cannot delete protected {noun}, please disable deletion protection and try again.");
        return Err(Failure::new(INVALID_COMBINATION, message));
    }
    Ok(())
}

fn show(world: &World, key: Key, words: &Words) -> Reply {
    Reply::Xml(xml![].node(words.noun, render(world, key)))
}
