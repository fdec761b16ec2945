//! What each reply means for its entry, and what each change of status means for the rest of the run.

use std::time::Duration;

use tagsweep_api::{Cause, Detail, Outcome, Problem, Relation};
use tokio::time::Instant;

use super::{Entry, Run, Stage, Status, Stop};
use crate::discover::scope_of;
use crate::ownership::{Command, Memory};
use crate::plan::{Phase, Way};

/// How long "in use" is put up with, once nothing else is moving and no look shows a holder.
const PATIENCE: Duration = Duration::from_secs(45);
/// How often an entry is tried when each call's own retries have failed.
const ATTEMPTS: u32 = 5;
/// How many polls in a row may show no sign that it is going.
const UNMOVED_POLLS: u32 = 4;
/// How long something that lingers is waited for, when this run did not delete its holder.
const LINGERING: Duration = Duration::from_secs(60);

impl Run<'_> {
    pub(super) fn applied(&mut self, entry: usize, outcome: Outcome) {
        let now = self.scout.tick();
        let own = &mut self.now.board.entries[entry];
        own.tries.calls += 1;
        self.looks.changed(&scope_of(&own.resource), now);
        self.settle(entry, outcome);
    }

    /// Moves an entry on by what became of its call, or of the check before it.
    pub(super) fn settle(&mut self, entry: usize, outcome: Outcome) {
        let own = &mut self.now.board.entries[entry];
        match outcome {
            Outcome::Done => self.now.board.set(entry, Status::Done),
            Outcome::Pending | Outcome::Present => {
                own.tries.failures = 0;
                self.now.board.set(entry, Status::Pending);
            }
            // A look has shown meanwhile that it is gone, or not the cluster's.
            _ if own.step.is_none() => self.now.board.set(entry, Status::Unplanned),
            Outcome::InUse(problem) => self.refused(entry, problem),
            Outcome::Again(problem) => {
                own.tries.failures += 1;
                match own.tries.failures {
                    ATTEMPTS.. => self.give_up(entry, problem),
                    failures => self.rest(entry, problem, failures),
                }
            }
            Outcome::Final(problem) => self.give_up(entry, problem),
            Outcome::Fatal(problem) => {
                self.now.board.set(entry, Status::Waiting);
                self.stop.get_or_insert(Stop::Fatal(problem));
            }
        }
    }

    pub(super) fn polled(&mut self, entry: usize, outcome: Outcome) {
        let own = &mut self.now.board.entries[entry];
        if own.status != Status::Pending {
            return;
        }
        own.tries.failures = if outcome == Outcome::Pending { 0 } else { own.tries.failures + 1 };
        match outcome {
            Outcome::Done => self.now.board.set(entry, Status::Done),
            Outcome::Pending if is_left_behind(own, &self.now.memory) => {
                let problem = Problem::new(Cause::InUse, "what it belonged to is gone, and AWS has not removed it")
                    .with_remedy("Run this command again later. If it stays for hours, ask AWS Support to remove it.");
                self.give_up(entry, problem);
            }
            Outcome::Pending => {}
            Outcome::Present if own.tries.failures < UNMOVED_POLLS => {}
            Outcome::Present if own.tries.calls >= ATTEMPTS => {
                self.give_up(
                    entry,
                    Problem::new(Cause::Other, "its delete was accepted several times, and had no effect"),
                );
            }
            Outcome::Present => {
                own.tries.needs_call = true;
                self.refused(entry, Problem::new(Cause::InUse, "it was expected to go, and is still there"));
            }
            Outcome::Again(_) if own.tries.failures < ATTEMPTS => {}
            Outcome::InUse(problem) | Outcome::Again(problem) | Outcome::Final(problem) => self.give_up(entry, problem),
            Outcome::Fatal(problem) => drop(self.stop.get_or_insert(Stop::Fatal(problem))),
        }
    }

    /// The graph was wrong or the cloud is behind: look at who holds it, and try again.
    fn refused(&mut self, entry: usize, problem: Problem) {
        let own = &mut self.now.board.entries[entry];
        own.tries.refusals += 1;
        let since = (*own.tries.first_refusal.get_or_insert(Instant::now())).max(self.last_progress);
        let refusals = own.tries.refusals;
        if since.elapsed() > PATIENCE && self.polls.is_empty() {
            return self.give_up(entry, problem);
        }
        // The first refusal is most often AWS being a moment behind.
        if (refusals > 1 && refusals.is_power_of_two()) || own.tries.needs_call {
            self.looks.want(&scope_of(&own.resource), self.scout.tick());
        }
        self.rest(entry, problem, refusals);
    }

    pub(super) fn rest(&mut self, entry: usize, problem: Problem, round: u32) {
        tracing::debug!("{} will be tried again: {problem}", self.now.board.entries[entry].resource);
        self.resting.insert((Instant::now() + Duration::from_secs(1 << (round - 1).min(4)), entry));
        self.now.board.set(entry, Status::Resting);
    }

    pub(super) fn give_up(&mut self, entry: usize, problem: Problem) {
        self.observer.note(&format!("{} stays: {problem}", self.now.board.entries[entry].resource));
        self.now.board.fail(entry, problem);
        let is_machine = self.now.board.step(entry).is_some_and(|step| step.is_machine());
        if is_machine && self.now.target.command == Command::Reap && self.now.board.has_ended_no_machine() {
            let problem =
                Problem::new(Cause::InUse, "none of its machines could be terminated, so the reaper leaves the rest")
                    .with_remedy("Fix what keeps them, then run this command again.");
            self.stop.get_or_insert(Stop::Fatal(problem));
        }
    }

    /// Passes the board's changes on to the polls, the looks, the run's memory and the observer.
    pub(super) fn publish(&mut self) {
        for (entry, from, to) in std::mem::take(&mut self.now.board.changes) {
            let is_machine = self.now.board.step(entry).is_some_and(|step| step.is_machine());
            let own = &mut self.now.board.entries[entry];
            let resource = own.resource.clone();
            if own.phase == Phase::Remove && own.verdict.is_doomed() && stage(&from) != stage(&to) {
                self.observer.moved(&resource, stage(&from), stage(&to));
            }
            if from == Status::Pending {
                self.polls.remove(entry, &resource);
            }
            if matches!(to, Status::Running | Status::Pending | Status::Done) {
                own.started.get_or_insert(Instant::now());
            }
            if to == Status::Pending {
                self.polls.add(entry, &resource, from == Status::Waiting && own.way == Way::Wait);
            }
            if to == Status::Done {
                let now = self.scout.tick();
                (own.ended, self.last_progress, self.last_ended) =
                    (Some((Instant::now(), now)), Instant::now(), Some(entry));
                // What a look found to be gone needs no further look.
                if own.step.is_some() {
                    self.looks.changed(&scope_of(&resource), now);
                }
                if is_machine {
                    self.looks.machine_ended(now);
                }
            }
            if from == Status::Running && own.phase == Phase::Remove && matches!(to, Status::Pending | Status::Done) {
                self.remember(entry);
            }
        }
    }

    /// Notes what this delete has made unprovable.
    fn remember(&mut self, entry: usize) {
        let (resource, memory) = (&self.now.board.entries[entry].resource, &mut self.now.memory);
        let children = self.now.world.referrers(&resource.id).filter(|(relation, _)| *relation == Relation::GoesWith);
        let children = children
            .map(|(_, child)| child)
            .filter(|child| child.kind.lingers && self.now.judgement.is_doomed(&child.id));
        let claimed = self.now.board.step(entry).into_iter().flat_map(|step| &step.claims);
        memory.orphans.extend(children.chain(claimed).map(|orphan| orphan.id.clone()));
        memory.deleted.insert(resource.id.clone());
        if let Detail::Balancer { host } = &resource.detail {
            memory.hosts.insert(host.clone());
        }
    }
}

/// Whether it has outlived a holder that was gone, or going, before this run, and shows no sign of following.
fn is_left_behind(entry: &Entry, memory: &Memory) -> bool {
    let resource = &entry.resource;
    let holder_was_deleted = memory.orphans.contains(&resource.id)
        || resource.linked(Relation::GoesWith).any(|holder| memory.deleted.contains(holder));
    resource.kind.lingers && !holder_was_deleted && entry.started.is_some_and(|since| since.elapsed() > LINGERING)
}

fn stage(status: &Status) -> Stage {
    match status {
        Status::Unplanned => Stage::Unknown,
        Status::Waiting | Status::Held(_) => Stage::Queued,
        Status::Running | Status::Pending | Status::Resting => Stage::Going,
        Status::Done => Stage::Gone,
        Status::Failed(_) => Stage::Stays,
    }
}
