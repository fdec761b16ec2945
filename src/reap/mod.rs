//! The unattended reaper: judge every cluster of some accounts, then destroy those that are due, all at once.

pub mod artifacts;
mod doubt;
mod order;
pub mod report;
pub mod rules;
pub mod saved;
mod sweep;
mod tagging;
mod text;
mod verdict;

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::join_all;
use jiff::Timestamp;
use tagsweep_api::{Access, Cloud, Scope};
use tokio::time::Instant;

use report::{AccountReport, ReapReport};
use rules::Rules;
use saved::SavedPlan;
use verdict::{Caveat, Grounds, Ruling, Verdict};

use crate::discover::{Scout, place};
use crate::execute::{Limits, Observer};
use crate::failure::{Exit, Failure, Result};
use crate::guards::check_account;
use crate::identity::{TagPattern, marks};
use crate::inventory::Inventory;

/// An account to reap, and how.
pub struct Assignment {
    /// `None` only for a report on whichever account the credentials are for.
    pub account: Option<String>,
    pub access: Access,
    /// Empty for all that are enabled.
    pub regions: Vec<String>,
    pub rules: Rules,
    /// The denied or unreachable listings that the user does without.
    pub accepted_gaps: Vec<String>,
}

/// One run over some accounts.
pub struct Reaper<'a> {
    pub cloud: &'a dyn Cloud,
    pub destroys: bool,
    pub max_clusters: Option<usize>,
    pub plan: Option<SavedPlan>,
    pub limits: &'a Limits,
    pub observer: &'a dyn Observer,
}

/// An account with a ruling for each of its clusters, in their order.
struct Judged<'a> {
    assignment: &'a Assignment,
    inventory: Inventory,
    rulings: Vec<Ruling>,
    /// The clusters that are due, but that the saved plan does not list. They stay due, for the next plan.
    unplanned: BTreeSet<usize>,
}

impl Judged<'_> {
    fn grounds(&self) -> Grounds<'_> {
        let (inventory, Assignment { rules, accepted_gaps, .. }) = (&self.inventory, self.assignment);
        Grounds { inventory, world: &inventory.world, rules, accepted_gaps, now: Timestamp::now() }
    }

    /// Whether the run is to change this cluster in any way.
    fn is_selected(&self, at: usize) -> bool {
        !matches!(self.rulings[at].verdict, Verdict::Kept | Verdict::Uncertain) && !self.unplanned.contains(&at)
    }

    fn is_doomed(&self, at: usize) -> bool {
        self.is_selected(at) && self.rulings[at].verdict == Verdict::Due
    }

    fn has_tag(&self, tag: &TagPattern) -> bool {
        self.inventory.clusters.iter().flat_map(|cluster| cluster.members()).any(|resource| tag.matches(resource))
    }

    /// The user's keep tags that no cluster has.
    fn unmatched_keep_tags(&self) -> impl Iterator<Item = &TagPattern> {
        let tags = self.assignment.rules.keep_tags.iter();
        tags.filter(|tag| **tag != TagPattern::built_in_keep() && !self.has_tag(tag))
    }
}

impl Reaper<'_> {
    pub async fn run(&self, assignments: &[Assignment]) -> ReapReport {
        let (began, started) = (Instant::now(), Timestamp::now());
        let judged = join_all(assignments.iter().map(|assignment| self.limits.bound(self.judge(assignment)))).await;
        let refusal = self.check(&judged).err();
        let goes_ahead = refusal.is_none();
        let accounts = judged.iter().zip(assignments).map(|(judged, assignment)| async move {
            match judged {
                Ok(judged) if goes_ahead => sweep::account(self, judged).await,
                Ok(judged) => AccountReport::of(judged),
                Err(failure) => AccountReport::failed(assignment, failure.clone()),
            }
        });
        let accounts = join_all(accounts).await;
        ReapReport::new(accounts, refusal, !self.destroys, self.limits.cancel.is_cancelled(), started, began.elapsed())
    }

    async fn judge<'a>(&self, assignment: &'a Assignment) -> Result<Judged<'a>> {
        let provider = self.cloud.connect(&assignment.access).await?;
        check_account(provider.account(), assignment.account.as_deref())?;
        let scout = Scout::new(Arc::clone(&provider), marks::any_cluster(), true);
        let inventory = Inventory::take(scout, &assignment.regions, self.limits.deadline).await?;
        // A keep tag may be on any resource, so without these no cluster can be judged.
        if let Some((scope, gap)) =
            inventory.unread.iter().find(|(scope, _)| matches!(scope, Scope::Zones | Scope::Identity))
        {
            return Err(Failure::could_not_look(format!("could not read {}", place(scope)), &gap.problem));
        }
        let mut judged = Judged { assignment, inventory, rulings: Vec::new(), unplanned: BTreeSet::new() };
        judged.rulings = verdict::of_all(judged.grounds());
        for (at, (cluster, ruling)) in judged.inventory.clusters.iter().zip(&mut judged.rulings).enumerate() {
            let is_unlisted = |plan: &SavedPlan| !plan.lists(provider.account(), cluster, ruling.verdict);
            if matches!(ruling.verdict, Verdict::Due | Verdict::Stale) && self.plan.as_ref().is_some_and(is_unlisted) {
                ruling.reason += ", but it is not in the saved plan";
                judged.unplanned.insert(at);
            }
        }
        Ok(judged)
    }

    /// The guards that refuse the whole run.
    fn check(&self, judged: &[Result<Judged<'_>>]) -> Result {
        let fatal = |failure: &&Failure| matches!(failure.exit, Exit::Refused | Exit::BadInput);
        if let Some(failure) = judged.iter().filter_map(|judged| judged.as_ref().err()).find(fatal) {
            return Err(failure.clone());
        }
        let judged: Vec<_> = judged.iter().flatten().collect();
        check_keep_tags(&judged)?;
        let due: usize = judged.iter().map(|one| (0..one.rulings.len()).filter(|&at| one.is_doomed(at)).count()).sum();
        match self.max_clusters {
            Some(most) if due > most => {
                Err(Failure::refused(format!("{due} clusters are due, and the limit is {most}; nothing was deleted"))
                    .remedy("Check the list. If it is right, raise --max-clusters."))
            }
            _ => Ok(()),
        }
    }
}

/// A keep tag that no cluster has, and that a due one nearly has, is misspelt. It may be meant for others too.
fn check_keep_tags(judged: &[&Judged<'_>]) -> Result {
    for ruling in judged.iter().flat_map(|account| &account.rulings) {
        if let Some(Caveat::NearlyKept(tag)) = &ruling.caveat
            && *tag != TagPattern::built_in_keep()
            && !judged.iter().any(|account| account.has_tag(tag))
        {
            return Err(Failure::refused(format!("the keep tag {tag} matches nothing; nothing was deleted"))
                .because([&ruling.reason])
                .remedy("Tags are compared exactly. Correct the rule or the tag, then run this command again."));
        }
    }
    Ok(())
}
