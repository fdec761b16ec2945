//! The status of every step, and the one function through which it changes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Index;
use std::sync::Arc;

use tagsweep_api::{Class, Id, Resource};
use tokio::time::Instant;

use super::open_work::OpenWork;
use super::status::Status;
use super::tries::Tries;
use crate::model::{
    Blockage, Blocker, BlockerCause, BlockerId, EntryId, IdVec, Method, Phase, Plan, Reason, Step, StepFailure, StepId,
    Tick, Until, Verdict,
};

/// One step through all the plans of a run. Its verdict, reason and method are those with which it started.
pub struct Entry {
    pub resource: Arc<Resource>,
    pub phase: Phase,
    pub verdict: Verdict,
    pub reason: Reason,
    pub method: Method,
    pub status: Status,
    /// Its place in the current plan, if it has one.
    pub step: Option<StepId>,
    /// The ids that it waited for when it was first planned.
    pub after: Vec<Id>,
    pub history: History,
}

impl Entry {
    /// Whether it ends one of the cluster's own machines.
    pub fn is_termination(&self) -> bool {
        self.phase == Phase::Remove && self.resource.class == Class::Machine && self.verdict.deletes()
    }
}

/// What has happened to an entry. None of it bears on which steps may start, so the run may change it freely.
#[derive(Default)]
pub struct History {
    pub started: Option<Instant>,
    pub ended: Option<Ended>,
    /// The entry whose progress let it start.
    pub released_by: Option<EntryId>,
    pub tries: Tries,
    /// When its tags were last found to be as the plan knew them.
    pub tags_checked: Option<Instant>,
}

/// When an entry was done: by the clock, and in the order of the run's events.
#[derive(Clone, Copy)]
pub struct Ended {
    pub at: Instant,
    pub tick: Tick,
}

/// One change of an entry's status.
pub struct Change {
    pub entry: EntryId,
    pub from: Status,
    pub to: Status,
}

/// A plan and its progress. A step can start only when all that it waits for has come far enough, and none that a
/// blocker reaches can start at all.
#[derive(Default)]
pub struct StepTable {
    plan: Plan,
    entries: IdVec<EntryId, Entry>,
    blockers: IdVec<BlockerId, Blocker>,
    by_resource: HashMap<(Id, Phase), EntryId>,
    entry_of: IdVec<StepId, EntryId>,
    /// For each step, how many others it still waits for.
    waits: IdVec<StepId, usize>,
    open_work: OpenWork,
    /// Entries that may have become able to start.
    ready: Vec<EntryId>,
    changes: Vec<Change>,
}

impl Index<EntryId> for StepTable {
    type Output = Entry;

    fn index(&self, entry: EntryId) -> &Entry {
        &self.entries[entry]
    }
}

impl StepTable {
    /// In the order in which they were first planned.
    pub fn entries(&self) -> &IdVec<EntryId, Entry> {
        &self.entries
    }

    pub fn blockers(&self) -> &IdVec<BlockerId, Blocker> {
        &self.blockers
    }

    pub fn open_work(&self) -> &OpenWork {
        &self.open_work
    }

    /// The entry's step in the current plan.
    pub fn step(&self, entry: EntryId) -> Option<&Step> {
        self.entries[entry].step.map(|step| &self.plan.steps[step])
    }

    pub fn history_mut(&mut self, entry: EntryId) -> &mut History {
        &mut self.entries[entry].history
    }

    /// Whether it waits for no other step. Its gate may still be shut.
    pub fn can_start(&self, entry: EntryId) -> bool {
        let Entry { status, step, .. } = &self.entries[entry];
        *status == Status::Waiting && step.is_some_and(|step| self.waits[step] == 0)
    }

    /// What is only waited for once these are done, as an instance's network interfaces are. One list for each kind.
    pub fn waiting_behind(&self, holders: &[EntryId]) -> Vec<Vec<EntryId>> {
        let mut by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (step, _) in holders.iter().filter_map(|holder| self.step(*holder)).flat_map(|step| &step.next) {
            let entry = self.entry_of[*step];
            let Entry { resource, method, status, .. } = &self.entries[entry];
            if *method == Method::Wait && *status == Status::Waiting {
                by_kind.entry((resource.kind.name, &resource.region)).or_default().push(entry);
            }
        }
        by_kind.into_values().collect()
    }

    /// Whether every termination has been answered, and none accepted.
    pub fn all_machines_stay(&self) -> bool {
        let is_ending = |entry: &Entry| {
            entry.resource.class == Class::Machine
                && entry.phase == Phase::Remove
                && entry.status.has_reached(Until::Accepted)
        };
        self.open_work.are_terminations_answered() && !self.entries.iter().any(is_ending)
    }

    /// The entries that may have become able to start since this was last called. `can_start` tells for certain.
    pub fn take_ready(&mut self) -> Vec<EntryId> {
        std::mem::take(&mut self.ready)
    }

    /// Every change of status since this was last called, in order.
    pub fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.changes)
    }

    /// Changes a status, and frees or holds back again the steps that wait for it.
    pub fn set(&mut self, entry: EntryId, status: Status) {
        let old = std::mem::replace(&mut self.entries[entry].status, status.clone());
        if let Some(step) = self.entries[entry].step.map(|step| &self.plan.steps[step]) {
            self.open_work.take_out(step, &old);
            self.open_work.add(step, &status);
            for &(waiter, until) in &step.next {
                match (old.has_reached(until), status.has_reached(until)) {
                    (true, false) => self.waits[waiter] += 1,
                    (false, true) => {
                        self.waits[waiter] -= 1;
                        if self.waits[waiter] == 0 {
                            self.ready.push(self.entry_of[waiter]);
                            self.entries[self.entry_of[waiter]].history.released_by = Some(entry);
                        }
                    }
                    _ => {}
                }
            }
        }
        if status == Status::Waiting {
            self.ready.push(entry);
        }
        self.changes.push(Change { entry, from: old, to: status });
    }

    /// Ends an entry for good, and blocks all that depends on it.
    pub fn fail(&mut self, entry: EntryId, failure: StepFailure) {
        self.set(entry, Status::Failed(failure));
        self.block_behind(entry);
    }

    /// Takes a new plan. Entries keep their status, and new ones are `Unplanned` until `resume`.
    pub fn replace_plan(&mut self, plan: Plan) {
        self.entries.iter_mut().for_each(|entry| entry.step = None);
        self.entries.fit_to(plan.steps.len());
        self.entry_of = plan.steps.with_ids().map(|(id, step)| self.entry_for(id, step)).collect();
        self.waits = plan.steps.iter().map(|_| 0).collect();
        self.open_work = OpenWork::default();
        for (id, step) in plan.steps.with_ids() {
            let status = self.entries[self.entry_of[id]].status.clone();
            self.open_work.add(step, &status);
            for &(waiter, until) in &step.next {
                self.waits[waiter] += usize::from(!status.has_reached(until));
                let waiter = &mut self.entries[self.entry_of[waiter]];
                if waiter.status == Status::Unplanned && waiter.resource.id != step.resource.id {
                    waiter.after.push(step.resource.id.clone());
                }
            }
        }
        self.plan = plan;
    }

    /// Works out anew what is blocked, and lets all else in the plan wait its turn.
    pub fn resume(&mut self) {
        self.blockers = IdVec::default();
        let planned = self.entry_of.to_vec();
        for &entry in &planned {
            match self.entries[entry].status {
                Status::Unplanned | Status::Blocked(_) => self.set(entry, Status::Waiting),
                Status::Waiting => self.ready.push(entry),
                _ => {}
            }
        }
        for blockage in self.plan.blockages.clone() {
            self.block(blockage);
        }
        for &entry in &planned {
            self.block_behind(entry);
        }
        for step in self.plan.not_agreed.clone() {
            let entry = &self.entries[self.entry_of[step]];
            // What stays for another reason was not in the agreed plan for that reason.
            if entry.status == Status::Waiting {
                self.block(Blockage {
                    blocker: Blocker::on(&entry.resource, BlockerCause::NotInPlan),
                    steps: vec![step],
                });
            }
        }
    }

    /// The entry that an earlier plan made for this step, or else a new one.
    fn entry_for(&mut self, id: StepId, step: &Step) -> EntryId {
        let new = || Entry {
            resource: step.resource.clone(),
            phase: step.phase,
            verdict: step.verdict,
            reason: step.reason.clone(),
            method: step.method,
            status: Status::Unplanned,
            step: None,
            after: Vec::new(),
            history: History::default(),
        };
        let key = (step.resource.id.clone(), step.phase);
        let entry_id = *self.by_resource.entry(key).or_insert_with(|| self.entries.push(new()));
        let entry = &mut self.entries[entry_id];
        entry.resource = step.resource.clone();
        entry.step = Some(id);
        if entry.history.started.is_none() {
            entry.verdict = step.verdict;
            entry.reason = step.reason.clone();
            entry.method = step.method;
        }
        entry_id
    }

    /// Makes a failed entry a blocker. A keep tag that could not be written is only a warning.
    fn block_behind(&mut self, entry: EntryId) {
        let Entry { status: Status::Failed(failure), resource, phase, .. } = &self.entries[entry] else { return };
        if let Some(step) = self.step(entry).filter(|_| *phase != Phase::TagKeep) {
            let blocker = Blocker::on(resource, BlockerCause::Failed(failure.clone()));
            self.block(Blockage { blocker, steps: step.blocks.clone() });
        }
    }

    /// Blocks the steps that have not started, and through them all that they block.
    fn block(&mut self, Blockage { blocker, steps }: Blockage) {
        let mut blocked = BTreeSet::new();
        self.plan.follow_blocks(steps, |step| {
            let entry = self.entry_of[step];
            matches!(self.entries[entry].status, Status::Waiting | Status::BackingOff) && blocked.insert(entry)
        });
        let blocker = self.blockers.push(blocker);
        for entry in blocked {
            self.set(entry, Status::Blocked(blocker));
        }
    }
}
