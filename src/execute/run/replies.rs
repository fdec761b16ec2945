//! Takes in the workers' replies, and passes on what they change.

use std::collections::HashMap;
use std::time::Duration;

use tagsweep_api::{Id, Outcome, Problem, Tags};
use tokio::time::{Instant, timeout_at};

use super::{Ending, Run};
use crate::execute::poll_timers::FirstPoll;
use crate::execute::status::Status;
use crate::execute::step_table::{Change, Ended};
use crate::execute::tries::{Activity, Next};
use crate::execute::workers::Reply;
use crate::execute::{reconcile, tag_checks};
use crate::model::{Command, EntryId, Event, Method, Phase, Step, StepFailure, Stop, scope_of};

/// How long a stopping run waits for the answers to calls that it has already sent.
const GRACE: Duration = Duration::from_secs(2);

impl Run<'_> {
    pub(super) fn receive(&mut self, reply: Reply) {
        match reply {
            Reply::Applied { entries, outcomes } => {
                self.calls.answered(self.state.table[entries[0]].resource.kind.name);
                entries.into_iter().zip(outcomes).for_each(|(entry, outcome)| self.applied(entry, outcome));
            }
            Reply::Polled { poll, outcomes } => {
                self.polls.answered(&poll.key);
                poll.entries.into_iter().zip(outcomes).for_each(|(entry, outcome)| self.polled(entry, outcome));
            }
            Reply::PolledEarly { entries, outcomes } => {
                entries.into_iter().zip(outcomes).for_each(|(entry, outcome)| self.polled_early(entry, &outcome));
            }
            Reply::TagsRead { entries, tags } => {
                self.calls.resume(self.state.table[entries[0]].resource.kind.name);
                entries.into_iter().for_each(|entry| self.tags_read(entry, tags.as_ref()));
            }
            Reply::Listed(listing) => self.listed(listing),
            Reply::ListingCompleted(listing) => self.listing_completed(listing),
            Reply::ListingPrepared => {}
            Reply::LivenessChecked { cluster, liveness } => {
                self.state.facts.other_clusters.insert(cluster, liveness);
                self.replan();
            }
        }
    }

    fn applied(&mut self, entry: EntryId, outcome: Outcome) {
        self.relisting.changed(&scope_of(&self.state.table[entry].resource), self.workers.tick());
        let took_effect = matches!(outcome, Outcome::Done | Outcome::Pending | Outcome::Present);
        if !took_effect && self.state.table.step(entry).is_none() {
            // A listing has shown meanwhile that it is gone, or not the cluster's.
            self.state.table.set(entry, Status::Unplanned);
            return;
        }
        let activity = self.activity();
        let next = self.state.table.history_mut(entry).tries.after_call(outcome, activity);
        self.go_on(entry, next);
    }

    fn polled(&mut self, entry: EntryId, outcome: Outcome) {
        if self.state.table[entry].status != Status::Pending {
            return;
        }
        let is_left_behind =
            outcome == Outcome::Pending && reconcile::is_left_behind(&self.state.table[entry], &self.state.facts);
        let activity = self.activity();
        let has_stages = self.state.target.conventions().is_deleted_in_stages(self.state.table[entry].resource.kind);
        let tries = &mut self.state.table.history_mut(entry).tries;
        let next =
            if has_stages { tries.after_poll_of_stage(outcome, activity) } else { tries.after_poll(outcome, activity) };
        self.go_on(entry, if is_left_behind { Next::GiveUp(StepFailure::LeftBehind) } else { next });
    }

    /// Any answer but "gone" is to be expected while its holder lasts, and counts for nothing.
    fn polled_early(&mut self, entry: EntryId, outcome: &Outcome) {
        if *outcome == Outcome::Done && matches!(self.state.table[entry].status, Status::Waiting | Status::Pending) {
            self.state.table.set(entry, Status::Done);
        }
    }

    fn tags_read(&mut self, entry: EntryId, tags: Result<&HashMap<Id, Tags>, &Problem>) {
        if self.state.table[entry].status != Status::Waiting {
            return;
        }
        let (resource, activity) = (self.state.table[entry].resource.clone(), self.activity());
        let our_tag = self.state.target.identity.sufficient_tag();
        let history = self.state.table.history_mut(entry);
        let next = match tags.map(|tags| tags.get(&resource.id)) {
            Ok(Some(current)) if !tag_checks::are_unchanged(&resource, current, our_tag.as_ref()) => {
                self.relisting.want(&scope_of(&resource), self.workers.tick());
                history.tries.after_refusal(StepFailure::TagsChanged, activity)
            }
            // One that is gone has nothing to lose, and its delete will say so.
            Ok(_) => {
                history.tags_checked = Some(Instant::now());
                return;
            }
            Err(problem) => tag_checks::after_failed_read(&mut history.tries, problem),
        };
        self.go_on(entry, next);
    }

    fn activity(&self) -> Activity {
        let last_ended = self.last_done.and_then(|entry| self.state.table[entry].history.ended);
        let last_progress = last_ended.map_or(self.began, |ended| ended.at);
        if self.polls.is_empty() { Activity::IdleSince(last_progress) } else { Activity::Waiting }
    }

    /// Does what `Tries` has decided for the entry.
    pub(super) fn go_on(&mut self, entry: EntryId, next: Next) {
        match next {
            Next::Done => self.state.table.set(entry, Status::Done),
            Next::Poll => self.state.table.set(entry, Status::Pending),
            Next::KeepPolling => {}
            Next::CallAgain => self.state.table.set(entry, Status::Waiting),
            Next::Retry { failure, round } => {
                self.observer.event(Event::WillRetry(&self.state.table[entry].resource, &failure));
                self.retries.set(entry, round);
                self.state.table.set(entry, Status::BackingOff);
            }
            Next::RelistAndRetry { failure, round } => {
                self.relisting.want(&scope_of(&self.state.table[entry].resource), self.workers.tick());
                self.go_on(entry, Next::Retry { failure, round });
            }
            Next::GiveUp(failure) => self.give_up(entry, failure),
            Next::StopRun(failure) => {
                if self.state.table[entry].status == Status::Running {
                    self.state.table.set(entry, Status::Waiting);
                }
                self.stop.get_or_insert(Stop::Fatal(failure));
            }
        }
    }

    fn give_up(&mut self, entry: EntryId, failure: StepFailure) {
        let table = &mut self.state.table;
        self.observer.event(Event::GaveUp(&table[entry].resource, &failure));
        // A step that terminations wait for, such as the delete of their group, takes them with it.
        let may_end_terminations =
            table.step(entry).is_some_and(Step::is_termination) || !table.open_work().are_terminations_answered();
        table.fail(entry, failure);
        if may_end_terminations && self.state.target.command == Command::Reap && table.all_machines_stay() {
            self.stop.get_or_insert(Stop::MachinesStay);
        }
    }

    /// Tells the timers, the relisting, the run's facts and the observer of each change in the table.
    pub(super) fn pass_on_changes(&mut self) {
        for Change { entry, from, to } in self.state.table.take_changes() {
            let changed = &self.state.table[entry];
            let is_removal = changed.phase == Phase::Remove;
            if is_removal && changed.verdict.deletes() && from.stage() != to.stage() {
                self.observer.moved(&changed.resource, from.stage(), to.stage());
            }
            if is_removal && changed.verdict.deletes() && to == Status::Done && from != Status::Running {
                self.workers.note_gone(&changed.resource, &changed.reason);
            }
            if from == Status::Pending {
                self.polls.remove(entry, &changed.resource);
            }
            if to == Status::Pending {
                let went_by_itself = from == Status::Waiting && changed.method == Method::Wait;
                let first_poll = if went_by_itself { FirstPoll::AtOnce } else { FirstPoll::AfterPause };
                self.polls.add(entry, &changed.resource, first_poll);
            }
            if matches!(to, Status::Running | Status::Pending | Status::Done) {
                self.state.table.history_mut(entry).started.get_or_insert(Instant::now());
            }
            if to == Status::Done {
                self.note_done(entry);
            }
            if is_removal && from == Status::Running && matches!(to, Status::Pending | Status::Done) {
                self.state.remember_delete(entry);
            }
        }
    }

    fn note_done(&mut self, entry: EntryId) {
        let tick = self.workers.tick();
        self.state.table.history_mut(entry).ended = Some(Ended { at: Instant::now(), tick });
        self.last_done = Some(entry);
        // What is in no plan was found to be gone by a listing, and needs no further one.
        if let Some(step) = self.state.table.step(entry) {
            self.relisting.changed(&scope_of(&step.resource), tick);
        }
        // A machine does, since it may have made something while that listing was under way.
        if self.state.table[entry].is_termination() {
            self.relisting.machine_ended(tick);
        }
    }

    pub(super) async fn finish(mut self) -> Ending {
        let end_of_grace = Instant::now() + GRACE;
        while self.calls.any_in_flight() {
            match timeout_at(end_of_grace, self.workers.next_reply()).await {
                Ok(Some(reply @ Reply::Applied { .. })) => self.receive(reply),
                Ok(Some(_)) => {}
                Ok(None) | Err(_) => break,
            }
        }
        self.pass_on_changes();
        Ending { unconfirmed: self.relisting.failures().cloned().collect(), state: self.state, stop: self.stop }
    }
}
