//! Why the reaper takes a cluster, or leaves it.

use std::time::Duration;

use tagsweep_api::conventions::{Nouns, OwnTag};

use super::Words;
use crate::model::{BirthSource, ClusterOutcome, FailedListing, NearMiss, UnownedMachine};
use crate::reap::{Assessment, ClusterResult, Doubt, Ground, Verdict};
use crate::words::{a, plural, span};

impl Words {
    /// The reason for a cluster's verdict.
    pub fn assessment(&self, result: &ClusterResult) -> String {
        let Assessment { verdict, ground, doubt, due_at, .. } = &result.assessment;
        let subject = if result.cluster.is_set() { "a cluster that uses it" } else { "it" };
        let reason = match doubt.as_ref().map(|doubt| self.doubt(doubt, subject)) {
            None => self.ground(ground),
            Some(doubt) if *verdict == Verdict::Kept => format!("{}. Besides, {doubt}", self.ground(ground)),
            Some(doubt) => doubt,
        };
        let reason = match due_at.filter(|_| verdict.awaits_notice()) {
            Some(deadline) if *verdict == Verdict::Announced => {
                format!("{reason}; its notice runs until {deadline:.0}")
            }
            Some(deadline) => format!("{reason}; a notice given now runs until {deadline:.0}"),
            None => reason,
        };
        if result.was_reassessed {
            format!("listed again, {reason}")
        } else if result.is_not_in_plan {
            format!("{reason}, but it is not in the saved plan")
        } else {
            reason
        }
    }

    fn ground(&self, ground: &Ground) -> String {
        let Nouns { account, tag, machine, container, .. } = self.nouns;
        match ground {
            Ground::WeakLead => format!("only {}'s name points to it, which proves nothing", a(container)),
            Ground::KeepTag { resource, tag: pattern } => {
                format!("{} has the {tag} {pattern}", self.resource(resource))
            }
            Ground::Reprieve(reprieve) => format!("it is {}", self.reprieve(reprieve)),
            Ground::KeepName(pattern) => format!("its name matches {pattern}"),
            Ground::Managed(manager) => format!("{} manages it", manager.title()),
            Ground::MayBeManaged(manager, problem) => {
                format!("{} may still manage it, and could not be asked: {problem}", manager.title())
            }
            Ground::UnownedMachine(UnownedMachine { machine: unowned, tag }) => {
                let sign = match self.conventions.meaning_of_tag(&tag.key, &tag.value) {
                    Some(meaning) => format!("is {meaning}"),
                    None => format!("has its key with the value \"{}\"", tag.value),
                };
                format!("it runs on {} that it does not own: {} {sign}", plural(machine), self.resource(unowned))
            }
            Ground::SetNotSelected => "a ccoctl set goes only when --name selects it".into(),
            Ground::OwnerStays(owner) => format!("{owner} stays, and looks like its owner"),
            Ground::NameNotSelected => "its name matches no --name pattern".into(),
            Ground::OnlyBackups => "only backups, or volumes restored from them, are left".into(),
            Ground::OnlyWhatServesOthers => "only resources that may serve others too are left".into(),
            Ground::MakerNotSelected(maker) => format!("its maker is {}, which --made-by does not name", maker.title()),
            Ground::OwnsNothingLocal => self.may_run_in_other_account(),
            Ground::MayLiveInOtherAccount => {
                format!(
                    "it only shares {}, a DNS zone or an identity here, and may live in another {account}",
                    a(container)
                )
            }
            Ground::StaleTags => format!("only its shared {tag}s are left"),
            Ground::StaleTagsNotSelected => format!("only its shared {tag}s are left; --stale-tags removes them"),
            Ground::Expires { at, is_the_clusters, grace } => {
                format!("{} expires at {at:.0}{}", whose_date(*is_the_clusters), with_grace(*grace))
            }
            Ground::Expired { ago, is_the_clusters, grace } => {
                format!("{} expired {} ago{}", whose_date(*is_the_clusters), span(*ago), with_grace(*grace))
            }
            Ground::Age { age, source, limit } => {
                format!("{}, and the limit is {}", self.age(*age, *source), span(*limit))
            }
            Ground::NoLimit => format!("it has no expiry {tag}, and there is no --older-than"),
            Ground::Undated => format!("nothing tells its age, so it counts from {}", self.own_key(OwnTag::FirstSeen)),
            Ground::NotADate(found) => format!("its {tag} {found} cannot be read as a date"),
        }
    }

    fn age(&self, age: Duration, source: BirthSource) -> String {
        let age = span(age);
        match source {
            BirthSource::Oldest(kind) => format!("its oldest {} is {age} old", self.kind(kind)),
            BirthSource::Reaping => {
                format!("it is {age} old, by the {} {}", self.nouns.tag, self.own_key(OwnTag::Reaping))
            }
            BirthSource::FirstSeen => format!("it was first seen {age} ago"),
        }
    }

    /// `subject` is what may live where nothing could be read.
    fn doubt(&self, doubt: &Doubt, subject: &str) -> String {
        let Nouns { tag, machine, container, .. } = self.nouns;
        let may_live_in = |failure| format!("{subject} may live in {}, which could not be read", self.scope(failure));
        match doubt {
            Doubt::LivesElsewhere(region) => {
                format!("it has {} or {} in {region}, which this run does not cover", plural(machine), a(container))
            }
            Doubt::ResourcesInUnread(failure) => {
                format!("it has resources in {}, which could not be read: {}", self.scope(failure), failure.problem())
            }
            Doubt::RecordsPointToUnread(failure) | Doubt::RecordsPointToAcceptedGap(failure) => may_live_in(failure),
            Doubt::MayLiveInUnread(failure) => {
                with_offer(may_live_in(failure), failure, self.scope_name(&failure.scope))
            }
            Doubt::KindNotListed(failure) => {
                let what = self.listed(std::slice::from_ref(failure));
                with_offer(format!("could not list {what}, which may hide a keep {tag}"), failure, failure.name())
            }
            Doubt::TagsUnread(resource) => format!("the {tag}s of {} could not be read", self.resource(resource)),
            Doubt::ControlPlaneUnread(manager, problem) => {
                format!("could not ask {} whether it runs the cluster: {problem}", manager.title())
            }
            Doubt::NearlyKept(near_miss) => self.nearly_kept(near_miss),
        }
    }

    pub(super) fn nearly_kept(&self, NearMiss { resource, found, keep_tag }: &NearMiss) -> String {
        let tag = self.nouns.tag;
        format!("{} has the {tag} {found}, which is nearly the keep {tag} {keep_tag}", self.resource(resource))
    }
}

pub fn outcome_title(outcome: ClusterOutcome) -> &'static str {
    match outcome {
        ClusterOutcome::Untouched => "untouched",
        ClusterOutcome::Tagged => "tagged",
        ClusterOutcome::Untagged => "untagged",
        ClusterOutcome::Announced => "announced",
        ClusterOutcome::NoticeWithdrawn => "notice withdrawn",
        ClusterOutcome::Destroyed => "destroyed",
        ClusterOutcome::Incomplete => "incomplete",
        ClusterOutcome::Refused => "refused",
        ClusterOutcome::Failed => "failed",
        ClusterOutcome::Interrupted => "interrupted",
    }
}

/// Only a failure that will happen every time can be accepted.
fn with_offer(doubt: String, failure: &FailedListing, gap_name: &str) -> String {
    if failure.is_permanent() { format!("{doubt}; --accept-gap {gap_name} accepts that") } else { doubt }
}

fn whose_date(is_the_clusters: bool) -> &'static str {
    if is_the_clusters { "it" } else { "one of its resources" }
}

fn with_grace(grace: Duration) -> String {
    if grace.is_zero() { String::new() } else { format!(", with {} of grace", span(grace)) }
}
