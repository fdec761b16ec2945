//! Checks that a keep tag is not misspelt, which would delete what it was meant to keep.

use crate::model::{Abort, Decision, Extent, Ownership, Reason, TagPattern, Target, Verdict, Warning};

/// Whether a person sees the plan, and its warnings, before anything is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attendance {
    Attended,
    Unattended,
}

/// A keep tag that matches nothing is a warning, since scripts pass the same flags for every cluster. It is refused
/// if something to be deleted nearly has it, and nobody would read the warning in time.
pub fn check_keep_tags(target: &Target, ownership: &Ownership, attendance: Attendance) -> Result<Vec<Warning>, Abort> {
    let conventions = target.conventions();
    let built_in = TagPattern::built_in(conventions);
    let mut warnings = Vec::new();
    for tag in target.keep_tags.iter().chain([&built_in]) {
        let is_kept_by_it =
            |decision: &Decision| decision.verdict == Verdict::Spared && tag.matches(&decision.resource);
        let keeps_something = ownership.decisions.values().any(is_kept_by_it);
        match ownership.to_delete().find_map(|resource| tag.near_miss_on(conventions, resource)) {
            Some(near_miss) if keeps_something || attendance == Attendance::Attended => {
                warnings.push(Warning::NearlyKept(Box::new(near_miss)));
            }
            Some(near_miss) => return Err(Abort::MisspeltKeepTag(Box::new(near_miss))),
            None if !keeps_something && *tag != built_in => warnings.push(Warning::KeepTagUnused(tag.clone())),
            None => {}
        }
    }
    Ok(warnings)
}

/// People put the keep tag on a network or a machine to keep the whole cluster, as it does in a reap.
pub fn keep_tag_on_part(target: &Target, ownership: &Ownership) -> Option<Warning> {
    let kept = ownership.decisions.values().filter(|decision| matches!(decision.reason, Reason::KeepTag));
    let central = kept.map(|decision| &decision.resource).filter(|resource| target.identity.can_show_home(resource));
    let central: Vec<_> = central.cloned().collect();
    let does_more_go = target.extent == Extent::Whole && ownership.to_delete().next().is_some();
    (does_more_go && !central.is_empty()).then_some(Warning::KeepTagKeepsOnly(central))
}
