//! One cluster's destruction: look, check the guards, then plan or delete.

use std::sync::Arc;

use futures::future::join_all;
use tagsweep_api::{Cause, Gap, Scope};
use tokio::task::JoinSet;
use tokio::time::Instant;

use crate::discover::{Look, Scout, Tick, World, look_for, place, scope_of};
use crate::execute::{self, Board, Ending, Limits, Observer, Reply, Situation, Stop};
use crate::failure::{Exit, Failure, Result};
use crate::guards;
use crate::ownership::{Extent, Memory, Target, judge};
use crate::report::{self, Report};

pub struct Destroyer<'a> {
    pub scout: &'a Arc<Scout>,
    pub target: Arc<Target>,
    pub lift_protection: bool,
    pub allow_managed: bool,
    pub limits: &'a Limits,
    pub observer: &'a dyn Observer,
}

/// A cluster that has passed the guards.
pub struct Cleared {
    pub situation: Situation,
    warnings: Vec<String>,
    began: Instant,
}

impl Limits {
    /// Runs something that only reads, unless the run is stopped first.
    pub async fn bound<T>(&self, reading: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            stop = self.reached() => Err(match stop {
                Stop::Interrupted => Failure::new(Exit::Interrupted, "interrupted; nothing was deleted"),
                _ => Failure::new(Exit::CouldNotLook, "the time ran out while looking; nothing was deleted").remedy("Raise --timeout."),
            }),
            result = reading => result,
        }
    }
}

impl Target {
    /// Whether a failed listing leaves the look incomplete. A kind that is kept, and holds no network, need not be seen.
    pub fn minds(&self, scope: &Scope, gap: &Gap) -> bool {
        let may_miss = !matches!(scope, Scope::Region(_)) || gap.what == "bucket";
        gap.essential && !(may_miss && self.keep_kinds.contains(&gap.what))
    }
}

impl Destroyer<'_> {
    /// Takes looks that began after `since`. Unless `whole`, the IAM scan goes on behind the deletes.
    pub async fn survey(&self, since: Tick, whole: bool) -> Result<Cleared> {
        self.limits.bound(self.look_and_check(since, whole)).await
    }

    async fn look_and_check(&self, since: Tick, whole: bool) -> Result<Cleared> {
        let (scout, target, began) = (self.scout, &self.target, Instant::now());
        let mut jobs = JoinSet::new();
        let scanner = scout.clone();
        jobs.spawn(async move { Reply::Looked(scanner.look(Scope::Identity, since).await) });

        let domains: Vec<_> = target.domain.iter().cloned().collect();
        let scopes = target
            .regions
            .iter()
            .cloned()
            .map(Scope::Region)
            .chain((target.extent != Extent::Bootstrap).then_some(Scope::Zones));
        let looks = scopes.map(|scope| look_for(scout, scope, since, &target.identity, &domains, true));
        let world: World = join_all(looks).await.into_iter().collect();
        world.looks().try_for_each(|look| self.check_complete(look))?;

        let memory = Memory::default();
        let judgement = judge(&world, target, &memory);
        let mut now = Situation { target: target.clone(), world, memory, judgement, board: Board::default(), jobs };
        let mut warnings = Vec::new();
        now.memory.namesake = guards::check_region(scout, &now.world, target, &now.judgement, &mut warnings).await?;
        let rivals = guards::conflicts(&now.world, target, &now.judgement);
        let is_in_doubt = rivals.keys().any(|cluster| !guards::owns_anything(&now.world, cluster));
        // With nothing else to do, a failed scan can still be told as "nothing was deleted".
        if whole || is_in_doubt || now.judgement.doomed().next().is_none() {
            let Some(Ok(Reply::Looked(look))) = now.jobs.join_next().await else {
                unreachable!("the scan is the only job")
            };
            let is_all_there_is = now.judgement.items.is_empty();
            now.world.set(look.clone());
            now.judgement = judge(&now.world, target, &now.memory);
            if is_all_there_is && now.judgement.items.is_empty() {
                self.check_complete(&look)?;
            }
        }
        if !self.allow_managed {
            guards::check_unmanaged(target, &now.judgement)?;
        }
        self.check_rivals(&mut now, &mut warnings).await?;
        now.plan();
        now.board.resume();
        Ok(Cleared { situation: now, warnings, began })
    }

    fn check_complete(&self, look: &Look) -> Result {
        let gaps = look.gaps().filter(|gap| self.target.minds(&look.scope, gap));
        let Some(gap) = gaps.min_by_key(|gap| gap.problem.cause != Cause::Credentials) else { return Ok(()) };
        let (what, place, account) = (gap.noun(), place(&look.scope), self.scout.provider.account());
        Err(Failure::could_not_look(
            format!("could not list {what} in {place} of account {account}; nothing was deleted"),
            &gap.problem,
        ))
    }

    async fn check_rivals(&self, now: &mut Situation, warnings: &mut Vec<String>) -> Result {
        for (cluster, mut conflicts) in guards::conflicts(&now.world, &self.target, &now.judgement) {
            let far = conflicts.iter().any(|conflict| conflict.resource.region.is_none());
            let living = guards::is_living(self.scout, &now.world, &cluster, far).await;
            if !living {
                warnings.push(format!(
                    "{} has a tag of the cluster {cluster}, which no longer exists",
                    conflicts[0].resource
                ));
            }
            // A conflict in IAM keeps only that entity, so that it does not matter when the scan ends.
            conflicts.retain(|conflict| scope_of(&conflict.resource) != Scope::Identity);
            if living && !conflicts.is_empty() {
                return Err(guards::refuse_for(&self.target, &cluster, &conflicts));
            }
            now.memory.rivals.insert(cluster, living);
        }
        Ok(())
    }

    /// A plan is only worth showing as complete if IAM could be read too.
    pub fn check_scan(&self, cleared: &Cleared) -> Result {
        cleared.situation.world.looks().try_for_each(|look| self.check_complete(look))
    }

    pub fn preview(&self, cleared: Cleared) -> Report {
        let ending = Ending { situation: cleared.situation, stop: None, unconfirmed: Vec::new() };
        report::of_destroy(self.scout.provider.account(), ending, cleared.warnings, cleared.began, true)
    }

    pub async fn execute(&self, cleared: Cleared) -> Report {
        let ending =
            execute::run(cleared.situation, self.scout, self.observer, self.lift_protection, self.limits).await;
        report::of_destroy(self.scout.provider.account(), ending, cleared.warnings, cleared.began, false)
    }
}
