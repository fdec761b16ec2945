//! The result of a destroy as plain data, which is also its JSON, and the ways to show it.

mod assemble;
pub mod graph;
pub mod html;
pub mod text;

use std::sync::Arc;

use serde::Serialize;
use tagsweep_api::Id;

pub use assemble::of_destroy;

use crate::failure::Exit;
use crate::ownership::Verdict;
use crate::words::is_unsafe_for_terminal;

/// Of every JSON document that the program writes. Fields may be added without raising it.
pub const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Planned,
    Destroyed,
    NothingFound,
    /// All that was found is meant to stay.
    NothingToDelete,
    Incomplete,
    Interrupted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Delete,
    /// The cloud deletes it with its holder.
    Follow,
    /// Not the cluster's, but on its way out, and waited for.
    Wait,
    Untag,
    Keep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Planned,
    Done,
    Kept,
    /// Its delete was sent, and not seen to end.
    Going,
    Left,
}

#[derive(Clone, Debug, Serialize)]
pub struct Item {
    pub id: Id,
    pub kind: &'static str,
    pub name: String,
    #[serde(skip)]
    pub label: String,
    pub region: Option<Arc<str>>,
    pub data: bool,
    pub verdict: Verdict,
    pub reason: String,
    pub action: Action,
    pub status: Status,
    pub after: Vec<Id>,
    /// An index into the report's blockers.
    pub blocker: Option<usize>,
    /// Seconds since the run began.
    pub started: Option<f64>,
    pub ended: Option<f64>,
    pub critical: bool,
    /// What a bucket that is left has lost.
    pub emptied: Option<Emptied>,
}

/// How far the emptying of a bucket came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Emptied {
    Partly,
    Fully,
}

impl Item {
    pub fn is_deletion(&self) -> bool {
        matches!(self.action, Action::Delete | Action::Follow)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Blocker {
    pub id: Option<Id>,
    pub kind: Option<&'static str>,
    pub name: Option<String>,
    /// The kind and the label.
    #[serde(skip)]
    pub subject: Option<String>,
    pub cause: &'static str,
    pub message: String,
    pub remedy: String,
}

impl Blocker {
    pub fn sentence(&self) -> String {
        self.subject.as_ref().map_or(self.message.clone(), |subject| format!("{subject}: {}", self.message))
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Cluster {
    pub infra_id: Option<String>,
    pub name: Option<String>,
    pub domains: Vec<String>,
    pub identifier: Vec<crate::identity::TagMap>,
    #[serde(skip)]
    pub label: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Endpoint {
    pub name: String,
    pub url: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub version: u32,
    pub outcome: Outcome,
    pub dry_run: bool,
    pub account: String,
    pub regions: Vec<Arc<str>>,
    pub cluster: Cluster,
    pub endpoints: Vec<Endpoint>,
    pub seconds: f64,
    pub resources: Vec<Item>,
    pub blockers: Vec<Blocker>,
    pub warnings: Vec<String>,
}

impl Report {
    pub fn exit(&self) -> Exit {
        match self.outcome {
            Outcome::Incomplete => Exit::Incomplete,
            Outcome::Interrupted => Exit::Interrupted,
            _ => Exit::Done,
        }
    }

    pub fn deletions(&self, status: Status) -> impl Iterator<Item = &Item> {
        self.resources.iter().filter(move |item| item.is_deletion() && item.status == status)
    }

    /// Its warnings, and what is kept in the same form, for a result that does not show this report in full.
    pub fn leftover_warnings(&self) -> Vec<String> {
        let kept = self.resources.iter().filter(|item| item.status == Status::Kept);
        let kept = kept.map(|item| format!("{} {} stays: {}", item.kind, item.label, item.reason));
        kept.chain(self.warnings.iter().cloned()).collect()
    }

    pub fn leftovers(&self) -> impl Iterator<Item = &Item> {
        self.resources
            .iter()
            .filter(|item| matches!(item.status, Status::Left | Status::Going) && item.action != Action::Wait)
    }
}

pub fn json(document: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(document).expect("every key is a string");
    // JSON may well go to a terminal. Serde has escaped the ASCII controls; the others stand only in strings.
    let mut escaped = String::with_capacity(text.len() + 1);
    for c in text.chars() {
        if !c.is_ascii() && is_unsafe_for_terminal(c) || c == '\u{7f}' {
            c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| escaped += &format!("\\u{unit:04x}"));
        } else {
            escaped.push(c);
        }
    }
    escaped + "\n"
}

#[cfg(test)]
mod tests {
    #[test]
    fn json_holds_nothing_that_could_act_on_a_terminal() {
        let name = "é\u{9b}2J\u{202e}\u{7f}\u{e0041}\n";
        let text = super::json(&[name]);
        assert_eq!(text, "[\n  \"é\\u009b2J\\u202e\\u007f\\udb40\\udc41\\n\"\n]\n");
        assert_eq!(serde_json::from_str::<[String; 1]>(&text).unwrap(), [name]);
    }
}
