//! Reads a run's final state into a report.

use std::collections::{HashMap, HashSet};

use tagsweep_api::{Class, Id, Relation};
use tokio::time::Instant;

use super::{Action, Blocker, Cluster, Emptied, Item, Outcome, Report, Status, VERSION};
use crate::execute::{self, Board, Ending, Entry, Situation, Stop};
use crate::gaps::{self, Weight};
use crate::ownership::{Command, Judged, Verdict, remarks};
use crate::plan::{self, Phase, Way};

pub fn of_destroy(account: &str, ending: Ending, mut warnings: Vec<String>, began: Instant, dry_run: bool) -> Report {
    let Ending { situation: Situation { target, world, judgement, board, .. }, stop, unconfirmed } = ending;
    let mut blockers = board.blockers.clone();
    let slight = world.unlisted().filter(|gap| gaps::weigh(*gap, &world, &target, &judgement) == Weight::Warning);
    // The reaper tells these once for the whole account.
    warnings.extend(gaps::warnings(slight.filter(|gap| target.command == Command::Destroy || gap.zone.is_some())));
    blockers.extend(unconfirmed);
    for entry in board.entries.iter().filter(|entry| entry.phase == Phase::Stamp) {
        if let execute::Status::Failed(problem) = &entry.status {
            warnings.push(format!(
                "{} is kept, but could not be tagged so, and a reaper may take it: {problem}",
                entry.resource
            ));
        }
    }
    warnings.extend(remarks(&world, &target, &judgement));

    let stalled = board.entries.iter().any(|entry| entry.status.is_open()) && !dry_run;
    let unfinished = (stalled || stop.is_some()).then(|| {
        if stop.is_some() || blockers.is_empty() {
            blockers.push(why_unfinished(stop.as_ref()));
        }
        blockers.len() - 1
    });
    let mut resources = Items::new(&board, &blockers, unfinished, began, dry_run).all();
    resources.extend(judgement.items.values().filter(|judged| is_kept(judged)).map(kept));
    note_lost_objects(&board, &mut resources, &mut warnings);
    resources.sort_by(|a, b| (a.kind, &a.name, &a.id).cmp(&(b.kind, &b.name, &b.id)));

    let outcome = match () {
        () if stop == Some(Stop::Interrupted) => Outcome::Interrupted,
        () if !blockers.is_empty() && dry_run => Outcome::Planned,
        () if !blockers.is_empty() => Outcome::Incomplete,
        () if resources.is_empty() => Outcome::NothingFound,
        () if resources.iter().all(|item| item.action == Action::Keep) => Outcome::NothingToDelete,
        () if dry_run => Outcome::Planned,
        () => Outcome::Destroyed,
    };
    let identity = &target.identity;
    let cluster = Cluster {
        infra_id: identity.infra_id().map(str::to_owned),
        name: target.name.clone(),
        domains: judgement.domains.into_iter().collect(),
        identifier: identity.maps().to_vec(),
        label: target.label(),
    };
    Report {
        version: VERSION,
        outcome,
        dry_run,
        account: account.to_owned(),
        regions: target.regions.clone(),
        cluster,
        endpoints: Vec::new(),
        seconds: seconds(began, Instant::now()),
        resources,
        blockers: blockers.into_iter().map(|blocker| describe(blocker, target.command)).collect(),
        warnings,
    }
}

fn seconds(began: Instant, at: Instant) -> f64 {
    (at - began).as_millis() as f64 / 1000.0
}

fn why_unfinished(stop: Option<&Stop>) -> plan::Blocker {
    let (cause, message, remedy) = match stop {
        Some(Stop::Fatal(problem)) => return plan::Blocker::of(None, problem),
        Some(Stop::Interrupted) => ("interrupted", "the run was interrupted", "Run this command again to finish."),
        Some(Stop::Deadline) => {
            ("timeout", "the time ran out", "Run this command again, with a longer --timeout if need be.")
        }
        None => (
            "error",
            "these resources wait for each other",
            "Delete one of them yourself, then run this command again.",
        ),
    };
    plan::Blocker::new(None, cause, message.into(), remedy.into())
}

/// A bucket that is left may have lost its objects all the same.
fn note_lost_objects(board: &Board, items: &mut [Item], warnings: &mut Vec<String>) {
    for entry in board.entries.iter().filter(|entry| entry.phase == Phase::Empty && entry.started.is_some()) {
        let is_left = |item: &&mut Item| item.id == entry.resource.id && item.status != Status::Done;
        let Some(bucket) = items.iter_mut().find(is_left) else { continue };
        let (emptied, loss) = match entry.status {
            execute::Status::Done => (Emptied::Fully, "has been emptied: its objects are gone"),
            _ => (Emptied::Partly, "was being emptied: some of its objects may be gone"),
        };
        bucket.emptied = Some(emptied);
        warnings.push(format!("{} is left, but {loss}", entry.resource));
    }
}

fn describe(blocker: plan::Blocker, command: Command) -> Blocker {
    let plan::Blocker { resource, cause, message, remedy, flag_advice } = blocker;
    let remedy = match flag_advice.filter(|_| command == Command::Destroy) {
        Some(advice) => format!("{remedy} {advice}"),
        None => remedy,
    };
    let resource = resource.as_deref();
    Blocker {
        id: resource.map(|resource| resource.id.clone()),
        kind: resource.map(|resource| resource.kind.name),
        name: resource.map(|resource| resource.name.clone()),
        subject: resource.map(ToString::to_string),
        cause,
        message,
        remedy,
    }
}

fn is_kept(judged: &Judged) -> bool {
    judged.verdict == Verdict::Spared || (judged.verdict == Verdict::Shared && judged.untag.is_empty())
}

fn kept(judged: &Judged) -> Item {
    item(&judged.resource, judged.verdict, &judged.reason, Action::Keep, Status::Kept)
}

fn item(resource: &tagsweep_api::Resource, verdict: Verdict, reason: &str, action: Action, status: Status) -> Item {
    Item {
        id: resource.id.clone(),
        kind: resource.kind.name,
        name: resource.name.clone(),
        label: resource.label(),
        region: resource.region.clone(),
        data: resource.class == Class::Data,
        verdict,
        reason: reason.to_owned(),
        action,
        status,
        after: Vec::new(),
        blocker: None,
        started: None,
        ended: None,
        critical: false,
        emptied: None,
    }
}

struct Items<'a> {
    board: &'a Board,
    blocker_of: HashMap<&'a Id, usize>,
    unfinished: Option<usize>,
    critical: HashSet<usize>,
    began: Instant,
    dry_run: bool,
}

impl<'a> Items<'a> {
    fn new(
        board: &'a Board,
        blockers: &'a [plan::Blocker],
        unfinished: Option<usize>,
        began: Instant,
        dry_run: bool,
    ) -> Self {
        let blocker_of = blockers.iter().enumerate().filter_map(|(at, blocker)| Some((blocker.id()?, at))).collect();
        // The critical path leads back from the last delete to end, through whatever each last waited for.
        let deletes = (0..board.entries.len()).filter(|&at| board.entries[at].phase == Phase::Remove);
        let mut at = deletes.filter_map(|at| Some((board.entries[at].ended?.1, at))).max().map(|(_, at)| at);
        let mut critical = HashSet::new();
        while let Some(entry) = at.filter(|entry| critical.insert(*entry)) {
            at = board.entries[entry].released_by;
        }
        Items { board, blocker_of, unfinished, critical, began, dry_run }
    }

    fn all(&self) -> Vec<Item> {
        let emptied = self.board.entries.iter().filter(|entry| entry.phase == Phase::Empty);
        let emptied: HashMap<_, _> = emptied.filter_map(|entry| Some((&entry.resource.id, entry.started?))).collect();
        let items = self.board.entries.iter().enumerate().filter_map(|(at, entry)| {
            let started = emptied.get(&entry.resource.id).copied().or(entry.started);
            Some(Item {
                started: started.map(|at| seconds(self.began, at)),
                critical: self.critical.contains(&at),
                ..self.one(entry)?
            })
        });
        items.collect()
    }

    fn one(&self, entry: &Entry) -> Option<Item> {
        use execute::Status::{Done, Failed, Held, Pending, Running, Unplanned};
        let action = match (entry.phase, entry.way) {
            (Phase::Untag, _) => Action::Untag,
            (Phase::Remove, _) if !entry.verdict.is_doomed() => Action::Wait,
            (Phase::Remove, Way::Call) => Action::Delete,
            (Phase::Remove, _) => Action::Follow,
            _ => return None,
        };
        let (status, blocker) = match &entry.status {
            Unplanned => return None,
            // A rule that stays is no resource in its own right.
            Held(_) if entry.resource.linked(Relation::Inside).next().is_some() && !entry.resource.kind.taggable => {
                return None;
            }
            Done => (Status::Done, None),
            Held(blocker) => (Status::Left, Some(*blocker)),
            Failed(_) => (Status::Left, self.blocker_of.get(&entry.resource.id).copied()),
            _ if self.dry_run => (Status::Planned, None),
            Running | Pending => (Status::Going, self.unfinished),
            _ => (Status::Left, self.unfinished),
        };
        let mut after = entry.after.clone();
        after.sort();
        after.dedup();
        let ended = entry.ended.filter(|_| status == Status::Done).map(|(at, _)| seconds(self.began, at));
        Some(Item { after, blocker, ended, ..item(&entry.resource, entry.verdict, &entry.reason, action, status) })
    }
}
