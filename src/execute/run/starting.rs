//! Starts what is due: steps, polls and listings.

use tagsweep_api::{Batch, Scope};
use tokio::time::Instant;

use super::Run;
use crate::execute::calls::Batches;
use crate::execute::poll_timers::Poll;
use crate::execute::status::Status;
use crate::execute::tag_checks;
use crate::model::{Command, EntryId, Gate, Method, Step};

/// Whether the steps that wait for the end may start.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OtherWork {
    Remains,
    IsDone,
}

impl Run<'_> {
    pub(super) fn start_what_is_due(&mut self) {
        self.start_steps(OtherWork::Remains);
        for poll in self.polls.take_due() {
            self.send_poll(poll);
        }
        for region in self.relisting.take_regions_to_prepare(self.state.table.open_work()) {
            self.workers.note_machines_ended(&region);
            if self.state.table.open_work().is_busy(&Scope::Region(region.clone())) {
                self.workers.prepare_listing(region);
            }
        }
        for request in self.relisting.take_due(self.state.table.open_work()) {
            self.workers.list(request, self.state.facts.domains.iter().cloned().collect());
        }
        if self.is_idle() && self.relisting.failures().next().is_none() {
            self.start_steps(OtherWork::IsDone);
        }
    }

    /// The last slow deletes are polled together with what goes with them. A reap skips that, to save calls.
    fn send_poll(&mut self, poll: Poll) {
        if poll.is_final && self.state.target.command != Command::Reap {
            for entries in self.state.table.waiting_behind(&poll.entries) {
                let batch = self.batch_of(&entries);
                self.workers.poll_early(entries, batch);
            }
        }
        let batch = self.batch_of(&poll.entries);
        self.workers.poll(poll, batch);
    }

    pub(super) fn is_idle(&self) -> bool {
        self.workers.are_idle()
            && self.polls.is_empty()
            && self.retries.is_empty()
            && !self.relisting.is_listing(self.state.table.open_work())
    }

    pub(super) fn next_timer(&self) -> Option<Instant> {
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
