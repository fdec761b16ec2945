//! The state of every step, and the one function through which it changes.

use std::collections::HashMap;
use std::sync::Arc;

use tagsweep_api::{Class, Id, Problem, Resource, Scope};
use tokio::time::Instant;

use crate::discover::{Tick, scope_of};
use crate::ownership::Verdict;
use crate::plan::{Blocker, Gate, Phase, Plan, Step, Until, Way};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Waiting,
    /// A call is in flight.
    Running,
    /// Accepted, and being polled.
    Pending,
    /// To be tried again.
    Resting,
    Done,
    Failed(Problem),
    /// Kept by the blocker with this index.
    Held(usize),
    /// In no plan: just found, or found not to be the cluster's after all.
    Unplanned,
}

impl Status {
    pub fn is_open(&self) -> bool {
        matches!(self, Status::Waiting | Status::Running | Status::Pending | Status::Resting)
    }

    fn has_reached(&self, until: Until) -> bool {
        match self {
            Status::Done => true,
            Status::Pending => until != Until::Done,
            Status::Failed(_) | Status::Held(_) => until == Until::Answered,
            _ => false,
        }
    }
}

/// A step's history, which outlasts the plan that it came from.
pub struct Entry {
    pub resource: Arc<Resource>,
    pub phase: Phase,
    pub verdict: Verdict,
    pub reason: String,
    pub way: Way,
    pub status: Status,
    /// Its place in the current plan.
    pub step: Option<usize>,
    pub started: Option<Instant>,
    pub ended: Option<(Instant, Tick)>,
    /// The entry whose progress let it start.
    pub released_by: Option<usize>,
    /// The ids that it waited for in any plan.
    pub after: Vec<Id>,
    pub tries: Tries,
    /// When its tags were last found to be as they were judged.
    pub tags_checked: Option<Instant>,
}

#[derive(Default)]
pub struct Tries {
    pub calls: u32,
    pub refusals: u32,
    pub first_refusal: Option<Instant>,
    /// Failures and contradictions in a row.
    pub failures: u32,
    pub reopenings: u32,
    /// A poll showed that it does not go by itself.
    pub needs_call: bool,
}

#[derive(Default)]
pub struct Board {
    pub plan: Plan,
    pub entries: Vec<Entry>,
    pub blockers: Vec<Blocker>,
    /// Entries that may be able to start.
    pub ready: Vec<usize>,
    /// Each change of status since this was last emptied: the entry, from what, to what.
    pub changes: Vec<(usize, Status, Status)>,
    pub open_machines: usize,
    pub unanswered_machines: usize,
    /// Open entries by scope, without those that wait for the end.
    open: HashMap<Scope, usize>,
    index: HashMap<(Id, Phase), usize>,
    entry_of: Vec<usize>,
    /// For each step, how many others it still waits for.
    waits: Vec<usize>,
}

impl Board {
    pub fn step(&self, entry: usize) -> Option<&Step> {
        self.entries[entry].step.map(|step| &self.plan.steps[step])
    }

    pub fn is_busy(&self, scope: &Scope) -> bool {
        self.open.get(scope).is_some_and(|open| *open > 0)
    }

    /// Whether every termination has been answered, and none accepted.
    pub fn has_ended_no_machine(&self) -> bool {
        let is_ending = |entry: &Entry| {
            entry.resource.class == Class::Machine
                && entry.phase == Phase::Remove
                && entry.status.has_reached(Until::Accepted)
        };
        self.unanswered_machines == 0 && !self.entries.iter().any(is_ending)
    }

    pub fn can_start(&self, entry: usize) -> bool {
        self.entries[entry].status == Status::Waiting
            && self.entries[entry].step.is_some_and(|step| self.waits[step] == 0)
    }

    pub fn set(&mut self, entry: usize, status: Status) {
        self.count(entry, false);
        let old = std::mem::replace(&mut self.entries[entry].status, status.clone());
        self.count(entry, true);
        if let Some(step) = self.entries[entry].step {
            for &(next, until) in &self.plan.steps[step].next {
                let (before, now) = (old.has_reached(until), status.has_reached(until));
                self.waits[next] = self.waits[next] + usize::from(before) - usize::from(now);
                if now && !before && self.waits[next] == 0 {
                    self.ready.push(self.entry_of[next]);
                    self.entries[self.entry_of[next]].released_by = Some(entry);
                }
            }
        }
        if status == Status::Waiting {
            self.ready.push(entry);
        }
        self.changes.push((entry, old, status));
    }

    /// Adds an entry to the tallies, or takes it out.
    fn count(&mut self, entry: usize, add: bool) {
        let Entry { step: Some(step), status, resource, .. } = &self.entries[entry] else { return };
        let step = &self.plan.steps[*step];
        let change = |tally: &mut usize, applies: bool| match (applies, add) {
            (true, true) => *tally += 1,
            (true, false) => *tally -= 1,
            (false, _) => {}
        };
        change(self.open.entry(scope_of(resource)).or_default(), status.is_open() && step.gate != Gate::End);
        change(&mut self.open_machines, status.is_open() && step.is_machine());
        change(&mut self.unanswered_machines, !status.has_reached(Until::Answered) && step.is_machine());
    }

    /// Ends an entry for good, and holds all that it keeps.
    pub fn fail(&mut self, entry: usize, problem: Problem) {
        self.set(entry, Status::Failed(problem));
        self.hold_behind(entry);
    }

    fn hold_behind(&mut self, entry: usize) {
        let Entry { status: Status::Failed(problem), resource, phase, .. } = &self.entries[entry] else { return };
        if let Some(step) = self.step(entry).filter(|_| *phase != Phase::Stamp) {
            self.hold(Blocker::of(Some(resource), problem), step.keeps.clone());
        }
    }

    fn hold(&mut self, blocker: Blocker, from: Vec<usize>) {
        let mut held = std::collections::BTreeSet::new();
        self.plan.spread(from, |step| {
            let entry = self.entry_of[step];
            matches!(self.entries[entry].status, Status::Waiting | Status::Resting) && held.insert(entry)
        });
        held.into_iter().for_each(|entry| self.set(entry, Status::Held(self.blockers.len())));
        self.blockers.push(blocker);
    }

    /// Takes a new plan. Entries keep their status, and new ones are `Unplanned` until `resume`.
    pub fn replace_plan(&mut self, plan: Plan) {
        self.entries.iter_mut().for_each(|entry| entry.step = None);
        self.entries.reserve_exact(plan.steps.len().saturating_sub(self.entries.len()));
        self.entry_of = plan.steps.iter().enumerate().map(|(at, step)| self.adopt(at, step)).collect();
        self.waits = vec![0; plan.steps.len()];
        for (step, &entry) in plan.steps.iter().zip(&self.entry_of) {
            for &(next, until) in &step.next {
                self.waits[next] += usize::from(!self.entries[entry].status.has_reached(until));
                let waiter = &mut self.entries[self.entry_of[next]];
                if waiter.status == Status::Unplanned && waiter.resource.id != step.resource.id {
                    waiter.after.push(step.resource.id.clone());
                }
            }
        }
        self.plan = plan;
        (self.open_machines, self.unanswered_machines) = (0, 0);
        self.open.clear();
        (0..self.entries.len()).for_each(|entry| self.count(entry, true));
    }

    fn adopt(&mut self, at: usize, step: &Step) -> usize {
        let Step { resource, phase, verdict, way, .. } = step;
        let index = *self.index.entry((resource.id.clone(), *phase)).or_insert_with(|| {
            self.entries.push(Entry {
                resource: resource.clone(),
                phase: *phase,
                verdict: *verdict,
                reason: step.reason.clone(),
                way: *way,
                status: Status::Unplanned,
                step: None,
                started: None,
                ended: None,
                released_by: None,
                after: Vec::new(),
                tries: Tries::default(),
                tags_checked: None,
            });
            self.entries.len() - 1
        });
        let entry = &mut self.entries[index];
        (entry.resource, entry.step) = (resource.clone(), Some(at));
        if entry.started.is_none() {
            (entry.verdict, entry.reason, entry.way) = (*verdict, step.reason.clone(), *way);
        }
        index
    }

    /// Works out anew what is held, and lets all else wait its turn.
    pub fn resume(&mut self) {
        self.blockers.clear();
        for entry in self.entry_of.clone() {
            match self.entries[entry].status {
                Status::Unplanned | Status::Held(_) => self.set(entry, Status::Waiting),
                Status::Waiting => self.ready.push(entry),
                _ => {}
            }
        }
        for (blocker, steps) in self.plan.holds.clone() {
            self.hold(blocker, steps);
        }
        self.entry_of.clone().into_iter().for_each(|entry| self.hold_behind(entry));
        for (blocker, step) in self.plan.not_in_plan.clone() {
            // What stays for another reason was not in the plan for that reason.
            if self.entries[self.entry_of[step]].status == Status::Waiting {
                self.hold(blocker, vec![step]);
            }
        }
    }
}
