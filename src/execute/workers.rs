//! Makes a run's calls in the background. A worker holds no state of the run's, and decides nothing.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use jiff::Timestamp;
use tagsweep_api::conventions::{OwnTag, Tag};
use tagsweep_api::{Batch, Id, Operation, Outcome, Problem, Resource, Scope, Tags};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::poll_timers::Poll;
use super::relisting::Request;
use crate::discover::{Lister, UnknownDomain, list_for_cluster};
use crate::guards;
use crate::model::{
    Conflict, EntryId, InfraId, Listings, Liveness, Phase, Protection, Purpose, Reason, Region, ScopeListing, Step,
    Target, Tick,
};
use crate::writer::Writer;

/// What is listed after a preliminary listing waits this long, so that the slow deletes are sent first.
pub const BEHIND_FIRST_DELETES: Duration = Duration::from_secs(2);

/// What a worker reports. Outcomes are in the order of their entries.
pub enum Reply {
    Applied { entries: Vec<EntryId>, outcomes: Vec<Outcome> },
    Polled { poll: Poll, outcomes: Vec<Outcome> },
    PolledEarly { entries: Vec<EntryId>, outcomes: Vec<Outcome> },
    TagsRead { entries: Vec<EntryId>, tags: Result<HashMap<Id, Tags>, Problem> },
    Listed(ScopeListing),
    ListingCompleted(ScopeListing),
    ListingPrepared,
    LivenessChecked { cluster: InfraId, liveness: Liveness },
}

/// The work in the background for one cluster. Each job gives one reply. Dropping this ends them all.
pub struct Workers {
    lister: Arc<Lister>,
    writer: Writer,
    target: Arc<Target>,
    jobs: JoinSet<Reply>,
    /// The other clusters whose liveness has been asked for.
    asked_about: BTreeSet<InfraId>,
}

impl Workers {
    pub fn new(lister: Arc<Lister>, writer: Writer, target: Arc<Target>) -> Workers {
        Workers { lister, writer, target, jobs: JoinSet::new(), asked_about: BTreeSet::new() }
    }

    /// Every run begins with this listing, which may take long enough for deletes to start meanwhile.
    pub fn list_global_scope(&mut self, since: Tick, pause: Duration) {
        let lister = self.lister.clone();
        self.jobs.spawn(async move {
            sleep(pause).await;
            Reply::Listed(lister.list(Scope::Identity, since).await)
        });
    }

    /// Waits for that listing. It may be called once, and only before a run has begun.
    pub async fn global_listing(&mut self) -> ScopeListing {
        match self.next_reply().await {
            Some(Reply::Listed(listing)) => listing,
            _ => unreachable!("the global listing is the only job"),
        }
    }

    pub(super) fn tick(&self) -> Tick {
        self.lister.tick()
    }

    pub(super) fn are_idle(&self) -> bool {
        self.jobs.is_empty()
    }

    /// `None` at once if there is no job.
    pub(super) async fn next_reply(&mut self) -> Option<Reply> {
        Some(self.jobs.join_next().await?.expect("no worker panics"))
    }

    /// Carries out steps that share a call: all of one phase and kind.
    pub(super) fn apply(&mut self, entries: Vec<EntryId>, steps: &[&Step]) {
        let batch = Batch::new(steps.iter().map(|step| step.resource.clone()).collect()).expect("no call is empty");
        let operations = self.operations_of(steps[0]);
        let to_tag: Vec<_> = steps.iter().flat_map(|step| step.tag_first.iter().cloned()).collect();
        let purposes: Vec<_> = steps.iter().map(|step| Purpose::Step(step.reason.clone())).collect();
        let our_tag = self.target.identity.sufficient_tag().map(|Tag { key, value }| Operation::Tag { key, value });
        let writer = self.writer.clone();
        self.jobs.spawn(async move {
            if let Some(our_tag) = our_tag {
                // The tag only helps a later run, should this one be killed. So a refusal to write it holds nothing up.
                join_all(to_tag.iter().map(|one| writer.apply_to(&our_tag, one, Purpose::KeepEvidence))).await;
            }
            Reply::Applied { entries, outcomes: apply_in_turn(&writer, &operations, &batch, &purposes).await }
        });
    }

    pub(super) fn note_gone(&self, resource: &Resource, reason: &Reason) {
        self.writer.note_gone(resource, &Purpose::Step(reason.clone()));
    }

    pub(super) fn poll(&mut self, poll: Poll, batch: Batch) {
        let lister = self.lister.clone();
        self.jobs.spawn(async move { Reply::Polled { poll, outcomes: lister.poll(batch).await } });
    }

    /// Asks after resources whose turn has not come, since they may be gone by the time that it does.
    pub(super) fn poll_early(&mut self, entries: Vec<EntryId>, batch: Batch) {
        let lister = self.lister.clone();
        self.jobs.spawn(async move { Reply::PolledEarly { entries, outcomes: lister.poll(batch).await } });
    }

    pub(super) fn read_tags(&mut self, entries: Vec<EntryId>, batch: Batch) {
        let provider = self.lister.provider.clone();
        self.jobs.spawn(async move { Reply::TagsRead { entries, tags: provider.current_tags(&batch).await } });
    }

    pub(super) fn list(&mut self, Request { scope, since }: Request, domains: Vec<String>) {
        let (lister, target) = (self.lister.clone(), self.target.clone());
        self.jobs.spawn(async move {
            Reply::Listed(
                list_for_cluster(&lister, scope, since, &target.identity, &domains, UnknownDomain::Skip).await,
            )
        });
    }

    pub(super) fn complete_listing(&mut self, preliminary: ScopeListing) {
        let lister = self.lister.clone();
        self.jobs.spawn(async move {
            sleep(BEHIND_FIRST_DELETES).await;
            Reply::ListingCompleted(lister.complete(preliminary).await)
        });
    }

    pub(super) fn note_machines_ended(&self, region: &Region) {
        self.lister.note_machines_ended(region);
    }

    pub(super) fn prepare_listing(&mut self, region: Region) {
        let lister = self.lister.clone();
        self.jobs.spawn(async move {
            lister.prepare_listing(&region).await;
            Reply::ListingPrepared
        });
    }

    /// Does nothing for a cluster that has been asked about before.
    pub(super) fn check_liveness(&mut self, cluster: InfraId, conflicts: Vec<Conflict>, listings: &Listings) {
        if self.asked_about.insert(cluster.clone()) {
            let (lister, listings) = (self.lister.clone(), listings.clone());
            self.jobs.spawn(async move {
                let liveness = guards::liveness(&lister, &listings, &cluster, &conflicts).await;
                Reply::LivenessChecked { cluster, liveness }
            });
        }
    }

    fn operations_of(&self, step: &Step) -> Vec<Operation> {
        let conventions = self.target.conventions();
        match step.phase {
            Phase::Remove => vec![Operation::Delete { lift_protection: self.target.protection == Protection::Lift }],
            Phase::Empty => vec![Operation::Empty],
            Phase::Separate => vec![Operation::Separate],
            Phase::TagKeep => {
                let (key, value) = (conventions.own_key(OwnTag::Keep), conventions.write_time(Timestamp::now()));
                vec![Operation::Tag { key, value }]
            }
            Phase::Untag => {
                step.untag.iter().cloned().map(|Tag { key, value }| Operation::Untag { key, value }).collect()
            }
        }
    }
}

/// Stops at the first operation that is not done for all, and returns the outcomes of the last one that was sent.
async fn apply_in_turn(writer: &Writer, operations: &[Operation], batch: &Batch, purposes: &[Purpose]) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for operation in operations {
        outcomes = writer.apply(operation, batch, purposes).await;
        if outcomes.iter().any(|outcome| *outcome != Outcome::Done) {
            break;
        }
    }
    outcomes
}
