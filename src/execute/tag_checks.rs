//! Reads a resource's tags once more before its data is deleted, since a keep tag may come at any moment.

use std::collections::HashMap;
use std::time::Duration;

use tagsweep_api::{Batch, Cause, Class, Id, Outcome, Problem, Resource, Tags};
use tokio::time::Instant;

use super::{Reply, Run, Status};
use crate::discover::scope_of;
use crate::plan::Phase;

/// How long a check holds.
const FRESH: Duration = Duration::from_secs(10);
/// How many resources are checked together. More could not be deleted while the check holds.
const TOGETHER: usize = 100;

impl Run<'_> {
    pub(super) fn needs_tag_check(&self, entry: usize) -> bool {
        let own = &self.now.board.entries[entry];
        let loses_data = own.resource.class == Class::Data && matches!(own.phase, Phase::Empty | Phase::Remove);
        loses_data && own.tags_checked.is_none_or(|checked| checked.elapsed() > FRESH)
    }

    /// Checks the first entry of a kind's queue, and those behind it that can share the call.
    pub(super) fn check_tags(&mut self, kind: &'static str) {
        let (board, queue) = (&self.now.board, &self.queues[kind].1);
        let region = queue.front().map(|&first| &board.entries[first].resource.region);
        let together = queue.iter().copied().filter(|&entry| {
            board.can_start(entry)
                && self.needs_tag_check(entry)
                && Some(&board.entries[entry].resource.region) == region
        });
        let mut entries: Vec<_> = together.take(TOGETHER).collect();
        entries.sort();
        entries.dedup();
        let resources = entries.iter().map(|&entry| board.entries[entry].resource.clone());
        let batch = Batch::new(resources.collect()).expect("the first entry needs the check");
        let provider = self.scout.provider.clone();
        self.checking_tags.insert(kind);
        self.now.jobs.spawn(async move { Reply::TagsRead(entries, provider.current_tags(&batch).await) });
    }

    pub(super) fn tags_read(&mut self, entries: Vec<usize>, tags: Result<HashMap<Id, Tags>, Problem>) {
        self.checking_tags.remove(self.now.board.entries[entries[0]].resource.kind.name);
        let target = self.now.target.clone();
        let claim = target.identity.sufficient_tag().map(|(key, value)| (key.as_str(), value.as_str()));
        for entry in entries {
            let own = &mut self.now.board.entries[entry];
            if own.status != Status::Waiting {
                continue;
            }
            let outcome = match tags.as_ref().map(|tags| tags.get(&own.resource.id)) {
                // One that is gone has nothing to lose, and its delete will say so.
                Ok(current) if current.is_none_or(|current| are_unchanged(&own.resource, current, claim)) => {
                    own.tags_checked = Some(Instant::now());
                    continue;
                }
                Ok(_) => {
                    self.looks.want(&scope_of(&own.resource), self.scout.tick());
                    Outcome::InUse(Problem::new(Cause::InUse, "its tags were changed during the run"))
                }
                Err(problem) => failure(problem),
            };
            self.settle(entry, outcome);
        }
    }
}

/// The run itself may have added `claim`, the cluster's tag, to an image's snapshot.
fn are_unchanged(judged: &Resource, current: &Tags, claim: Option<(&str, &str)>) -> bool {
    let is_our_addition = |tag: &(&str, &str)| Some(*tag) == claim && judged.tag(tag.0).is_none();
    current.iter().filter(|tag| !is_our_addition(tag)).eq(judged.tag_pairs())
}

fn failure(problem: &Problem) -> Outcome {
    let problem = Problem { message: format!("its tags could not be read again: {problem}"), ..problem.clone() };
    match problem.cause {
        Cause::Credentials => Outcome::Fatal(problem),
        Cause::Unavailable => Outcome::Again(problem),
        _ => Outcome::Final(problem),
    }
}
