//! Reads a run's final state into its result.

use std::collections::{HashMap, HashSet};

use tagsweep_api::{Class, Id, Relation, State};
use tokio::time::Instant;

use crate::execute::{ClusterState, Ending, Entry, Status, StepTable};
use crate::gaps::{self, Severity};
use crate::model::{
    Action, Blocker, BlockerCause, BlockerId, Command, Condition, Decision, DestroyResult, Emptied, EntryId,
    FailedListing, IdVec, Item, ItemStatus, Method, Mode, Outcome, Overview, Phase, Reason, Standing, Stop, Verdict,
    Warning,
};
use crate::ownership::look_alikes;

/// `warnings` are those of the guards, and `began` is when the first listing did.
pub fn of(account: &str, mode: Mode, ending: Ending, mut warnings: Vec<Warning>, began: Instant) -> DestroyResult {
    let Ending { state, stop, unconfirmed } = ending;
    warnings.extend(listing_warnings(&state));
    if stop.is_some() && state.listings.are_partial() {
        warnings.push(Warning::StoppedWhileListing);
    }
    warnings.extend(unwritten_keep_tags(&state.table));
    warnings.extend(look_alikes::at_the_end(&state.listings, &state.target, &state.ownership));
    look_alikes::name_each_once(&mut warnings, &state.ownership);

    let mut blockers = state.table.blockers().clone();
    for failure in &unconfirmed {
        blockers.push(Blocker::not_listed(failure));
    }
    let has_open_steps = mode == Mode::Delete && state.table.entries().iter().any(|entry| entry.status.is_open());
    let why_unfinished = match &stop {
        Some(stop) => Some(blockers.push(Blocker::general(BlockerCause::Stopped(stop.clone())))),
        None if has_open_steps => {
            Some(blockers.ids().last().unwrap_or_else(|| blockers.push(Blocker::general(BlockerCause::Cycle))))
        }
        None => None,
    };

    let mut items = Items::new(&state.table, &blockers, why_unfinished, began, mode).all();
    items.extend(state.ownership.decisions.values().filter_map(kept_item));
    restore_flag_reasons(&state.table, &mut items, &mut blockers);
    warnings.extend(mark_lost_contents(&state.table, &mut items));
    items.sort_by(|a, b| sort_key(a).cmp(&sort_key(b)));

    DestroyResult {
        account: account.to_owned(),
        mode,
        outcome: outcome(mode, stop.as_ref(), &blockers, &items),
        overview: overview(&state).filter(|_| mode == Mode::DryRun),
        domains: state.ownership.domains.into_iter().collect(),
        target: state.target,
        took: began.elapsed(),
        items,
        blockers,
        warnings,
    }
}

fn sort_key(item: &Item) -> (&str, &str, &str) {
    (item.resource.kind.name, &item.resource.name, &item.resource.id)
}

fn outcome(mode: Mode, stop: Option<&Stop>, blockers: &[Blocker], items: &[Item]) -> Outcome {
    let is_blocked = !blockers.is_empty();
    match mode {
        _ if stop == Some(&Stop::Interrupted) => Outcome::Interrupted,
        Mode::DryRun if is_blocked => Outcome::Planned,
        Mode::Delete if is_blocked => Outcome::Incomplete,
        _ if items.is_empty() => Outcome::NothingFound,
        _ if items.iter().all(|item| item.action == Action::Keep) => Outcome::NothingToDelete,
        Mode::DryRun => Outcome::Planned,
        Mode::Delete => Outcome::Destroyed,
    }
}

/// The age is that of the oldest machine or, with none, of the oldest resource of any kind.
fn overview(state: &ClusterState) -> Option<Overview> {
    let decisions = &state.ownership.decisions;
    let own = decisions.values().filter(|decision| decision.verdict.is_the_clusters());
    let own: Vec<_> = own.map(|decision| &decision.resource).collect();
    let machines: Vec<_> = own.iter().copied().filter(|resource| resource.class == Class::Machine).collect();
    let dated = if machines.is_empty() { &own } else { &machines };
    (!decisions.is_empty()).then(|| Overview {
        condition: Condition::of(&state.target.identity, own.iter().copied()),
        machines: machines.len(),
        stopped: machines.iter().filter(|machine| machine.state == State::Stopped).count(),
        created: dated.iter().filter_map(|resource| resource.created).min(),
    })
}

fn listing_warnings(state: &ClusterState) -> Vec<Warning> {
    let ClusterState { listings, target, ownership, .. } = state;
    let is_a_warning = |failure: &&FailedListing| {
        // The reaper tells the others once for the whole account.
        let is_about_this_cluster = target.command == Command::Destroy || failure.zone.is_some();
        is_about_this_cluster && gaps::severity(failure, listings, target, ownership) == Severity::Warning
    };
    gaps::warnings(listings.failures().filter(is_a_warning))
}

fn unwritten_keep_tags(table: &StepTable) -> impl Iterator<Item = Warning> {
    table.entries().iter().filter_map(|entry| match (entry.phase, &entry.status) {
        (Phase::TagKeep, Status::Failed(failure)) => {
            Some(Warning::KeepTagNotWritten(entry.resource.clone(), failure.clone()))
        }
        _ => None,
    })
}

/// What is left may have been emptied all the same.
fn mark_lost_contents(table: &StepTable, items: &mut [Item]) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for entry in table.entries().iter().filter(|entry| entry.phase == Phase::Empty && entry.history.started.is_some()) {
        let is_left = |item: &&mut Item| item.resource.id == entry.resource.id && item.status != ItemStatus::Done;
        let Some(item) = items.iter_mut().find(is_left) else { continue };
        let emptied = if entry.status == Status::Done { Emptied::Fully } else { Emptied::Partly };
        item.emptied = Some(emptied);
        warnings.push(Warning::ContentsLost(entry.resource.clone(), emptied));
    }
    warnings
}

/// What this run has given the keep tag is still kept because of the flag, whatever a later listing shows.
fn restore_flag_reasons(table: &StepTable, items: &mut [Item], blockers: &mut IdVec<BlockerId, Blocker>) {
    let tagged = table.entries().iter().filter(|entry| entry.phase == Phase::TagKeep);
    let flags: HashMap<_, _> = tagged.map(|entry| (&entry.resource.id, &entry.reason)).collect();
    for item in items.iter_mut().filter(|item| item.reason == Reason::KeepTag) {
        if let Some(&flag) = flags.get(&item.resource.id) {
            item.reason = flag.clone();
        }
    }
    for blocker in blockers.iter_mut() {
        let Some(&flag) = blocker.id().and_then(|id| flags.get(id)) else { continue };
        if let BlockerCause::KeptMachine(reason) | BlockerCause::Uses { standing: Standing::Kept(reason), .. } =
            &mut blocker.cause
        {
            *reason = flag.clone();
        }
    }
}

fn kept_item(decision: &Decision) -> Option<Item> {
    let is_kept =
        decision.verdict == Verdict::Spared || (decision.verdict == Verdict::Shared && decision.untag.is_empty());
    is_kept.then(|| Item {
        resource: decision.resource.clone(),
        verdict: decision.verdict,
        reason: decision.reason.clone(),
        action: Action::Keep,
        status: ItemStatus::Kept,
        after: Vec::new(),
        blocker: None,
        started: None,
        ended: None,
        is_critical: false,
        emptied: None,
    })
}

/// Makes an item of each entry that deletes, waits or untags.
struct Items<'a> {
    table: &'a StepTable,
    mode: Mode,
    began: Instant,
    /// By resource, the blocker that it is itself.
    blocker_of: HashMap<&'a Id, BlockerId>,
    /// The blocker of the steps that are still open.
    why_unfinished: Option<BlockerId>,
    critical_path: HashSet<EntryId>,
    /// By resource, when its emptying began, which counts as the start of its delete.
    emptying_began: HashMap<&'a Id, Instant>,
}

impl<'a> Items<'a> {
    fn new(
        table: &'a StepTable,
        blockers: &'a IdVec<BlockerId, Blocker>,
        why_unfinished: Option<BlockerId>,
        began: Instant,
        mode: Mode,
    ) -> Items<'a> {
        let emptyings = table.entries().iter().filter(|entry| entry.phase == Phase::Empty);
        Items {
            table,
            mode,
            began,
            blocker_of: blockers.with_ids().filter_map(|(id, blocker)| Some((blocker.id()?, id))).collect(),
            why_unfinished,
            critical_path: critical_path(table),
            emptying_began: emptyings.filter_map(|entry| Some((&entry.resource.id, entry.history.started?))).collect(),
        }
    }

    fn all(&self) -> Vec<Item> {
        self.table.entries().with_ids().filter_map(|(id, entry)| self.item(id, entry)).collect()
    }

    fn item(&self, id: EntryId, entry: &Entry) -> Option<Item> {
        let (action, status) = (action_of(entry)?, self.status_of(entry)?);
        let blocker = match (&entry.status, status) {
            (Status::Blocked(blocker), _) => Some(*blocker),
            (Status::Failed(_), _) => self.blocker_of.get(&entry.resource.id).copied(),
            (_, ItemStatus::Left | ItemStatus::Going) => self.why_unfinished,
            _ => None,
        };
        let mut after = entry.after.clone();
        after.sort();
        after.dedup();
        let started = self.emptying_began.get(&entry.resource.id).copied().or(entry.history.started);
        let ended = entry.history.ended.filter(|_| status == ItemStatus::Done);
        Some(Item {
            resource: entry.resource.clone(),
            verdict: entry.verdict,
            reason: entry.reason.clone(),
            action,
            status,
            after,
            blocker,
            started: started.map(|started| started - self.began),
            ended: ended.map(|ended| ended.at - self.began),
            is_critical: self.critical_path.contains(&id),
            emptied: None,
        })
    }

    fn status_of(&self, entry: &Entry) -> Option<ItemStatus> {
        // Such as a firewall rule: one that stays is no resource in its own right.
        let is_written_in_another =
            entry.resource.linked(Relation::Inside).next().is_some() && !entry.resource.kind.taggable;
        match entry.status {
            Status::Unplanned => None,
            Status::Blocked(_) if is_written_in_another => None,
            Status::Done => Some(ItemStatus::Done),
            Status::Blocked(_) | Status::Failed(_) => Some(ItemStatus::Left),
            _ if self.mode == Mode::DryRun => Some(ItemStatus::Planned),
            Status::Running | Status::Pending => Some(ItemStatus::Going),
            Status::Waiting | Status::BackingOff => Some(ItemStatus::Left),
        }
    }
}

fn action_of(entry: &Entry) -> Option<Action> {
    match entry.phase {
        Phase::Untag => Some(Action::Untag),
        Phase::Remove if !entry.verdict.deletes() => Some(Action::Wait),
        Phase::Remove if entry.method == Method::Call => Some(Action::Delete),
        Phase::Remove => Some(Action::Follow),
        Phase::TagKeep | Phase::Separate | Phase::Empty => None,
    }
}

/// It leads back from the last delete to end, through whatever each last waited for.
fn critical_path(table: &StepTable) -> HashSet<EntryId> {
    let deletes = table.entries().with_ids().filter(|(_, entry)| entry.phase == Phase::Remove);
    let ends = deletes.filter_map(|(id, entry)| Some((entry.history.ended?.tick, id)));
    let mut next = ends.max().map(|(_, id)| id);
    let mut path = HashSet::new();
    while let Some(entry) = next.filter(|entry| path.insert(*entry)) {
        next = table[entry].history.released_by;
    }
    path
}
