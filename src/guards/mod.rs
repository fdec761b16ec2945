//! The checks that stand between a plan and its first write.

mod region;
mod rivals;

use std::collections::BTreeSet;
use std::sync::Arc;

use tagsweep_api::Resource;

pub use region::check_region;
pub use rivals::{conflicts, is_living, owns_anything, refuse_for};

use crate::discover::World;
use crate::failure::{Exit, Failure, Result};
use crate::identity::maker::Maker;
use crate::identity::marks::{self, Stake};
use crate::identity::{TagPattern, infra_id};
use crate::ownership::{Extent, Judged, Judgement, Target, Verdict};
use crate::words::some_of;

pub fn check_account(found: &str, named: Option<&str>) -> Result {
    match named {
        Some(named) if named != found => {
            Err(Failure::refused(format!("the credentials are for account {found}, not {named}"))
                .remedy("Choose other credentials, such as with --profile, or correct the account."))
        }
        _ => Ok(()),
    }
}

pub fn check_unmanaged(target: &Target, judgement: &Judgement) -> Result {
    let own = judgement.items.values().filter(|judged| matches!(judged.verdict, Verdict::Owned | Verdict::Spared));
    let own = own.filter(|judged| judged.resource.custodian.is_none());
    let marked = own
        .filter_map(|judged| Some((Maker::marked_on(&judged.resource, target.identity.infra_id())?, &judged.resource)));
    match marked.filter(|(maker, _)| maker.is_managed()).min_by_key(|(maker, _)| *maker) {
        Some((maker, resource)) => {
            Err(Failure::refused(format!("{} is managed by {}", target.identity.label(), maker.title()))
                .because([format!("{resource} has that service's tags")])
                .remedy("Delete it through that service. To sweep up what the service has left, pass --allow-managed."))
        }
        None => Ok(()),
    }
}

/// Refuses a cluster that runs on machines which something else made and must remove, such as UPI's stacks.
pub fn check_machines_are_owned(world: &World, target: &Target) -> Result {
    let identity = &target.identity;
    let is_meant =
        |machine: &Resource| target.extent != Extent::Bootstrap || target.extent.includes(world, identity, machine);
    let tagged = identity.cluster_keys().into_iter().flat_map(|key| world.with_key(key)).filter(|r| is_meant(r));
    let describe = |machine: &Arc<Resource>| {
        let (key, value) = identity.unowned_machine(machine)?;
        let stack =
            machine.tag("aws:cloudformation:stack-name").map(|name| format!(" and belongs to the stack {name}"));
        Some(format!("{machine} is tagged {key}={value}{}", stack.unwrap_or_default()))
    };
    let machines: BTreeSet<_> = tagged.filter_map(describe).collect();
    if machines.is_empty() {
        return Ok(());
    }
    Err(Failure::refused(format!("{} still runs, on machines that it does not own", identity.label()))
        .because(machines)
        .remedy("Remove them through whatever made them, such as their stacks, then run this command again."))
}

/// For a cluster of which nothing was found: an infra ID that is really a cluster's name is an error, and a similar
/// one is worth a warning.
pub fn check_not_misnamed(world: &World, target: &Target, warnings: &mut Vec<String>) -> Result {
    let Some(id) = target.identity.infra_id() else { return Ok(()) };
    let claims = world.resources().flat_map(|resource| marks::claims(resource));
    let others: BTreeSet<_> = claims.filter(|c| c.stake == Stake::Owns && c.cluster != id).map(|c| c.cluster).collect();
    let (stem, lower) = (infra_id::stem(id), id.to_lowercase());
    let as_a_name = infra_id::stem_of_name(&lower);
    let (named, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|other| infra_id::stem(other) == Some(&as_a_name));
    // A long infra ID that is cut like a name gives its own stem, and so that of every cluster of the same name.
    if !named.is_empty() && stem != Some(&as_a_name) {
        return Err(Failure::new(Exit::CouldNotLook, format!("no cluster has the infra ID {id}; nothing was deleted"))
            .because([format!("{id} is the name of {}", some_of(&named, 5))])
            .remedy("Put that infra ID in its place, or use `tagsweep destroy --cluster NAME`."));
    }
    let is_similar = |other: &&str| {
        (stem.is_some() && infra_id::stem(other) == stem) || strsim::osa_distance(&other.to_lowercase(), &lower) <= 2
    };
    let similar: Vec<_> = named.into_iter().chain(others.into_iter().filter(is_similar)).collect();
    if !similar.is_empty() {
        warnings
            .push(format!("the account has other clusters with a similar ID, which stay: {}", some_of(&similar, 5)));
    }
    Ok(())
}

/// A keep tag that matches nothing is a warning, since scripts pass the same flags for every cluster. It is refused
/// if something to be deleted nearly has it, and nobody would read the warning in time.
pub fn check_keep_tags(
    target: &Target,
    judgement: &Judgement,
    is_attended: bool,
    warnings: &mut Vec<String>,
) -> Result {
    let built_in = TagPattern::built_in_keep();
    for tag in target.keep_tags.iter().chain([&built_in]) {
        let keeps = |judged: &Judged| judged.verdict == Verdict::Spared && tag.matches(&judged.resource);
        let is_matched = judgement.items.values().any(keeps);
        let near_miss = judgement.doomed().find_map(|resource| Some((resource, tag.near_miss(resource)?)));
        let matches_nothing = format!("the keep tag {tag} matches nothing of the cluster's");
        match near_miss {
            Some((resource, near)) if is_matched || is_attended => {
                warnings
                    .push(format!("{resource} has the tag {near}, which is not the keep tag {tag}, so it is not kept"));
            }
            Some((resource, near)) => {
                let what_is_wrong = if *tag == built_in { "that tag" } else { "the flag or the tag" };
                return Err(Failure::refused(matches_nothing)
                    .because([format!("{resource} has the tag {near}, and would be deleted")])
                    .remedy(format!(
                        "Tags are compared exactly. Correct {what_is_wrong}, then run this command again."
                    )));
            }
            None if !is_matched && *tag != built_in => warnings.push(matches_nothing),
            None => {}
        }
    }
    Ok(())
}
