//! The audit trail: a line of JSON before each change to the cloud, and one after it. `docs/json.md` has the fields.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, OnceLock};

use jiff::Timestamp;
use serde::Serialize;
use tagsweep_api::conventions::Tag;
use tagsweep_api::{Cause, Operation, Outcome, Problem};

use super::json;
use super::wording::Words;
use crate::failure::Result;
use crate::files;
use crate::model::{Audit, Change, JSON_VERSION, Moment};

/// A file that is only ever added to. It has no buffer, so a run that is killed loses no line.
pub struct AuditFile {
    name: String,
    command: &'static str,
    file: Mutex<File>,
    failure: OnceLock<Problem>,
}

/// One line of the file.
#[derive(Serialize)]
struct Line<'a> {
    version: u32,
    time: Timestamp,
    command: &'static str,
    caller: Option<&'a str>,
    account: &'a str,
    cluster: String,
    action: &'static str,
    status: &'static str,
    kind: &'static str,
    id: &'a str,
    name: &'a str,
    region: Option<&'a str>,
    tag: Option<String>,
    reason: String,
    error: Option<&'a str>,
}

impl AuditFile {
    pub fn open(path: &Path, command: &'static str) -> Result<AuditFile> {
        let file = Mutex::new(files::open_to_append(path)?);
        Ok(AuditFile { name: path.display().to_string(), command, file, failure: OnceLock::new() })
    }

    /// Why a line could not be written, if one could not.
    pub fn failure(&self) -> Option<&Problem> {
        self.failure.get()
    }
}

impl Audit for AuditFile {
    fn record(&self, change: &Change<'_>, moment: Moment<'_>) -> std::result::Result<(), Problem> {
        let line = json::line(&Line::of(self.command, change, moment));
        let mut file = self.file.lock().expect("no holder panics");
        if self.failure().is_none()
            && let Err(error) = file.write_all(line.as_bytes())
        {
            let message = format!("the audit trail {} cannot be written: {}", self.name, error.kind());
            let remedy = "Make room for it or name another file, then run this command again.";
            self.failure.get_or_init(|| Problem::new(Cause::Other, message).with_remedy(remedy));
        }
        self.failure().cloned().map_or(Ok(()), Err)
    }
}

impl<'a> Line<'a> {
    fn of(command: &'static str, change: &Change<'a>, moment: Moment<'a>) -> Line<'a> {
        let (resource, words) = (change.resource, Words::new(change.cluster.conventions));
        let (action, tag) = match change.operation {
            Operation::Delete { lift_protection: false } => ("delete", None),
            Operation::Delete { lift_protection: true } => ("delete-despite-protection", None),
            Operation::Empty => ("empty", None),
            Operation::Separate => ("separate", None),
            Operation::Tag { key, value } => ("tag", Some(Tag::new(key, value))),
            Operation::Untag { key, value } => ("untag", Some(Tag::new(key, value))),
        };
        let (status, problem) = match moment {
            Moment::Sending => ("sending", None),
            Moment::Gone | Moment::Answered(Outcome::Done) => ("done", None),
            Moment::Answered(
                Outcome::InUse(problem) | Outcome::Again(problem) | Outcome::Final(problem) | Outcome::Fatal(problem),
            ) => ("failed", Some(problem)),
            Moment::Answered(_) => ("accepted", None),
        };
        Line {
            version: JSON_VERSION,
            time: Timestamp::now(),
            command,
            caller: change.caller,
            account: change.account,
            cluster: words.cluster(change.cluster),
            action,
            status,
            kind: resource.kind.name,
            id: &resource.id,
            name: &resource.name,
            region: resource.region.as_deref(),
            tag: tag.map(|tag| tag.to_string()),
            reason: words.purpose(change.purpose),
            error: problem.map(|problem| problem.message.as_str()),
        }
    }
}
