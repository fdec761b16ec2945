//! Carries out a plan. One loop owns all state; workers make one call each and report back.

mod board;
mod looks;
mod outcomes;
mod polls;
mod replan;
mod start;
mod tag_checks;

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use tagsweep_api::{Id, Outcome, Problem, Resource, Tags};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;

pub use board::{Board, Entry, Status};
use looks::Looks;
use polls::Polls;

use crate::discover::{Look, Scout, Unlisted, World};
use crate::ownership::{Judgement, Memory, Target};
use crate::plan::{Blocker, Gate};

/// How long a stopping run waits for the answers to calls that it has already sent.
const GRACE: Duration = Duration::from_secs(2);

/// Where a resource stands, for a display of progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Unknown,
    Queued,
    Going,
    Gone,
    Stays,
}

pub trait Observer: Send + Sync {
    /// A resource that is to be deleted has moved on.
    fn moved(&self, resource: &Resource, from: Stage, to: Stage);
    /// Something will stay.
    fn note(&self, message: &str);
    /// One of many clusters has been begun or dealt with.
    fn milestone(&self, message: &str);
}

/// When a run must stop, finished or not.
#[derive(Clone)]
pub struct Limits {
    pub deadline: Instant,
    pub cancel: CancellationToken,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Interrupted,
    Deadline,
    Fatal(Problem),
}

impl Limits {
    pub async fn reached(&self) -> Stop {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Stop::Interrupted,
            () = sleep_until(self.deadline) => Stop::Deadline,
        }
    }
}

pub enum Reply {
    Applied(Vec<usize>, Vec<Outcome>),
    Polled(polls::Key, Vec<usize>, Vec<Outcome>),
    TagsRead(Vec<usize>, Result<HashMap<Id, Tags>, Problem>),
    Looked(Look),
    Vetted(String, bool),
}

/// What is known of a cluster. A dry run reports it as it is; a real one goes on from it.
pub struct Situation {
    pub target: Arc<Target>,
    pub world: World,
    pub memory: Memory,
    pub judgement: Judgement,
    pub board: Board,
    /// Work in the background. Until the world includes IAM, its scan is in here.
    pub jobs: JoinSet<Reply>,
}

pub struct Ending {
    pub situation: Situation,
    pub stop: Option<Stop>,
    /// The scopes that could not be looked at again.
    pub unconfirmed: Vec<Blocker>,
}

struct Run<'a> {
    now: Situation,
    scout: &'a Arc<Scout>,
    observer: &'a dyn Observer,
    lift_protection: bool,
    looks: Looks,
    polls: Polls,
    resting: BTreeSet<(Instant, usize)>,
    /// Entries that wait only for a gate, or for a free place among their kind's calls.
    parked: Vec<(Gate, Vec<usize>)>,
    queues: HashMap<&'static str, (usize, VecDeque<usize>)>,
    /// The kinds whose queues wait for a check of their tags.
    checking_tags: BTreeSet<&'static str>,
    vetting: BTreeSet<String>,
    last_progress: Instant,
    /// The entry that last ended, which is what a gate is taken to have waited for.
    last_ended: Option<usize>,
    /// How many entries the first plan had, and how often new things have turned up since its machines ended.
    first_entries: usize,
    generations: u32,
    stop: Option<Stop>,
}

pub async fn run(
    situation: Situation,
    scout: &Arc<Scout>,
    observer: &dyn Observer,
    lift_protection: bool,
    limits: &Limits,
) -> Ending {
    let mut run = Run {
        looks: Looks::new(&situation.world),
        first_entries: situation.board.entries.len(),
        now: situation,
        scout,
        observer,
        lift_protection,
        polls: Polls::default(),
        resting: BTreeSet::new(),
        parked: [Gate::Answered, Gate::Calm, Gate::End].map(|gate| (gate, Vec::new())).into(),
        queues: HashMap::new(),
        checking_tags: BTreeSet::new(),
        vetting: BTreeSet::new(),
        last_progress: Instant::now(),
        last_ended: None,
        generations: 0,
        stop: limits.cancel.is_cancelled().then_some(Stop::Interrupted),
    };
    while run.stop.is_none() && run.advance() {
        let timers = [run.polls.next(), run.looks.next(&run.now.board), run.resting.first().map(|(at, _)| *at)];
        let wake = timers.into_iter().flatten().min().unwrap_or(limits.deadline);
        tokio::select! {
            biased;
            stop = limits.reached() => run.stop = Some(stop),
            Some(reply) = run.now.jobs.join_next() => run.receive(reply.expect("no worker panics")),
            () = sleep_until(wake) => {}
        }
    }
    run.finish().await
}

impl Run<'_> {
    /// Starts whatever can start. Returns whether anything is still to be waited for.
    fn advance(&mut self) -> bool {
        self.start_steps(false);
        self.start_reads();
        let is_idle = |run: &Self| {
            run.now.jobs.is_empty()
                && run.polls.is_empty()
                && run.resting.is_empty()
                && !run.looks.is_looking(&run.now.board)
        };
        if is_idle(self) && self.looks.failures().next().is_none() {
            self.start_steps(true);
        }
        !is_idle(self)
    }

    fn receive(&mut self, reply: Reply) {
        match reply {
            Reply::Applied(entries, outcomes) => {
                self.queues.entry(self.now.board.entries[entries[0]].resource.kind.name).or_default().0 -= 1;
                entries.into_iter().zip(outcomes).for_each(|(entry, outcome)| self.applied(entry, outcome));
            }
            Reply::Polled(key, entries, outcomes) => {
                self.polls.answered(&key);
                entries.into_iter().zip(outcomes).for_each(|(entry, outcome)| self.polled(entry, outcome));
            }
            Reply::TagsRead(entries, tags) => self.tags_read(entries, tags),
            Reply::Looked(look) => self.looked(look),
            Reply::Vetted(cluster, living) => {
                self.now.memory.rivals.insert(cluster, living);
                self.replan();
            }
        }
    }

    async fn finish(mut self) -> Ending {
        let grace = Instant::now() + GRACE;
        while self.queues.values().any(|(in_flight, _)| *in_flight > 0) {
            match timeout_at(grace, self.now.jobs.join_next()).await {
                Ok(Some(Ok(reply @ Reply::Applied(..)))) => self.receive(reply),
                Ok(Some(_)) => {}
                _ => break,
            }
        }
        self.now.jobs.abort_all();
        self.publish();
        let unconfirmed =
            self.looks.failures().map(|(scope, gap)| Blocker::unlisted(Unlisted { scope, gap, zone: None })).collect();
        Ending { situation: self.now, stop: self.stop, unconfirmed }
    }
}
