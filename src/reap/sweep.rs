//! Carries out one account's rulings, or previews that: each cluster on its own, tenants before their hosts.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures::future::{join, join_all};
use tagsweep_api::{Class, Id};
use tokio::sync::watch;
use tokio::time::Instant;

use super::report::{AccountReport, ClusterReport, Fate};
use super::verdict::{self, Grounds, Ruling, Verdict};
use super::{Judged, Reaper, order, tagging};
use crate::destroy::{Cleared, Destroyer};
use crate::discover::Tick;
use crate::execute::{Entry, Status};
use crate::failure::{Failure, Result};
use crate::gaps;
use crate::inventory::Cluster;
use crate::ownership::{self, Command, Extent, Target};
use crate::plan::NOT_IN_PLAN;
use crate::protection::Protections;

/// How long tagging what is left may take: after a signal or the deadline, and otherwise.
const HURRIED: Duration = Duration::from_secs(2);
const UNHURRIED: Duration = Duration::from_secs(60);

/// How a cluster's turn has ended, for those that wait for it.
#[derive(Clone)]
enum Turn {
    Stays,
    /// In a preview, with what it would take along.
    Goes(Arc<Vec<Id>>),
}

/// What one cluster's turn starts from.
struct Sweep<'a> {
    reaper: &'a Reaper<'a>,
    judged: &'a Judged<'a>,
    cluster: &'a Cluster,
    protections: &'a Protections,
    presumed_gone: HashSet<Id>,
}

pub async fn account(reaper: &Reaper<'_>, judged: &Judged<'_>) -> AccountReport {
    let mut report = AccountReport::of(judged);
    let (clusters, waits) = (&judged.inventory.clusters, order::waits(judged));
    let (protections, none) = (read_protections(reaper, judged).await, Protections::default());
    let (senders, turns): (Vec<_>, Vec<_>) = clusters.iter().map(|_| watch::channel(None::<Turn>)).unzip();
    let tasks = report.clusters.iter_mut().zip(senders).enumerate().map(|(at, (row, ended))| {
        // What was read before a long wait is read again.
        let protections = if waits[at].is_empty() || !reaper.destroys { &protections } else { &none };
        let (waits, turns) = (&waits[at], &turns);
        async move {
            let mut sweep =
                Sweep { reaper, judged, cluster: &clusters[at], protections, presumed_gone: HashSet::new() };
            for &other in waits {
                // A sender is dropped only after it has sent.
                if let Ok(Some(Turn::Goes(ids))) = turns[other].clone().wait_for(Option::is_some).await.as_deref() {
                    sweep.presumed_gone.extend(ids.iter().cloned());
                }
            }
            let stays = |owner: &usize| !matches!(*turns[*owner].borrow(), Some(Turn::Goes(_)));
            let turn = match verdict::owners(clusters, sweep.cluster).find(stays) {
                _ if !judged.is_selected(at) => Turn::Stays,
                Some(owner) => {
                    row.overrule(Ruling::kept_for(&clusters[owner]));
                    Turn::Stays
                }
                None => sweep.take_turn(row).await,
            };
            ended.send_replace(Some(turn));
        }
    });
    join_all(tasks).await;
    report
}

/// For all due clusters together, so that they then take their second look together too.
async fn read_protections(reaper: &Reaper<'_>, judged: &Judged<'_>) -> Protections {
    let (provider, none) = (&*judged.inventory.scout.provider, Protections::default());
    let due = judged.inventory.clusters.iter().enumerate().filter(|(at, _)| judged.is_doomed(*at));
    let reads = join_all(due.map(|(_, cluster)| Protections::read(provider, cluster.own.iter(), &none)));
    reaper.limits.bound(async { Ok(reads.await.into_iter().collect()) }).await.unwrap_or_default()
}

impl Sweep<'_> {
    async fn take_turn(&self, row: &mut ClusterReport) -> Turn {
        let (reaper, provider) = (self.reaper, &*self.judged.inventory.scout.provider);
        let result = match row.verdict {
            Verdict::Undated if reaper.destroys => {
                let written = reaper.limits.bound(tagging::first_seen(provider, self.cluster)).await;
                written.map(|()| row.result = Fate::Stamped).map(|()| Turn::Stays)
            }
            Verdict::Due | Verdict::Stale => self.destroy(row).await,
            _ => Ok(Turn::Stays),
        };
        let turn = result.unwrap_or_else(|failure| {
            if reaper.destroys {
                row.fail(failure)
            } else {
                row.foresee(failure)
            }
            Turn::Stays
        });
        if reaper.destroys {
            reaper.observer.milestone(&format!("{}: {}", self.cluster.id, row.result.title()));
        }
        turn
    }

    fn target(&self, verdict: Verdict) -> Target {
        let (assignment, account) = (self.judged.assignment, self.judged.inventory.scout.provider.account());
        Target {
            keep_tags: assignment.rules.keep_tags.clone(),
            extent: if verdict == Verdict::Stale { Extent::StaleTags } else { Extent::Whole },
            consent: self.reaper.plan.as_ref().and_then(|plan| plan.consent(account, self.cluster)),
            accepted_gaps: assignment.accepted_gaps.clone(),
            command: Command::Reap,
            ..self.cluster.target()
        }
    }

    /// A preview meets the same guards and blockers as a real run, and stops before the first write.
    async fn destroy(&self, row: &mut ClusterReport) -> Result<Turn> {
        let Reaper { limits, observer, destroys, .. } = *self.reaper;
        let scout = &self.judged.inventory.scout;
        let destroyer = Destroyer {
            scout,
            target: Arc::new(self.target(row.verdict)),
            lift_protection: false,
            allow_managed: false,
            presumed_gone: self.presumed_gone.clone(),
            limits,
            observer,
        };
        let since = if destroys { self.forget_tags().await } else { 0 };
        let mut cleared = destroyer.survey(since, true).await?;
        destroyer.check_listings(&cleared.situation)?;
        let fresh = self.cluster.again(&cleared.situation.world);
        if let Some(ruling) = self.changed_ruling(&cleared, fresh.as_ref(), row.verdict) {
            row.overrule(ruling);
            return Ok(Turn::Stays);
        }
        let protections = destroyer.read_protection(&mut cleared, self.protections, |_| true).await?;
        if let Some((id, problem)) =
            protections.failures().into_iter().find(|(_, problem)| !gaps::is_permanent(problem))
        {
            return Err(Failure::could_not_look(format!("could not read whether {id} is protected"), problem));
        }

        let board = &cleared.situation.board;
        let is_held_machine =
            |entry: &Entry| entry.resource.class == Class::Machine && matches!(entry.status, Status::Held(_));
        // Data that came after a saved plan stays by itself. Or a cluster that takes a snapshot a day would never go.
        if board.blockers.iter().any(|blocker| blocker.cause != NOT_IN_PLAN)
            || board.entries.iter().any(is_held_machine)
        {
            row.destroy = Some(destroyer.preview(cleared));
            return Err(Failure::refused("not all of it can be deleted, so the reaper deletes none of it"));
        }
        if !destroys {
            let doomed = cleared.situation.judgement.doomed().map(|resource| resource.id.clone()).collect();
            let plan = destroyer.preview(cleared);
            row.warnings = plan.leftover_warnings();
            return Ok(Turn::Goes(Arc::new(doomed)));
        }
        self.execute(&destroyer, cleared, fresh.as_ref().unwrap_or(self.cluster), row).await;
        Ok(if row.result == Fate::Destroyed { Turn::Goes(Arc::default()) } else { Turn::Stays })
    }

    /// Somebody may have put a keep tag on anything since the verdict. Returns the tick that a fresh look must follow.
    async fn forget_tags(&self) -> Tick {
        let (scout, world) = (&self.judged.inventory.scout, &self.judged.inventory.world);
        let contents = self.cluster.own.iter().flat_map(|resource| world.members(&resource.id));
        self.cluster.own.iter().chain(contents).for_each(|resource| scout.provider.forget(resource));
        let since = scout.tick();
        // Letting the other clusters get as far makes one look serve them all.
        tokio::task::yield_now().await;
        since
    }

    /// The ruling by the look that the plan was made from, if its verdict is another.
    fn changed_ruling(&self, cleared: &Cleared, fresh: Option<&Cluster>, verdict: Verdict) -> Option<Ruling> {
        let (world, judgement) = (&cleared.situation.world, &cleared.situation.judgement);
        let grounds = Grounds { world, ..self.judged.grounds() };
        let ruling = fresh.filter(|_| self.reaper.destroys).map(|cluster| verdict::of_one(grounds, cluster));
        if let Some(ruling) = ruling.filter(|ruling| ruling.verdict != verdict) {
            return Some(Ruling { reason: format!("on a second look, {}", ruling.reason), ..ruling });
        }
        // What would go with the cluster without having its tag may have a keep tag too.
        let parts = judgement.items.values().filter(|judged| judged.verdict != ownership::Verdict::Shared);
        verdict::keep_tag_among(parts.map(|judged| &judged.resource), grounds.rules).map(Ruling::kept)
    }

    async fn execute(&self, destroyer: &Destroyer<'_>, cleared: Cleared, cluster: &Cluster, row: &mut ClusterReport) {
        let (provider, rules, limits) = (&*destroyer.scout.provider, &self.judged.assignment.rules, self.reaper.limits);
        self.reaper.observer.milestone(&format!("destroying {}", destroyer.target.label()));
        let begun = limits.bound(async {
            tagging::reaping_begins(provider, cluster, rules).await;
            Ok(())
        });
        let (_, mut report) = join(begun, destroyer.execute(cleared)).await;
        let must_stop = limits.cancel.is_cancelled() || Instant::now() >= limits.deadline;
        let limit = if must_stop { HURRIED } else { UNHURRIED };
        let warning = tagging::reaping_ended(provider, cluster, rules, &report, limit).await;
        report.warnings.extend(warning);
        row.finish(report);
    }
}
