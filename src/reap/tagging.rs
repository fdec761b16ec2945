//! Writes the tags by which one night's reap tells the next what it knew.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use jiff::Timestamp;
use tagsweep_api::conventions::{OwnTag, Reaping};
use tagsweep_api::{Class, Operation, Outcome, Problem, Relation, Resource};
use tokio::time::timeout;

use super::rules::Rules;
use crate::model::{Abort, Cluster, DestroyResult, ItemStatus, Purpose, Warning};
use crate::own_tags::{can_hold_one, failure_of, its_alone};
use crate::writer::Writer;

/// One tagged resource is enough for the next reap. More make up for those that somebody deletes meanwhile.
const MOST_TAGGED: usize = 20;

/// What came of writing a tag on several resources.
enum Tagging {
    /// At least one has taken it.
    Written,
    Failed(Problem),
    NothingTaggable,
}

/// Writes today's date on everything of a cluster's that can hold it, so that losing one resource does not lose it.
pub async fn first_seen(writer: &Writer, cluster: &Cluster) -> Result<(), Abort> {
    let conventions = cluster.conventions();
    let value = conventions.write_time(Timestamp::now());
    match write(writer, cluster, its_alone(cluster), OwnTag::FirstSeen, value).await {
        Tagging::Written => Ok(()),
        Tagging::Failed(problem) => Err(Abort::FirstSeenNotWritten(problem)),
        Tagging::NothingTaggable => {
            Err(Abort::NothingTaggable(cluster.own.iter().map(|resource| resource.id.clone()).collect()))
        }
    }
}

/// Tags what goes last, in case the run is killed: the container or, in a borrowed one, the machines' firewalls.
pub async fn reaping_begins(writer: &Writer, cluster: &Cluster, rules: &Rules) {
    let is_evidence = |resource: &Resource| cluster.conventions().proof_rules().is_the_evidence(resource);
    let has_evidence = its_alone(cluster).any(|resource| is_evidence(resource));
    let is_container = |resource: &Resource| cluster.conventions().is_container(resource);
    let has_container = its_alone(cluster).any(|resource| is_container(resource));
    let outlasts_machines = |resource: &Resource| {
        let is_used = cluster.machines().any(|machine| machine.linked(Relation::Uses).any(|id| *id == resource.id));
        resource.class == Class::Plumbing && !resource.kind.lingers && is_used
    };
    let goes_last = |resource: &&Arc<Resource>| match () {
        () if has_evidence => is_evidence(resource),
        () if has_container => is_container(resource),
        () => outlasts_machines(resource),
    };
    // A failure changes nothing: this only helps a later run, and `reaping_ended` tries again.
    let to_tag = its_alone(cluster).filter(goes_last).take(MOST_TAGGED);
    write(writer, cluster, to_tag, OwnTag::Reaping, reaping_value(cluster, rules)).await;
}

/// Tags what a destroy has left, taking no longer than `time`. Returns a warning if it could not.
pub async fn reaping_ended(
    writer: &Writer,
    cluster: &Cluster,
    rules: &Rules,
    destroy: &DestroyResult,
    time: Duration,
) -> Option<Warning> {
    let left = destroy.items.iter().filter(|item| item.action.is_deletion() && item.status == ItemStatus::Left);
    let left: Vec<_> = left.map(|item| &item.resource.id).collect();
    let to_tag = cluster.own.iter().filter(|resource| resource.kind.taggable && left.contains(&&resource.id));
    match timeout(
        time,
        write(writer, cluster, to_tag.take(MOST_TAGGED), OwnTag::Reaping, reaping_value(cluster, rules)),
    )
    .await
    {
        Ok(Tagging::Written | Tagging::NothingTaggable) => None,
        Ok(Tagging::Failed(problem)) => Some(Warning::ReapingNotWritten(Some(problem))),
        Err(_) => Some(Warning::ReapingNotWritten(None)),
    }
}

fn reaping_value(cluster: &Cluster, rules: &Rules) -> String {
    let created = cluster.birth().or(cluster.first_seen().ok().flatten()).map(|birth| birth.at);
    let expiry = cluster.expiry(&rules.expiry_tags).ok().flatten().filter(|expiry| expiry.is_the_clusters);
    let reaping = Reaping::new(Timestamp::now(), cluster.maker, created, expiry.map(|expiry| expiry.at));
    cluster.conventions().write_reaping(&reaping)
}

async fn write(
    writer: &Writer,
    cluster: &Cluster,
    resources: impl Iterator<Item = &Arc<Resource>>,
    tag: OwnTag,
    value: String,
) -> Tagging {
    let operation = Operation::Tag { key: cluster.conventions().own_key(tag), value };
    let resources: Vec<_> = resources.filter(|resource| can_hold_one(resource)).collect();
    let outcomes =
        join_all(resources.iter().map(|resource| writer.apply_to(&operation, resource, Purpose::OwnTag(tag)))).await;
    if outcomes.contains(&Outcome::Done) {
        return Tagging::Written;
    }
    outcomes.into_iter().find_map(failure_of).map_or(Tagging::NothingTaggable, Tagging::Failed)
}
