//! Writes the tags by which one night's reap tells the next what it knew.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use jiff::Timestamp;
use tagsweep_api::conventions::{OwnTag, Reaping, Tag};
use tagsweep_api::{Batch, Class, Operation, Outcome, Problem, Provider, Relation, Resource};
use tokio::time::timeout;

use super::rules::Rules;
use crate::model::{Abort, Cluster, DestroyResult, ItemStatus, Warning};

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
pub async fn first_seen(provider: &dyn Provider, cluster: &Cluster) -> Result<(), Abort> {
    let conventions = cluster.conventions();
    let tag = Tag::new(conventions.own_key(OwnTag::FirstSeen), conventions.write_time(Timestamp::now()));
    match write(provider, its_alone(cluster), tag).await {
        Tagging::Written => Ok(()),
        Tagging::Failed(problem) => Err(Abort::FirstSeenNotWritten(problem)),
        Tagging::NothingTaggable => {
            Err(Abort::NothingTaggable(cluster.own.iter().map(|resource| resource.id.clone()).collect()))
        }
    }
}

/// Tags what goes last, in case the run is killed: the container or, in a borrowed one, the machines' firewalls.
pub async fn reaping_begins(provider: &dyn Provider, cluster: &Cluster, rules: &Rules) {
    let is_container = |resource: &Resource| cluster.conventions().is_container(resource);
    let has_container = its_alone(cluster).any(|resource| is_container(resource));
    let outlasts_machines = |resource: &Resource| {
        let is_used = cluster.machines().any(|machine| machine.linked(Relation::Uses).any(|id| *id == resource.id));
        resource.class == Class::Plumbing && !resource.kind.lingers && is_used
    };
    let goes_last =
        |resource: &&Arc<Resource>| if has_container { is_container(resource) } else { outlasts_machines(resource) };
    // A failure changes nothing: this only helps a later run, and `reaping_ended` tries again.
    write(provider, its_alone(cluster).filter(goes_last).take(MOST_TAGGED), reaping_tag(cluster, rules)).await;
}

/// Tags what a destroy has left, taking no longer than `time`. Returns a warning if it could not.
pub async fn reaping_ended(
    provider: &dyn Provider,
    cluster: &Cluster,
    rules: &Rules,
    destroy: &DestroyResult,
    time: Duration,
) -> Option<Warning> {
    let left = destroy.items.iter().filter(|item| item.action.is_deletion() && item.status == ItemStatus::Left);
    let left: Vec<_> = left.map(|item| &item.resource.id).collect();
    let to_tag = cluster.own.iter().filter(|resource| resource.kind.taggable && left.contains(&&resource.id));
    match timeout(time, write(provider, to_tag.take(MOST_TAGGED), reaping_tag(cluster, rules))).await {
        Ok(Tagging::Written | Tagging::NothingTaggable) => None,
        Ok(Tagging::Failed(problem)) => Some(Warning::ReapingNotWritten(Some(problem))),
        Err(_) => Some(Warning::ReapingNotWritten(None)),
    }
}

/// A tag on what serves others too would stay for ever, and another cluster could take it for its own.
fn its_alone(cluster: &Cluster) -> impl Iterator<Item = &Arc<Resource>> {
    cluster.own.iter().filter(|resource| cluster.identity.why_it_serves_others(resource).is_none())
}

fn reaping_tag(cluster: &Cluster, rules: &Rules) -> Tag {
    let created = cluster.birth().or(cluster.first_seen().ok().flatten()).map(|birth| birth.at);
    let expiry = cluster.expiry(&rules.expiry_tags).ok().flatten().filter(|expiry| expiry.is_the_clusters);
    let reaping = Reaping::new(Timestamp::now(), cluster.maker, created, expiry.map(|expiry| expiry.at));
    Tag::new(cluster.conventions().own_key(OwnTag::Reaping), cluster.conventions().write_reaping(&reaping))
}

async fn write(provider: &dyn Provider, resources: impl Iterator<Item = &Arc<Resource>>, tag: Tag) -> Tagging {
    let operation = Operation::Tag { key: tag.key, value: tag.value };
    let can_hold_it = |resource: &&Arc<Resource>| resource.kind.taggable && resource.custodian.is_none();
    let batches: Vec<_> = resources.filter(can_hold_it).cloned().map(Batch::of).collect();
    let outcomes = join_all(batches.iter().map(|batch| provider.apply(&operation, batch))).await.concat();
    if outcomes.contains(&Outcome::Done) {
        return Tagging::Written;
    }
    match outcomes.into_iter().next() {
        Some(Outcome::InUse(problem) | Outcome::Again(problem) | Outcome::Final(problem) | Outcome::Fatal(problem)) => {
            Tagging::Failed(problem)
        }
        _ => Tagging::NothingTaggable,
    }
}
