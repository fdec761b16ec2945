//! The unattended reaper: judge every cluster of some accounts, then destroy those that are due, all at once.

pub mod artifacts;
pub mod report;
pub mod rules;
pub mod saved;
mod sweep;
mod verdict;

use std::sync::Arc;

use futures::future::join_all;
use jiff::Timestamp;
use tagsweep_api::{Access, Cloud, Scope};
use tokio::time::Instant;

use report::{AccountReport, ReapReport};
use rules::Rules;
use saved::SavedPlan;
use verdict::{Ruling, Verdict};

use crate::discover::{Scout, place};
use crate::execute::{Limits, Observer};
use crate::failure::{Exit, Failure, Result};
use crate::guards::check_account;
use crate::identity::marks;
use crate::inventory::Inventory;

pub struct Assignment {
    /// `None` only for a report on whichever account the credentials are for.
    pub account: Option<String>,
    pub access: Access,
    /// Empty for all that are enabled.
    pub regions: Vec<String>,
    pub rules: Rules,
}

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
}

impl Reaper<'_> {
    pub async fn run(&self, assignments: &[Assignment]) -> ReapReport {
        let (began, started) = (Instant::now(), Timestamp::now());
        let judged = join_all(assignments.iter().map(|assignment| self.limits.bound(self.judge(assignment)))).await;
        let refusal = self.check(&judged).err();
        let goes_ahead = self.destroys && refusal.is_none();
        let accounts = judged.iter().zip(assignments).map(|(judged, assignment)| async move {
            match judged {
                Ok(judged) if goes_ahead => sweep::account(self, judged).await,
                Ok(judged) => AccountReport::of(judged),
                Err(failure) => AccountReport::failed(assignment.account.clone(), failure.clone()),
            }
        });
        let accounts = join_all(accounts).await;
        ReapReport::new(accounts, refusal, !self.destroys, self.limits.cancel.is_cancelled(), started, began.elapsed())
    }

    async fn judge<'a>(&self, assignment: &'a Assignment) -> Result<Judged<'a>> {
        let provider = self.cloud.connect(&assignment.access).await?;
        check_account(provider.account(), assignment.account.as_deref())?;
        let inventory =
            Inventory::take(Scout::new(Arc::clone(&provider), marks::any_cluster(), true), &assignment.regions).await?;
        // A keep tag may be on any resource, so without these no cluster can be judged.
        if let Some((scope, gap)) =
            inventory.unread.iter().find(|(scope, _)| matches!(scope, Scope::Zones | Scope::Identity))
        {
            return Err(Failure::could_not_look(format!("could not read {}", place(scope)), &gap.problem));
        }
        let mut rulings = verdict::of_all(&inventory, &assignment.rules, Timestamp::now());
        for (cluster, ruling) in inventory.clusters.iter().zip(&mut rulings) {
            let is_unlisted = |plan: &SavedPlan| !plan.lists(provider.account(), cluster, ruling.verdict);
            if matches!(ruling.verdict, Verdict::Due | Verdict::Stale) && self.plan.as_ref().is_some_and(is_unlisted) {
                *ruling = Ruling::kept(format!("{}, but it is not in the saved plan", ruling.reason));
            }
        }
        Ok(Judged { assignment, inventory, rulings })
    }

    /// The guards that refuse the whole run.
    fn check(&self, judged: &[Result<Judged<'_>>]) -> Result {
        let fatal = |failure: &&Failure| matches!(failure.exit, Exit::Refused | Exit::BadInput);
        if let Some(failure) = judged.iter().filter_map(|judged| judged.as_ref().err()).find(fatal) {
            return Err(failure.clone());
        }
        let due = judged
            .iter()
            .flatten()
            .flat_map(|judged| &judged.rulings)
            .filter(|ruling| ruling.verdict == Verdict::Due)
            .count();
        match self.max_clusters {
            Some(most) if due > most => {
                Err(Failure::refused(format!("{due} clusters are due, and the limit is {most}; nothing was deleted"))
                    .remedy("Check the list. If it is right, raise --max-clusters."))
            }
            _ => Ok(()),
        }
    }
}
