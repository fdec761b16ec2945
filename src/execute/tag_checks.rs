//! A resource's tags are read once more before its data is deleted, since a keep tag may come at any moment.

use std::time::Duration;

use tagsweep_api::conventions::Tag;
use tagsweep_api::{Cause, Class, Problem, Resource, Tags};

use super::step_table::{Entry, StepTable};
use super::tries::{Next, Tries};
use crate::model::{EntryId, Phase, StepFailure};

/// How long a check holds.
const VALID_FOR: Duration = Duration::from_secs(10);
/// How many resources are checked together. More could not be deleted while the check holds.
const MOST_TOGETHER: usize = 100;

pub fn is_needed(entry: &Entry) -> bool {
    let loses_data = entry.resource.class == Class::Data && matches!(entry.phase, Phase::Empty | Phase::Remove);
    loses_data && entry.history.tags_checked.is_none_or(|checked| checked.elapsed() > VALID_FOR)
}

/// Those of a kind's queue that need a check, and can share one call with `first`.
pub fn together_with(first: EntryId, queue: impl Iterator<Item = EntryId>, table: &StepTable) -> Vec<EntryId> {
    let can_join = |entry: &EntryId| {
        table.can_start(*entry)
            && is_needed(&table[*entry])
            && table[*entry].resource.region == table[first].resource.region
    };
    let mut entries: Vec<_> = queue.filter(can_join).take(MOST_TOGETHER).collect();
    entries.sort();
    entries.dedup();
    entries
}

/// `our_tag` is the cluster's, which the run itself may have added before it deleted what the resource was a part of.
pub fn are_unchanged(planned: &Resource, current: &Tags, our_tag: Option<&Tag>) -> bool {
    let is_our_addition = |(key, value): &(&str, &str)| {
        our_tag.is_some_and(|ours| ours.key == *key && ours.value == *value) && planned.tag(key).is_none()
    };
    current.iter().filter(|tag| !is_our_addition(tag)).eq(planned.tag_pairs())
}

/// What to do with a step whose check could not be made.
pub fn after_failed_read(tries: &mut Tries, problem: &Problem) -> Next {
    let failure = StepFailure::TagsUnread(Box::new(problem.clone()));
    match problem.cause {
        Cause::Credentials => Next::StopRun(failure),
        Cause::Unavailable => tries.after_passing_failure(failure),
        _ => Next::GiveUp(failure),
    }
}
