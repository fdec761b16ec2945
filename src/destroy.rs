//! One cluster's destruction: look, check the guards, then plan or delete.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use futures::future::join_all;
use jiff::Timestamp;
use tagsweep_api::{Cause, Class, Id, Scope};
use tokio::task::JoinSet;
use tokio::time::Instant;

use crate::discover::{Scout, Tick, World, look_for, place, scope_of};
use crate::execute::{self, Board, Ending, Limits, Observer, Reply, Situation, Status, Stop};
use crate::failure::{Exit, Failure, Result};
use crate::gaps::{self, Weight};
use crate::guards;
use crate::ownership::{Consent, Extent, Memory, Target, Verdict, judge, on_records};
use crate::plan::Phase;
use crate::protection::Protections;
use crate::report::{self, Report};
use crate::words::{count, some_of};

/// All that one cluster's destruction needs.
pub struct Destroyer<'a> {
    pub scout: &'a Arc<Scout>,
    pub target: Arc<Target>,
    pub lift_protection: bool,
    pub allow_managed: bool,
    /// For a preview: what other clusters, which go first, will have taken with them.
    pub presumed_gone: HashSet<Id>,
    pub limits: &'a Limits,
    pub observer: &'a dyn Observer,
}

/// A cluster that has passed the guards.
pub struct Cleared {
    pub situation: Situation,
    pub warnings: Vec<String>,
    began: Instant,
}

impl Cleared {
    /// What a yes to this plan covers.
    pub fn consent(&self) -> Consent {
        let Situation { board, world, judgement, .. } = &self.situation;
        let deletes =
            board.entries.iter().filter(|entry| entry.phase == Phase::Remove && entry.status == Status::Waiting);
        let data = deletes.map(|entry| &entry.resource).filter(|resource| resource.class == Class::Data);
        let existing = world.resources().filter(|r| r.kind.separable || judgement.verdict(&r.id) == Verdict::Foreign);
        Consent {
            planned: data.map(|resource| resource.id.clone()).collect(),
            existing: existing.map(|resource| resource.id.clone()).collect(),
            planned_at: Timestamp::now() - self.began.elapsed(),
        }
    }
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

impl Destroyer<'_> {
    /// Takes looks that began after `since`. With `whole` it waits for the IAM scan, which may otherwise go on
    /// behind the deletes.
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
        let world = join_all(looks).await.into_iter().collect::<World>().without(&self.presumed_gone);
        let memory = Memory::default();
        let judgement = judge(&world, target, &memory);
        let mut now = Situation { target: target.clone(), world, memory, judgement, board: Board::default(), jobs };
        self.check_listings(&now)?;
        guards::check_machines_are_owned(&now.world, target)?;

        let mut warnings = Vec::new();
        now.memory.namesake = guards::check_region(scout, &now.world, target, &now.judgement, &mut warnings).await?;
        let rivals = guards::conflicts(&now.world, target, &now.judgement);
        let is_in_doubt = rivals.keys().any(|cluster| !guards::owns_anything(&now.world, cluster));
        // Deletes start before the scan has ended only where machines make that worthwhile, and no guard needs IAM.
        let has_machines = now.judgement.doomed().any(|resource| resource.class == Class::Machine);
        if whole || is_in_doubt || !has_machines || !target.keep_tags.is_empty() {
            let Some(Ok(Reply::Looked(look))) = now.jobs.join_next().await else {
                unreachable!("the scan is the only job")
            };
            now.world.set(look);
            now.world = std::mem::take(&mut now.world).without(&self.presumed_gone);
            now.judgement = judge(&now.world, target, &now.memory);
            // With nothing else to do, a failed scan can still be told as "nothing was deleted".
            if now.judgement.items.is_empty() {
                self.check_listings(&now)?;
                guards::check_not_misnamed(&now.world, target, &mut warnings)?;
            }
        }
        if !self.allow_managed {
            guards::check_unmanaged(target, &now.judgement)?;
        }
        self.check_rivals(&mut now, &mut warnings).await?;
        now.plan();
        now.board.resume();
        warnings.extend(on_records(&now.world, target, &now.judgement));
        Ok(Cleared { situation: now, warnings, began })
    }

    /// Fails if a listing failed without which no plan can be made.
    pub fn check_listings(&self, now: &Situation) -> Result {
        let weigh = |unlisted| gaps::weigh(unlisted, &now.world, &self.target, &now.judgement);
        let essential = now.world.unlisted().filter(|unlisted| weigh(*unlisted) == Weight::Essential);
        let Some(first) = essential.min_by_key(|u| u.gap.problem.cause != Cause::Credentials) else { return Ok(()) };
        let (what, place, account) = (first.gap.noun(), place(first.scope), self.scout.provider.account());
        Err(Failure::could_not_look(
            format!("could not list {what} in {place} of account {account}; nothing was deleted"),
            &first.gap.problem,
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

    /// Reads the protection of what is to be deleted and `is_wanted` accepts, and plans around it.
    pub async fn read_protection(
        &self,
        cleared: &mut Cleared,
        known: &Protections,
        is_wanted: impl Fn(&Id) -> bool,
    ) -> Result<Protections> {
        let now = &mut cleared.situation;
        let doomed = now.judgement.doomed().filter(|resource| is_wanted(&resource.id));
        let read =
            self.limits.bound(async { Ok(Protections::read(&*self.scout.provider, doomed, known).await) }).await?;
        if let [(_, problem), ..] = read.failures()[..] {
            let unread = count(read.failures().len(), "resource");
            cleared.warnings.push(format!("could not read the protection of {unread}: {problem}"));
        }
        let protected: BTreeMap<_, _> = read.protected().map(|(id, how)| (id.clone(), how)).collect();
        if protected.is_empty() {
            return Ok(read);
        }
        if self.lift_protection {
            let names: Vec<_> = protected.keys().filter_map(|id| now.world.get(id)).map(ToString::to_string).collect();
            cleared.warnings.push(format!("--disable-protection lifts the protection of {}", some_of(&names, 50)));
        } else {
            now.memory.protected = protected;
            now.plan();
            now.board.resume();
        }
        Ok(read)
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
