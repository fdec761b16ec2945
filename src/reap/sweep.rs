//! Carries out one account's rulings: each cluster on its own, tenants before their hosts.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use futures::future::join_all;
use jiff::Timestamp;
use tagsweep_api::{Batch, Operation, Outcome, Relation};
use tokio::sync::watch;

use super::report::{AccountReport, ClusterReport, Fate};
use super::verdict::{self, Ruling, Verdict};
use super::{Judged, Reaper};
use crate::destroy::Destroyer;
use crate::failure::{Exit, Failure, Result};
use crate::identity::marks;
use crate::inventory::Cluster;
use crate::ownership::Extent;
use crate::report::Report;

pub async fn account(reaper: &Reaper<'_>, judged: &Judged<'_>) -> AccountReport {
    let mut report = AccountReport::of(judged);
    let waits = without_cycles(predecessors(judged));
    let (senders, endings): (Vec<_>, Vec<_>) = report.clusters.iter().map(|_| watch::channel(None::<Fate>)).unzip();
    let clusters = &judged.inventory.clusters;
    let tasks = report.clusters.iter_mut().zip(senders).enumerate().map(|(at, (row, ended))| {
        let (waits, endings) = (&waits[at], &endings);
        async move {
            for &other in waits {
                // A sender is dropped only after it has sent.
                let _ = endings[other].clone().wait_for(Option::is_some).await;
            }
            match verdict::owners(clusters, &clusters[at])
                .find(|&owner| *endings[owner].borrow() != Some(Fate::Destroyed))
            {
                Some(owner) if row.verdict == Verdict::Due => {
                    row.overrule(Ruling::kept(format!("{} is not gone, and looks like its owner", clusters[owner].id)));
                }
                _ => carry_out(reaper, judged, &clusters[at], row).await,
            }
            ended.send_replace(Some(row.result));
        }
    });
    join_all(tasks).await;
    report
}

/// For each cluster, the others that are to go first: its tenants, or the clusters that a `ccoctl` set serves.
fn predecessors(judged: &Judged<'_>) -> Vec<BTreeSet<usize>> {
    let (clusters, world) = (&judged.inventory.clusters, &judged.inventory.world);
    let mut owner_of = HashMap::new();
    for (at, cluster) in clusters.iter().enumerate() {
        owner_of.extend(cluster.own.iter().map(|resource| (&resource.id, at)));
    }
    let mut waits: Vec<BTreeSet<_>> =
        clusters.iter().map(|cluster| verdict::owners(clusters, cluster).collect()).collect();
    for (tenant, cluster) in clusters
        .iter()
        .enumerate()
        .filter(|(at, _)| matches!(judged.rulings[*at].verdict, Verdict::Due | Verdict::Stale))
    {
        let networks =
            cluster.own.iter().flat_map(|resource| resource.linked(Relation::In)).filter(|id| world.get(id).is_some());
        for &host in
            cluster.shared.iter().map(|resource| &resource.id).chain(networks).filter_map(|id| owner_of.get(id))
        {
            if host != tenant {
                waits[host].insert(tenant);
            }
        }
    }
    waits
}

/// Clusters that wait for each other wait for nobody; their guards then refuse them.
fn without_cycles(mut waits: Vec<BTreeSet<usize>>) -> Vec<BTreeSet<usize>> {
    let mut orderly = BTreeSet::new();
    loop {
        let before = orderly.len();
        for (at, own) in waits.iter().enumerate() {
            if own.is_subset(&orderly) {
                orderly.insert(at);
            }
        }
        if orderly.len() == before {
            waits.iter_mut().for_each(|own| own.retain(|other| orderly.contains(other)));
            return waits;
        }
    }
}

async fn carry_out(reaper: &Reaper<'_>, judged: &Judged<'_>, cluster: &Cluster, row: &mut ClusterReport) {
    let result = match row.verdict {
        Verdict::Kept | Verdict::Uncertain => return,
        Verdict::Undated => reaper.limits.bound(stamp(judged, cluster)).await.map(|()| row.result = Fate::Stamped),
        Verdict::Due | Verdict::Stale => {
            destroy(reaper, judged, cluster, row.verdict).await.map(|ending| match ending {
                Ok(report) => row.finish(report),
                Err(ruling) => row.overrule(ruling),
            })
        }
    };
    if let Err(failure) = result {
        row.fail(failure);
    }
    reaper.observer.milestone(&format!("{}: {}", cluster.id, row.result.title()));
}

/// The inner error is a changed verdict.
async fn destroy(
    reaper: &Reaper<'_>,
    judged: &Judged<'_>,
    cluster: &Cluster,
    verdict: Verdict,
) -> Result<std::result::Result<Report, Ruling>> {
    let (inventory, rules) = (&judged.inventory, &judged.assignment.rules);
    let scout = &inventory.scout;
    let mut target = cluster.target();
    target.keep_tags.clone_from(&rules.keep_tags);
    if verdict == Verdict::Stale {
        target.extent = Extent::StaleTags;
    }
    let (limits, observer) = (reaper.limits, reaper.observer);
    let destroyer =
        Destroyer { scout, target: Arc::new(target), lift_protection: false, allow_managed: false, limits, observer };

    // Somebody may have put a keep tag on anything since the verdict, so nothing remembered will do.
    cluster.own.iter().for_each(|resource| scout.provider.forget(resource));
    let since = scout.tick();
    // Letting the other clusters get as far makes one look serve them all.
    tokio::task::yield_now().await;
    let cleared = destroyer.survey(since, true).await?;
    destroyer.check_scan(&cleared)?;
    let world = &cleared.situation.world;
    if let Some(fresh) = cluster.again(world) {
        let ruling = verdict::of_one(inventory, world, &fresh, rules, Timestamp::now());
        if ruling.verdict != verdict {
            return Ok(Err(Ruling { reason: format!("on a second look, {}", ruling.reason), ..ruling }));
        }
    }
    observer.milestone(&format!("destroying {}", destroyer.target.label()));
    Ok(Ok(destroyer.execute(cleared).await))
}

/// Writes today's date on everything of a cluster's that can hold it, so that losing one resource does not lose the date.
async fn stamp(judged: &Judged<'_>, cluster: &Cluster) -> Result {
    let operation = Operation::Tag { key: marks::FIRST_SEEN.into(), value: format!("{:.0}", Timestamp::now()) };
    let batches: Vec<_> =
        cluster.own.iter().filter(|resource| resource.kind.taggable).cloned().map(Batch::of).collect();
    let provider = &judged.inventory.scout.provider;
    let outcomes = join_all(batches.iter().map(|batch| provider.apply(&operation, batch))).await.concat();
    let failure = Failure::new(
        Exit::Incomplete,
        format!("{} could not be written, so it would never fall due", marks::FIRST_SEEN),
    );
    match outcomes.first() {
        _ if outcomes.contains(&Outcome::Done) => Ok(()),
        Some(Outcome::InUse(why) | Outcome::Again(why) | Outcome::Final(why) | Outcome::Fatal(why)) => {
            Err(Failure { remedy: why.remedy.clone(), ..failure.because([&why.message]) })
        }
        _ => Err(failure
            .because(["all that is left is of a kind that tagsweep cannot tag or delete"])
            .because(cluster.own.iter().map(|resource| resource.id.to_string()))
            .remedy("Delete it with its own service.")),
    }
}
