//! Writes the tags by which one night's reap tells the next what it knew.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use jiff::Timestamp;
use tagsweep_api::{Batch, Class, Operation, Outcome, Problem, Provider, Relation, Resource};
use tokio::time::timeout;

use super::rules::Rules;
use crate::failure::{Exit, Failure, Result};
use crate::identity::marks;
use crate::inventory::{Cluster, Reaping};
use crate::report::{Report, Status};

/// One tagged resource is enough for the next reap. More make up for those that somebody deletes meanwhile.
const MOST_TAGGED: usize = 20;

/// What came of writing a tag on several resources.
enum Tagging {
    /// At least one has taken it.
    Written,
    Failed(Problem),
    NothingTaggable,
}

/// Writes today's date on everything of a cluster's that can hold it, so that losing one resource does not lose the date.
pub async fn first_seen(provider: &dyn Provider, cluster: &Cluster) -> Result {
    let failure = Failure::new(
        Exit::Incomplete,
        format!("{} could not be written, so it would never fall due", marks::FIRST_SEEN),
    );
    match write(provider, cluster.own.iter(), marks::FIRST_SEEN, format!("{:.0}", Timestamp::now())).await {
        Tagging::Written => Ok(()),
        Tagging::Failed(why) => Err(Failure { remedy: why.remedy, ..failure.because([why.message]) }),
        Tagging::NothingTaggable => Err(failure
            .because(["all that is left is of a kind that tagsweep cannot tag or delete"])
            .because(cluster.own.iter().map(|resource| resource.id.to_string()))
            .remedy("Delete it with its own service.")),
    }
}

/// Tags what goes last, in case the run is killed: the network or, in a borrowed one, the machines' security groups.
pub async fn reaping_begins(provider: &dyn Provider, cluster: &Cluster, rules: &Rules) {
    let has_network = cluster.own.iter().any(|resource| resource.class == Class::Network);
    let is_a_machines = |resource: &Resource| {
        let is_used = cluster.machines().any(|machine| machine.linked(Relation::Uses).any(|id| *id == resource.id));
        resource.class == Class::Plumbing && !resource.kind.lingers && is_used
    };
    let goes_last = |r: &&Arc<Resource>| if has_network { r.class == Class::Network } else { is_a_machines(r) };
    let last = cluster.own.iter().filter(goes_last).take(MOST_TAGGED);
    // A failure changes nothing: this only helps a later run, and `reaping_ended` tries again.
    write(provider, last, marks::REAPING, facts(cluster, rules)).await;
}

/// Tags what a destroy has left, taking no longer than `limit`. Returns a warning if it could not.
pub async fn reaping_ended(
    provider: &dyn Provider,
    cluster: &Cluster,
    rules: &Rules,
    report: &Report,
    limit: Duration,
) -> Option<String> {
    let left: Vec<_> = report.deletions(Status::Left).map(|item| &item.id).collect();
    let left = cluster.own.iter().filter(|resource| resource.kind.taggable && left.contains(&&resource.id));
    let tagging = write(provider, left.take(MOST_TAGGED), marks::REAPING, facts(cluster, rules));
    let why = match timeout(limit, tagging).await {
        Ok(Tagging::Written | Tagging::NothingTaggable) => return None,
        Ok(Tagging::Failed(problem)) => problem.message,
        Err(_) => "no answer came in time".into(),
    };
    Some(format!("{} could not be written, so the next reap may not find this cluster due: {why}", marks::REAPING))
}

fn facts(cluster: &Cluster, rules: &Rules) -> String {
    let expiry = cluster.expiry(&rules.expiry_tags).ok().flatten().filter(|expiry| expiry.is_the_clusters);
    let created = cluster.birth().map(|birth| birth.at).or(cluster.latest_date(&[marks::FIRST_SEEN]).ok().flatten());
    Reaping { at: Timestamp::now(), maker: cluster.maker, created, expired: expiry.map(|expiry| expiry.at) }.to_string()
}

async fn write(
    provider: &dyn Provider,
    resources: impl Iterator<Item = &Arc<Resource>>,
    key: &str,
    value: String,
) -> Tagging {
    let operation = Operation::Tag { key: key.into(), value };
    let can_hold_it = |resource: &&Arc<Resource>| resource.kind.taggable && resource.custodian.is_none();
    let batches: Vec<_> = resources.filter(can_hold_it).cloned().map(Batch::of).collect();
    let outcomes = join_all(batches.iter().map(|batch| provider.apply(&operation, batch))).await.concat();
    match outcomes.first() {
        _ if outcomes.contains(&Outcome::Done) => Tagging::Written,
        Some(Outcome::InUse(why) | Outcome::Again(why) | Outcome::Final(why) | Outcome::Fatal(why)) => {
            Tagging::Failed(why.clone())
        }
        _ => Tagging::NothingTaggable,
    }
}
