//! The result of `doctor`.

use std::cmp::Reverse;

use serde::Serialize;
use tagsweep_api::{Lack, Rights};

use super::page::{Page, Tone};
use super::wording::Words;
use crate::failure::{Exit, Failure};
use crate::model::{Diagnosis, FailedRead, Impact, JSON_VERSION};
use crate::words::count;

/// What the credentials can do. This is the JSON, less the fields that serde skips.
#[derive(Serialize)]
pub struct DoctorReport {
    version: u32,
    outcome: Outcome,
    platform: &'static str,
    account: String,
    caller: Option<String>,
    region: Option<String>,
    read_only: bool,
    endpoints: Vec<Endpoint>,
    failed_reads: Vec<Read>,
    permissions_checked: usize,
    /// Why the platform could not be asked about the permissions.
    permissions_error: Option<Failure>,
    permissions: Vec<Permission>,
    not_checked: Vec<String>,
    #[serde(skip)]
    words: Words,
}

/// What it all comes to.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Outcome {
    Ready,
    /// Nothing that is needed is known to be missing, but not all could be checked.
    Unconfirmed,
    Incomplete,
    Stops,
}

/// One endpoint that was tried.
#[derive(Serialize)]
struct Endpoint {
    name: String,
    answers: bool,
    problem: Option<String>,
}

/// One read that failed.
#[derive(Serialize)]
struct Read {
    what: String,
    /// Its name for `--accept-gap`, if it is a listing.
    gap: Option<&'static str>,
    problem: Option<String>,
    remedy: Option<String>,
    impact: Impact,
    cost: String,
}

/// One permission that is missing or in doubt, for one of its uses.
#[derive(Serialize)]
struct Permission {
    name: String,
    /// Why it may be granted all the same.
    doubt: Option<String>,
    impact: Impact,
    cost: String,
}

impl DoctorReport {
    pub fn of(diagnosis: &Diagnosis, words: Words) -> DoctorReport {
        let checked = diagnosis.permissions.as_ref();
        let endpoints = diagnosis.endpoints.iter().map(|endpoint| Endpoint {
            name: endpoint.name.clone(),
            answers: endpoint.silence.is_none(),
            problem: endpoint.silence.as_ref().map(ToString::to_string),
        });
        let mut failed_reads: Vec<_> =
            diagnosis.failed_reads.iter().map(|(read, impact)| Read::of(read, *impact, words)).collect();
        failed_reads.sort_by_key(|read| (Reverse(read.impact), read.cost.clone()));
        let mut lacks: Vec<_> = diagnosis.lacks().collect();
        lacks.sort_by_key(|(lack, impact)| (lack.doubt.clone(), Reverse(*impact), lack.need));

        let other_regions = diagnosis.region.iter().map(|region| format!("No region but {region} was checked."));
        let limits = checked.into_iter().flat_map(|permissions| permissions.limits.clone());
        DoctorReport {
            version: JSON_VERSION,
            outcome: Outcome::of(diagnosis),
            platform: words.conventions.name(),
            account: diagnosis.account.clone(),
            caller: diagnosis.caller.clone(),
            region: diagnosis.region.clone(),
            read_only: diagnosis.rights == Rights::ReadOnly,
            endpoints: endpoints.collect(),
            failed_reads,
            permissions_checked: checked.map_or(0, |permissions| permissions.asked),
            permissions_error: checked.err().cloned().map(Failure::from),
            permissions: lacks.into_iter().map(|(lack, impact)| Permission::of(lack, *impact, words)).collect(),
            not_checked: other_regions.chain(limits).collect(),
            words,
        }
    }

    pub fn exit(&self) -> Exit {
        match self.outcome {
            Outcome::Ready | Outcome::Unconfirmed => Exit::Done,
            Outcome::Incomplete => Exit::Incomplete,
            Outcome::Stops => Exit::CouldNotLook,
        }
    }

    pub fn page(&self) -> Page {
        let mut page = Page::default();
        let caller = self.caller.as_deref().unwrap_or("not named by these credentials");
        let region = self.region.as_ref().map(|region| format!(", region {region}")).unwrap_or_default();
        page.spans([(Tone::Strong, "You    "), (Tone::Plain, caller)]);
        page.spans([(Tone::Strong, "Where  ".to_owned()), (Tone::Plain, self.words.account(&self.account) + &region)]);
        self.add_endpoints(&mut page);
        self.add_reads(&mut page);
        self.add_permissions(&mut page);
        if !self.not_checked.is_empty() {
            page.gap().line(Tone::Strong, "Not checked");
        }
        for limit in &self.not_checked {
            page.line(Tone::Plain, format!("  {limit}"));
        }
        let (tone, summary) = self.summary();
        page.gap().line(tone, format!("{summary} Nothing has been changed."));
        page
    }

    fn add_endpoints(&self, page: &mut Page) {
        page.gap().line(Tone::Strong, "Endpoints");
        if self.endpoints.is_empty() {
            page.line(Tone::Warn, "  Not checked.");
        }
        for Endpoint { name, problem, .. } in &self.endpoints {
            let (tone, state) = if problem.is_none() { (Tone::Good, "answers  ") } else { (Tone::Bad, "no answer") };
            page.spans([(tone, format!("  {state}  ")), (Tone::Plain, name.clone())]);
            if let Some(problem) = problem {
                page.line(Tone::Faint, format!("    {problem}"));
            }
        }
    }

    fn add_reads(&self, page: &mut Page) {
        page.gap().line(Tone::Strong, "Listings");
        if self.failed_reads.is_empty() {
            page.line(Tone::Good, "  Every listing worked.");
        }
        for same_cost in self.failed_reads.chunk_by(|a, b| a.cost == b.cost) {
            page.line(tone_of(same_cost[0].impact), format!("  {}", same_cost[0].cost));
            for Read { what, problem, .. } in same_cost {
                let why = problem.as_ref().map(|problem| format!(": {problem}")).unwrap_or_default();
                page.line(Tone::Plain, format!("    could not read {what}{why}"));
            }
        }
    }

    fn add_permissions(&self, page: &mut Page) {
        let purpose = if self.read_only { "looking" } else { "looking and deleting" };
        page.gap().line(Tone::Strong, format!("Permissions for {purpose}"));
        if let Some(failure) = &self.permissions_error {
            page.line(Tone::Warn, format!("  They could not be checked: {}", failure.message));
            if let Some(remedy) = &failure.remedy {
                page.line(Tone::Plain, format!("  {remedy}"));
            }
        } else if self.permissions.is_empty() {
            page.line(Tone::Good, format!("  Granted: all of {}.", count(self.permissions_checked, "permission")));
        }
        for same_cost in self.permissions.chunk_by(|a, b| a.cost == b.cost) {
            page.line(tone_of(same_cost[0].impact), format!("  {}", same_cost[0].cost));
            for Permission { name, doubt, .. } in same_cost {
                match doubt {
                    Some(why) => page.line(Tone::Plain, format!("    perhaps missing: {name} ({why})")),
                    None => page.line(Tone::Plain, format!("    missing: {name}")),
                };
            }
        }
    }

    fn summary(&self) -> (Tone, &'static str) {
        let has_lacks = !self.failed_reads.is_empty() || !self.permissions.is_empty();
        match (self.outcome, self.read_only) {
            (Outcome::Stops, _) => (Tone::Bad, "Not ready: something that tagsweep must list cannot be listed."),
            (Outcome::Incomplete, true) => (Tone::Bad, "Not ready: tagsweep cannot see everything."),
            (Outcome::Incomplete, false) => (Tone::Bad, "Not ready: a destroy would be incomplete."),
            (Outcome::Unconfirmed, true) => (Tone::Warn, "Not confirmed: some reads could not be checked."),
            (Outcome::Unconfirmed, false) if self.permissions_error.is_some() && has_lacks => {
                (Tone::Warn, "Not confirmed: some listings fail, and deleting could not be checked.")
            }
            (Outcome::Unconfirmed, false) if self.permissions_error.is_some() => {
                (Tone::Warn, "Not confirmed: looking works, but deleting could not be checked.")
            }
            (Outcome::Unconfirmed, false) => (Tone::Warn, "Not confirmed: some permissions could not be checked."),
            (Outcome::Ready, true) => (Tone::Good, "Ready to look. Deleting was not checked."),
            (Outcome::Ready, false) if has_lacks => (Tone::Warn, "Ready for a usual destroy, with the limits above."),
            (Outcome::Ready, false) => (Tone::Good, "Ready to destroy, as far as reads can tell."),
        }
    }
}

impl Outcome {
    fn of(diagnosis: &Diagnosis) -> Outcome {
        match diagnosis.worst() {
            Some(Impact::Stops) => Outcome::Stops,
            Some(Impact::Incomplete) => Outcome::Incomplete,
            _ if diagnosis.is_certain() => Outcome::Ready,
            _ => Outcome::Unconfirmed,
        }
    }
}

impl Read {
    fn of(read: &FailedRead, impact: Impact, words: Words) -> Read {
        let problem = words.why_unread(read);
        Read {
            what: words.unread(read),
            gap: if let FailedRead::Listing { failure, .. } = read { Some(failure.name()) } else { None },
            problem: problem.map(ToString::to_string),
            remedy: problem.and_then(|problem| problem.remedy.clone()),
            impact,
            cost: words.cost_of_read(read, impact),
        }
    }
}

impl Permission {
    fn of(lack: &Lack, impact: Impact, words: Words) -> Permission {
        let cost = words.cost_of_need(lack.need, impact);
        Permission { name: lack.permission.clone(), doubt: lack.doubt.clone(), impact, cost }
    }
}

fn tone_of(impact: Impact) -> Tone {
    if impact == Impact::Limited { Tone::Warn } else { Tone::Bad }
}
