//! Takes in a fresh look: the plan is a prediction, and the cloud is the truth.

use tagsweep_api::{Cause, Class, Problem, Scope};

use super::{Reply, Run, Situation, Status, Stop};
use crate::discover::{Look, Unlisted, scope_of};
use crate::guards;
use crate::ownership::judge;
use crate::plan::{self, Phase};

/// How often new things may turn up after the cluster's own machines have ended.
const GENERATIONS: u32 = 6;
/// How often something may be listed again after it was deleted.
const REOPENINGS: u32 = 6;

impl Situation {
    /// Judges the world as it now stands, and puts the plan for it on the board.
    pub fn plan(&mut self) {
        self.judgement = judge(&self.world, &self.target, &self.memory);
        self.memory.domains.clone_from(&self.judgement.domains);
        self.memory.zones.clone_from(&self.judgement.zones);
        self.board.replace_plan(plan::build(&self.world, &self.target, &self.memory, &self.judgement));
    }
}

impl Run<'_> {
    pub(super) fn looked(&mut self, look: Look) {
        let now = self.scout.tick();
        if let Some(gap) = look.gaps().find(|gap| gap.essential && gap.problem.cause == Cause::Credentials) {
            self.stop.get_or_insert(Stop::Fatal(gap.problem.clone()));
        }
        if let Scope::Presence(region) = &look.scope {
            let (identity, world) = (&self.now.target.identity, &self.now.world);
            let mut ours = look
                .resources()
                .filter(|r| r.class == Class::Machine && (identity.matching(r).is_some() || identity.lives_in(r)));
            if look.gaps().next().is_some() || ours.any(|machine| world.get(&machine.id).is_none()) {
                return self.looks.inconclusive(&Scope::Region(region.clone()), &look.scope, now);
            }
            return self.looks.succeeded(&look.scope, look.started());
        }
        // A listing that worked before and fails now would make its resources seem gone.
        let old = self.now.world.look(&look.scope);
        let is_new = |unlisted: &Unlisted<'_>| {
            let is_the_same = |known: Unlisted<'_>| (known.gap.what, known.zone) == (unlisted.gap.what, unlisted.zone);
            old.is_some_and(|old| !old.unlisted().any(is_the_same))
        };
        if let Some(unlisted) = look.unlisted().find(is_new) {
            return self.looks.failed(&look.scope, unlisted.gap.clone(), now);
        }
        self.looks.succeeded(&look.scope, look.started());
        self.now.world.set(look);
        self.replan();
    }

    pub(super) fn replan(&mut self) {
        self.publish();
        let known = self.now.board.entries.len();
        let first_machines_live = self.now.board.entries[..self.first_entries]
            .iter()
            .any(|e| e.resource.class == Class::Machine && e.status.is_open());
        self.now.plan();
        (0..known).for_each(|entry| self.reconcile(entry));

        let new = known..self.now.board.entries.len();
        self.generations += u32::from(!new.is_empty() && !first_machines_live);
        if !new.is_empty() && self.generations <= GENERATIONS {
            self.retry_refused();
        }
        for entry in new.filter(|_| self.generations > GENERATIONS).collect::<Vec<_>>() {
            let problem = Problem::new(Cause::InUse, "something keeps making new resources with the cluster's tags")
                .with_remedy("Stop whatever manages the cluster from outside, then run this command again.");
            self.now.board.set(entry, Status::Failed(problem));
        }
        self.now.board.resume();
        self.vet_rivals();
    }

    /// What has just turned up may be the unseen holder of something that was given up as "in use".
    fn retry_refused(&mut self) {
        for entry in 0..self.now.board.entries.len() {
            let own = &mut self.now.board.entries[entry];
            if own.tries.refusals > 0 && matches!(&own.status, Status::Failed(problem) if problem.cause == Cause::InUse)
            {
                (own.tries.refusals, own.tries.first_refusal) = (0, None);
                self.now.board.set(entry, Status::Waiting);
            }
        }
    }

    fn reconcile(&mut self, entry: usize) {
        let (own, world) = (&mut self.now.board.entries[entry], &self.now.world);
        let seen = world.look(&scope_of(&own.resource)).map_or(0, Look::started);
        let can_return = matches!(own.phase, Phase::Remove | Phase::Untag);
        match (&own.status, own.step) {
            (Status::Done, Some(_)) if can_return && own.ended.is_some_and(|(_, ended)| seen > ended) => {
                own.tries.reopenings += 1;
                let problem = Problem::new(Cause::Unavailable, "it is still listed, although it was deleted");
                match own.tries.reopenings {
                    round @ ..=REOPENINGS => self.rest(entry, problem, round),
                    _ => self.now.board.set(entry, Status::Failed(problem)),
                }
            }
            (Status::Done | Status::Running | Status::Unplanned, _) | (_, Some(_)) => {}
            (_, None) if own.phase == Phase::Remove && world.get(&own.resource.id).is_none() => {
                self.now.board.set(entry, Status::Done);
            }
            (_, None) => self.now.board.set(entry, Status::Unplanned),
        }
    }

    /// What another cluster has tagged is held until that cluster is known to be dead.
    fn vet_rivals(&mut self) {
        if self.now.world.look(&Scope::Identity).is_none() {
            return;
        }
        for (cluster, conflicts) in guards::conflicts(&self.now.world, &self.now.target, &self.now.judgement) {
            if !self.now.memory.rivals.contains_key(&cluster) && self.vetting.insert(cluster.clone()) {
                let (scout, world) = (self.scout.clone(), self.now.world.clone());
                let far = conflicts.iter().any(|conflict| conflict.resource.region.is_none());
                self.now.jobs.spawn(async move {
                    let living = guards::is_living(&scout, &world, &cluster, far).await;
                    Reply::Vetted(cluster, living)
                });
            }
        }
    }
}
