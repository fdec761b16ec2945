//! The loop that owns a run's state. It starts what is due, takes in each reply, and passes the news between the parts.

use std::collections::HashMap;
use std::time::Duration;

use tagsweep_api::{Batch, Cause, Id, Outcome, Problem, Scope, Tags};
use tokio::time::{Instant, sleep_until, timeout_at};

use super::calls::{Batches, Calls};
use super::cluster_state::ClusterState;
use super::gates::Gates;
use super::new_resources::NewResources;
use super::poll_timers::{FirstPoll, Poll, PollTimers};
use super::reconcile::{self, Finding};
use super::relisting::Relisting;
use super::retry_timers::RetryTimers;
use super::status::Status;
use super::step_table::{Change, Ended};
use super::tag_checks;
use super::tries::{Activity, Next};
use super::workers::{Reply, Workers};
use crate::guards;
use crate::limits::Limits;
use crate::model::{
    Command, EntryId, Event, FailedListing, Gate, Method, Observer, Phase, ScopeListing, Step, StepFailure, Stop,
    scope_of,
};

/// How long a stopping run waits for the answers to calls that it has already sent.
const GRACE: Duration = Duration::from_secs(2);

/// How a run ended.
pub struct Ending {
    pub state: ClusterState,
    /// `None` if it did all that it could.
    pub stop: Option<Stop>,
    /// The scopes that could not be listed again, so that nothing in them is known to be gone.
    pub unconfirmed: Vec<FailedListing>,
}

/// Whether the steps that wait for the end may start.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OtherWork {
    Remains,
    IsDone,
}

/// One cluster's run. Only this file changes it.
struct Run<'a> {
    state: ClusterState,
    workers: Workers,
    observer: &'a dyn Observer,
    gates: Gates,
    calls: Calls,
    retries: RetryTimers,
    polls: PollTimers,
    relisting: Relisting,
    new_resources: NewResources,
    /// The guards have seen only a preliminary listing, so they are applied to each resource that turns up later.
    checks_late_resources: bool,
    began: Instant,
    /// The entry that was done last, which is also what a gate is taken to have waited for.
    last_done: Option<EntryId>,
    stop: Option<Stop>,
}

/// Carries out the plan in `state`, and new ones as the cloud changes, until nothing is left to do or to wait for.
pub async fn run(state: ClusterState, workers: Workers, observer: &dyn Observer, limits: &Limits) -> Ending {
    let mut run = Run {
        relisting: Relisting::new(&state.listings),
        new_resources: NewResources::new(&state.table),
        polls: PollTimers::new(state.target.conventions()),
        checks_late_resources: state.listings.has_preliminary(),
        state,
        workers,
        observer,
        gates: Gates::default(),
        calls: Calls::default(),
        retries: RetryTimers::default(),
        began: Instant::now(),
        last_done: None,
        stop: limits.cancel.is_cancelled().then_some(Stop::Interrupted),
    };
    for preliminary in run.state.listings.scopes().filter(|listing| listing.is_preliminary()) {
        run.workers.complete_listing(preliminary.clone());
    }
    while run.stop.is_none() {
        run.start_what_is_due();
        if run.is_idle() {
            break;
        }
        let wake = run.next_timer().unwrap_or(limits.deadline);
        tokio::select! {
            biased;
            stop = limits.reached() => run.stop = Some(stop),
            Some(reply) = run.workers.next_reply() => run.receive(reply),
            () = sleep_until(wake) => {}
        }
    }
    run.finish().await
}

// Starting what is due.
impl Run<'_> {
    fn start_what_is_due(&mut self) {
        self.start_steps(OtherWork::Remains);
        for poll in self.polls.take_due() {
            self.send_poll(poll);
        }
        for region in self.relisting.take_regions_to_prepare(self.state.table.open_work()) {
            self.workers.prepare_listing(region);
        }
        for request in self.relisting.take_due(self.state.table.open_work()) {
            self.workers.list(request, self.state.facts.domains.iter().cloned().collect());
        }
        if self.is_idle() && self.relisting.failures().next().is_none() {
            self.start_steps(OtherWork::IsDone);
        }
    }

    /// What goes with the last slow deletes is asked after with them, and not after them. A reap saves those calls.
    fn send_poll(&mut self, poll: Poll) {
        if poll.is_final && self.state.target.command != Command::Reap {
            for entries in self.state.table.going_with(&poll.entries) {
                let batch = self.batch_of(&entries);
                self.workers.poll_early(entries, batch);
            }
        }
        let batch = self.batch_of(&poll.entries);
        self.workers.poll(poll, batch);
    }

    fn is_idle(&self) -> bool {
        self.workers.are_idle()
            && self.polls.is_empty()
            && self.retries.is_empty()
            && !self.relisting.is_listing(self.state.table.open_work())
    }

    fn next_timer(&self) -> Option<Instant> {
        let next_listing = self.relisting.next_due(self.state.table.open_work());
        [self.polls.next_due(), self.retries.next_due(), next_listing].into_iter().flatten().min()
    }

    fn start_steps(&mut self, other_work: OtherWork) {
        while let Some(entry) = self.retries.pop_due() {
            if self.state.table[entry].status == Status::BackingOff {
                self.state.table.set(entry, Status::Waiting);
            }
        }
        // A step that needs no call is done at once, and may free others.
        loop {
            self.pass_on_changes();
            let mut ready = self.state.table.take_ready();
            ready.extend(self.release_from_open_gates(other_work));
            if ready.is_empty() {
                break;
            }
            ready.into_iter().for_each(|entry| self.begin(entry, other_work));
        }
        for kind in self.calls.kinds() {
            self.send_queued(kind, other_work);
        }
        self.pass_on_changes();
    }

    fn is_open(&self, gate: Gate, other_work: OtherWork) -> bool {
        let work = self.state.table.open_work();
        match gate {
            Gate::Open => true,
            Gate::TerminationsAnswered => work.are_terminations_answered(),
            Gate::MachinesGone => self.relisting.are_machines_gone(work),
            Gate::End => other_work == OtherWork::IsDone,
        }
    }

    fn release_from_open_gates(&mut self, other_work: OtherWork) -> Vec<EntryId> {
        let mut released = Vec::new();
        for gate in self.gates.in_use() {
            if self.is_open(gate, other_work) {
                released.extend(self.gates.open(gate));
            }
        }
        for &entry in &released {
            self.state.table.history_mut(entry).released_by = self.last_done;
        }
        released
    }

    /// Whether an entry can start now. If only its gate is shut, it is parked there.
    fn pass_or_park(&mut self, entry: EntryId, other_work: OtherWork) -> bool {
        if !self.state.table.can_start(entry) {
            return false;
        }
        let gate = self.step(entry).gate;
        let is_open = self.is_open(gate, other_work);
        if !is_open {
            self.gates.park(gate, entry);
        }
        is_open
    }

    fn begin(&mut self, entry: EntryId, other_work: OtherWork) {
        if !self.pass_or_park(entry, other_work) {
            return;
        }
        let step = self.step(entry);
        let needs_call = self.state.table[entry].history.tries.needs_call() && step.verdict.deletes();
        let method = if needs_call { Method::Call } else { step.method };
        match method {
            Method::Call => self.calls.enqueue(step.resource.kind.name, entry),
            Method::WithHolder => self.state.table.set(entry, Status::Done),
            Method::Wait => self.state.table.set(entry, Status::Pending),
        }
    }

    fn send_queued(&mut self, kind: &'static str, other_work: OtherWork) {
        let mut batches = Batches::default();
        while let Some(entry) = self.calls.next(kind, &batches) {
            // A new plan may have come while it was queued.
            if !self.pass_or_park(entry, other_work) {
                continue;
            }
            if tag_checks::is_needed(&self.state.table[entry]) {
                self.calls.pause_at(kind, entry);
                let entries = tag_checks::together_with(entry, self.calls.waiting(kind), &self.state.table);
                let batch = self.batch_of(&entries);
                self.workers.read_tags(entries, batch);
                break;
            }
            self.state.table.set(entry, Status::Running);
            batches.add(entry, self.step(entry));
        }
        for entries in self.calls.send(kind, batches) {
            let steps: Vec<_> = entries.iter().filter_map(|entry| self.state.table.step(*entry)).collect();
            self.workers.apply(entries, &steps);
        }
    }

    fn step(&self, entry: EntryId) -> &Step {
        self.state.table.step(entry).expect("only what is planned can start")
    }

    fn batch_of(&self, entries: &[EntryId]) -> Batch {
        let resources = entries.iter().map(|entry| self.state.table[*entry].resource.clone());
        Batch::new(resources.collect()).expect("no poll or check is empty")
    }
}

// Taking in replies.
impl Run<'_> {
    fn receive(&mut self, reply: Reply) {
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
    fn go_on(&mut self, entry: EntryId, next: Next) {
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
    fn pass_on_changes(&mut self) {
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
            if step.is_termination() {
                self.relisting.machine_ended(tick);
            }
        }
    }

    async fn finish(mut self) -> Ending {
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

// Planning again.
impl Run<'_> {
    fn listed(&mut self, listing: ScopeListing) {
        let now = self.workers.tick();
        let is_fatal =
            |failure: &&FailedListing| failure.gap.essential && failure.problem().cause == Cause::Credentials;
        if let Some(failure) = listing.failures().find(is_fatal) {
            self.stop.get_or_insert(Stop::Fatal(failure.problem().clone().into()));
        }
        if let Scope::Presence(region) = &listing.scope {
            if reconcile::shows_nothing_new(&listing, &self.state.target.identity, &self.state.listings) {
                self.relisting.succeeded(&listing.scope, listing.started());
            } else {
                self.relisting.presence_is_unclear(region, now);
            }
        } else if let Some(failure) = reconcile::new_failure(&listing, &self.state.listings) {
            self.relisting.failed(failure.clone(), now);
        } else {
            self.relisting.succeeded(&listing.scope, listing.started());
            self.state.listings.set(listing);
            self.replan();
        }
    }

    /// A full listing may have come first. If a common kind has failed, one is asked for, and counts its own failures.
    fn listing_completed(&mut self, listing: ScopeListing) {
        if !self.state.listings.of_scope(&listing.scope).is_some_and(ScopeListing::is_preliminary) {
            return;
        }
        if listing.was_read() {
            self.state.listings.set(listing);
            self.replan();
        } else {
            self.relisting.want(&listing.scope, self.workers.tick());
        }
    }

    fn replan(&mut self) {
        self.pass_on_changes();
        let known: Vec<_> = self.state.table.entries().ids().collect();
        let are_new_ones_expected = self.new_resources.are_expected(&self.state.table);
        self.state.replan();
        known.iter().for_each(|entry| self.reconcile(*entry));

        let new: Vec<_> = self.state.table.entries().ids().skip(known.len()).collect();
        if self.checks_late_resources {
            new.iter().for_each(|entry| self.check_late_resource(*entry));
        }
        if !new.is_empty() {
            if !are_new_ones_expected {
                self.new_resources.count_unexpected();
            }
            if self.new_resources.are_too_many() {
                let failed = Status::Failed(StepFailure::KeepsBeingMade);
                new.into_iter().for_each(|entry| self.state.table.set(entry, failed.clone()));
            } else {
                self.retry_what_was_in_use();
            }
        }
        self.state.table.resume();
        self.check_other_clusters();
    }

    fn check_late_resource(&mut self, entry: EntryId) {
        let ClusterState { target, facts, table, .. } = &mut self.state;
        let key = guards::refusing_tag(target, facts, &table[entry].resource);
        if let Some(key) = key.filter(|_| table[entry].verdict.deletes()) {
            table.set(entry, Status::Failed(StepFailure::MayBeMeantToStay(key)));
        }
    }

    fn reconcile(&mut self, entry: EntryId) {
        match reconcile::finding(&self.state.table[entry], &self.state.listings) {
            Finding::Unchanged => {}
            Finding::Gone => self.state.table.set(entry, Status::Done),
            Finding::Dropped => self.state.table.set(entry, Status::Unplanned),
            Finding::Reappeared => match self.state.table.history_mut(entry).tries.after_reappearing() {
                // Resuming the table makes it a blocker.
                Next::GiveUp(failure) => self.state.table.set(entry, Status::Failed(failure)),
                next => self.go_on(entry, next),
            },
        }
    }

    /// What has just turned up may be what used something that was given up as "in use".
    fn retry_what_was_in_use(&mut self) {
        let table = &mut self.state.table;
        for entry in table.entries().ids() {
            let was_in_use = matches!(&table[entry].status, Status::Failed(failure) if failure.cause() == Cause::InUse);
            if was_in_use && table[entry].history.tries.was_refused() {
                table.history_mut(entry).tries.forget_refusals();
                table.set(entry, Status::Waiting);
            }
        }
    }

    /// What another cluster has tagged is blocked until that cluster is known to be gone.
    fn check_other_clusters(&mut self) {
        let ClusterState { listings, target, ownership, facts, .. } = &self.state;
        if listings.of_scope(&Scope::Identity).is_none() || listings.has_preliminary() {
            return;
        }
        for (cluster, conflicts) in guards::conflicts(listings, target, ownership) {
            if !facts.other_clusters.contains_key(&cluster) {
                self.workers.check_liveness(cluster, conflicts, listings);
            }
        }
    }
}
