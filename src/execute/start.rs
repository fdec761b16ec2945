//! Starts the steps, polls and looks that are due.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use tagsweep_api::{Batch, Operation, Outcome, Provider, Resource};
use tokio::time::Instant;

use super::{Reply, Run, Status};
use crate::discover::look_for;
use crate::identity::marks;
use crate::plan::{Gate, Phase, Way};

/// Calls of one kind in flight at once. The rest queue here, where a new plan can still stop them.
const IN_FLIGHT: usize = 32;

impl Run<'_> {
    pub(super) fn start_steps(&mut self, at_end: bool) {
        while let Some(&(_, entry)) = self.resting.first().filter(|(at, _)| *at <= Instant::now()) {
            self.resting.pop_first();
            if self.now.board.entries[entry].status == Status::Resting {
                self.now.board.set(entry, Status::Waiting);
            }
        }
        loop {
            self.publish();
            for at in 0..self.parked.len() {
                if self.is_open(self.parked[at].0, at_end) {
                    for entry in std::mem::take(&mut self.parked[at].1) {
                        self.now.board.entries[entry].released_by = self.last_ended;
                        self.now.board.ready.push(entry);
                    }
                }
            }
            if self.now.board.ready.is_empty() {
                break;
            }
            std::mem::take(&mut self.now.board.ready).into_iter().for_each(|entry| self.begin(entry, at_end));
        }
        let mut kinds: Vec<_> = self.queues.keys().copied().collect();
        kinds.sort();
        kinds.into_iter().for_each(|kind| self.send_queued(kind, at_end));
        self.publish();
    }

    fn is_open(&self, gate: Gate, at_end: bool) -> bool {
        match gate {
            Gate::Open => true,
            Gate::Answered => self.now.board.unanswered_machines == 0,
            Gate::Calm => self.looks.is_calm(&self.now.board),
            Gate::End => at_end,
        }
    }

    /// Whether an entry can start now. If only its gate is shut, it is parked there.
    fn is_clear(&mut self, entry: usize, at_end: bool) -> bool {
        let Some(gate) = self.now.board.step(entry).filter(|_| self.now.board.can_start(entry)).map(|step| step.gate)
        else {
            return false;
        };
        let open = self.is_open(gate, at_end);
        if !open {
            self.parked.iter_mut().filter(|(own, _)| *own == gate).for_each(|(_, parked)| parked.push(entry));
        }
        open
    }

    fn begin(&mut self, entry: usize, at_end: bool) {
        if !self.is_clear(entry, at_end) {
            return;
        }
        let board = &mut self.now.board;
        let step = board.step(entry).expect("it is clear");
        let way = if board.entries[entry].tries.needs_call && step.verdict.is_doomed() { Way::Call } else { step.way };
        match way {
            Way::Call => self.queues.entry(step.resource.kind.name).or_default().1.push_back(entry),
            Way::Along => board.set(entry, Status::Done),
            Way::Wait => board.set(entry, Status::Pending),
        }
    }

    fn send_queued(&mut self, kind: &'static str, at_end: bool) {
        let mut open_batches: BTreeMap<_, usize> = BTreeMap::new();
        let mut batches: Vec<Vec<usize>> = Vec::new();
        while self.queues[kind].0 + batches.len() < IN_FLIGHT && !self.checking_tags.contains(kind) {
            let Some(entry) = self.queues.get_mut(kind).and_then(|(_, queue)| queue.pop_front()) else { break };
            if !self.is_clear(entry, at_end) {
                continue;
            }
            if self.needs_tag_check(entry) {
                self.queues.entry(kind).or_default().1.push_front(entry);
                self.check_tags(kind);
                break;
            }
            self.now.board.set(entry, Status::Running);
            let step = self.now.board.step(entry).expect("it is clear");
            let size = if step.phase == Phase::Remove { step.resource.kind.batch } else { 1 };
            let key = (step.resource.region.clone(), step.resource.batch_key.clone());
            match open_batches.get(&key).filter(|&&at| size > 1 && batches[at].len() < size) {
                Some(&at) => batches[at].push(entry),
                None => {
                    open_batches.extend((size > 1).then_some((key, batches.len())));
                    batches.push(vec![entry]);
                }
            }
        }
        self.queues.entry(kind).or_default().0 += batches.len();
        batches.into_iter().for_each(|entries| self.send(entries));
    }

    fn send(&mut self, entries: Vec<usize>) {
        let board = &self.now.board;
        let steps: Vec<_> = entries.iter().filter_map(|&entry| board.step(entry)).collect();
        let batch =
            Batch::new(steps.iter().map(|step| step.resource.clone()).collect()).expect("no batch is made empty");
        let operations = match steps[0].phase {
            Phase::Remove => vec![Operation::Delete { lift_protection: self.lift_protection }],
            Phase::Empty => vec![Operation::Empty],
            Phase::Separate => vec![Operation::Separate],
            Phase::Stamp => vec![Operation::Tag { key: marks::KEEP.into(), value: format!("{:.0}", Timestamp::now()) }],
            Phase::Untag => steps[0].tags.iter().cloned().map(|(key, value)| Operation::Untag { key, value }).collect(),
        };
        let claims: Vec<_> = steps.iter().flat_map(|step| step.claims.iter().cloned()).collect();
        let claim = self
            .now
            .target
            .identity
            .sufficient_tag()
            .map(|(key, value)| Operation::Tag { key: key.clone(), value: value.clone() });
        let provider = self.scout.provider.clone();
        self.now
            .jobs
            .spawn(async move { Reply::Applied(entries, work(&*provider, claim, claims, operations, batch).await) });
    }

    pub(super) fn start_reads(&mut self) {
        for (key, entries) in self.polls.take_due() {
            let resources = entries.iter().map(|&entry| self.now.board.entries[entry].resource.clone());
            let (scout, batch) = (self.scout.clone(), Batch::new(resources.collect()).expect("no group is left empty"));
            self.now.jobs.spawn(async move { Reply::Polled(key, entries, scout.poll(batch).await) });
        }
        for (scope, since) in self.looks.take_due(&self.now.board) {
            let (scout, target) = (self.scout.clone(), self.now.target.clone());
            let domains: Vec<_> = self.now.memory.domains.iter().cloned().collect();
            self.now.jobs.spawn(async move {
                Reply::Looked(look_for(&scout, scope, since, &target.identity, &domains, false).await)
            });
        }
    }
}

async fn work(
    provider: &dyn Provider,
    claim: Option<Operation>,
    claims: Vec<Arc<Resource>>,
    operations: Vec<Operation>,
    batch: Batch,
) -> Vec<Outcome> {
    if let Some(claim) = claim {
        // The tag only helps a later run, should this one be killed. So a refusal to write it holds nothing up.
        let claimed: Vec<_> = claims.into_iter().map(Batch::of).collect();
        futures::future::join_all(claimed.iter().map(|one| provider.apply(&claim, one))).await;
    }
    let mut outcomes = Vec::new();
    for operation in &operations {
        outcomes = provider.apply(operation, &batch).await;
        if outcomes.iter().any(|outcome| *outcome != Outcome::Done) {
            break;
        }
    }
    outcomes
}
