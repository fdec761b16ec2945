//! Sets and removes the tags in which tagsweep records a fact about a whole cluster, such as a notice or a reprieve.

use std::sync::Arc;

use futures::future::{join, join_all};
use tagsweep_api::conventions::OwnTag;
use tagsweep_api::{Class, Operation, Outcome, Problem, Relation, Resource};

use crate::model::{Abort, Cluster, Purpose};
use crate::writer::Writer;

/// One tagged resource is enough. More make up for those that somebody deletes meanwhile.
const MOST_LASTING: usize = 5;
/// The same where any of them may be replaced.
const MOST_PASSING: usize = 20;

/// How long a resource is likely to last while its cluster runs, the longest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Lifetime {
    Container,
    /// A network resource that the machines use, such as their firewall.
    UsedByMachines,
    OtherNetworkResource,
    /// A destroy may start before it has read these, so they serve only a cluster that has no network resource.
    Global,
    /// Machines, their disks, and whatever else comes and goes.
    Passing,
}

/// Sets a tag on what outlasts the machines, and wherever it is already, since an old value would count too.
pub async fn set(writer: &Writer, cluster: &Cluster, tag: OwnTag, value: &str) -> Result<(), Abort> {
    let operation = &Operation::Tag { key: cluster.conventions().own_key(tag), value: value.to_owned() };
    let write = |resource| async move { failure_of(writer.apply_to(operation, resource, Purpose::OwnTag(tag)).await) };
    let old: Vec<_> = holders(cluster, tag).map(|(resource, _)| resource).collect();
    let new = places(cluster).into_iter().filter(|place| !old.iter().any(|holder| holder.id == place.id));
    let (on_old, on_new) = join(join_all(old.iter().copied().map(write)), join_all(new.map(write))).await;

    // Every old value must be replaced, but one new place is enough.
    let is_written = on_old.iter().chain(&on_new).any(Option::is_none);
    let counting = on_old.into_iter().chain(on_new.into_iter().filter(|_| !is_written));
    match counting.flatten().next() {
        Some(problem) => Err(Abort::OwnTagNotChanged(tag, problem)),
        None if is_written => Ok(()),
        None => Err(Abort::NothingCanHold(tag)),
    }
}

/// Removes both tags of a notice.
pub async fn remove_notice(writer: &Writer, cluster: &Cluster) -> Result<(), Abort> {
    remove(writer, cluster, OwnTag::Announced).await?;
    remove(writer, cluster, OwnTag::Deadline).await
}

/// Removes a tag from all that has it.
pub async fn remove(writer: &Writer, cluster: &Cluster, tag: OwnTag) -> Result<(), Abort> {
    let removals = holders(cluster, tag).map(|(resource, value)| async move {
        let operation = Operation::Untag { key: cluster.conventions().own_key(tag), value: value.to_owned() };
        failure_of(writer.apply_to(&operation, resource, Purpose::OwnTag(tag)).await)
    });
    let failure = join_all(removals).await.into_iter().flatten().next();
    failure.map_or(Ok(()), |problem| Err(Abort::OwnTagNotChanged(tag, problem)))
}

pub fn has(cluster: &Cluster, tag: OwnTag) -> bool {
    holders(cluster, tag).next().is_some()
}

/// A tag on what serves others too would stay for ever, and another cluster could take it for its own.
pub fn its_alone(cluster: &Cluster) -> impl Iterator<Item = &Arc<Resource>> {
    cluster.own.iter().filter(|resource| cluster.identity.why_it_serves_others(resource).is_none())
}

pub fn can_hold_one(resource: &Resource) -> bool {
    resource.kind.taggable && resource.custodian.is_none()
}

/// The resources that have the tag, each with its value.
fn holders(cluster: &Cluster, tag: OwnTag) -> impl Iterator<Item = (&Arc<Resource>, &str)> {
    let key = cluster.conventions().own_key(tag);
    cluster
        .members()
        .filter(|resource| can_hold_one(resource))
        .filter_map(move |resource| Some((resource, resource.tag(&key)?)))
}

fn places(cluster: &Cluster) -> Vec<&Arc<Resource>> {
    let is_shared = |resource: &Resource| cluster.identity.claims_of_others(resource).next().is_some();
    let mut places: Vec<_> = its_alone(cluster).filter(|resource| can_hold_one(resource)).collect();
    // Machines come before data, whose tags count for less.
    places.sort_by_cached_key(|place| (is_shared(place), lifetime(cluster, place), place.class == Class::Data));
    let has_lasting = places.first().is_some_and(|first| lifetime(cluster, first) < Lifetime::Global);
    if has_lasting {
        places.retain(|place| lifetime(cluster, place) < Lifetime::Global);
    }
    places.truncate(if has_lasting { MOST_LASTING } else { MOST_PASSING });
    places
}

fn lifetime(cluster: &Cluster, resource: &Resource) -> Lifetime {
    let is_used = || cluster.machines().any(|machine| machine.linked(Relation::Uses).any(|id| *id == resource.id));
    match resource.class {
        _ if cluster.conventions().is_container(resource) => Lifetime::Container,
        Class::Plumbing if resource.kind.lingers => Lifetime::Passing,
        Class::Plumbing if is_used() => Lifetime::UsedByMachines,
        Class::Plumbing => Lifetime::OtherNetworkResource,
        _ if resource.region.is_none() => Lifetime::Global,
        _ => Lifetime::Passing,
    }
}

pub fn failure_of(outcome: Outcome) -> Option<Problem> {
    match outcome {
        Outcome::InUse(problem) | Outcome::Again(problem) | Outcome::Final(problem) | Outcome::Fatal(problem) => {
            Some(problem)
        }
        _ => None,
    }
}
