//! One run over some accounts: assess them all, check the guards of the whole run, then sweep each.

use futures::future::join_all;
use jiff::Timestamp;
use tokio::time::Instant;

use super::account::AssessedAccount;
use super::assessment::Doubt;
use super::basis::Assignment;
use super::result::{AccountResult, ReapResult};
use super::sweep;
use super::turn::Options;
use crate::discover::{Lister, RunTurns, Sharing};
use crate::failure::Exit;
use crate::guards;
use crate::inventory::Inventory;
use crate::model::{Abort, TagPattern, UsageQuery, marks};

/// Nothing is changed in any account until all have been assessed, and the run as a whole has passed its guards.
pub struct Reaper<'a> {
    pub max_clusters: Option<usize>,
    pub options: Options<'a>,
}

impl Reaper<'_> {
    pub async fn run(&self, assignments: &[Assignment]) -> ReapResult {
        let (began, started) = (Instant::now(), Timestamp::now());
        let turns = RunTurns::default();
        let assess = async |assignment| self.options.limits.within(self.assess(assignment, &turns)).await?;
        let assessed = join_all(assignments.iter().map(assess)).await;
        let refusal = self.check(&assessed).err();

        let goes_ahead = refusal.is_none();
        let results = assessed.iter().zip(assignments).map(|(account, assignment)| async move {
            match account {
                Ok(account) if goes_ahead => sweep::account(&self.options, account).await,
                Ok(account) => AccountResult::of(account),
                Err(abort) => AccountResult::aborted(assignment, abort.clone()),
            }
        });
        let accounts = join_all(results).await;
        let was_interrupted = self.options.limits.cancel.is_cancelled();
        let plan_saved = self.options.plan.and_then(|plan| plan.started);
        ReapResult {
            mode: self.options.mode,
            started,
            plan_saved,
            took: began.elapsed(),
            was_interrupted,
            refusal,
            accounts,
        }
    }

    async fn assess<'a>(&self, assignment: &'a Assignment, turns: &RunTurns) -> Result<AssessedAccount<'a>, Abort> {
        let Assignment { conventions, cloud, access, account, .. } = assignment;
        let provider = guards::connect(&**cloud, access, account.as_deref()).await?;
        let sharing = Sharing::ManyClusters(turns.clone());
        let lister = Lister::new(provider, *conventions, marks::any_cluster(*conventions), sharing);
        let mut inventory = Inventory::take(lister, &assignment.regions, self.options.limits.deadline).await?;
        // A keep tag may be on any resource, so without these no cluster can be assessed.
        if let Some(failure) = inventory.unread.iter().find(|failure| failure.is_global()) {
            return Err(Abort::GlobalUnread(Box::new(failure.clone())));
        }
        inventory
            .add_usage(&UsageQuery { owner_keys: assignment.rules.owner_tags.clone(), ..*self.options.usage })
            .await;
        Ok(AssessedAccount::new(assignment, inventory, self.options.plan))
    }

    /// The guards that refuse the whole run.
    fn check(&self, assessed: &[Result<AssessedAccount<'_>, Abort>]) -> Result<(), Abort> {
        let mut aborts = assessed.iter().filter_map(|account| account.as_ref().err());
        if let Some(abort) = aborts.find(|abort| matches!(abort.exit(), Exit::Refused | Exit::BadInput)) {
            return Err(abort.clone());
        }
        let accounts: Vec<_> = assessed.iter().flatten().collect();
        self.check_keep_tags(&accounts)?;
        let due = accounts.iter().flat_map(|account| account.to_destroy()).count();
        match self.max_clusters {
            Some(limit) if due > limit => Err(Abort::TooManyDue { due, limit }),
            _ => Ok(()),
        }
    }

    /// A keep tag that no cluster has, and that a due one nearly has, is misspelt. It may be meant for others too.
    fn check_keep_tags(&self, accounts: &[&AssessedAccount<'_>]) -> Result<(), Abort> {
        let is_built_in = |tag: &TagPattern| {
            accounts.iter().any(|account| *tag == TagPattern::built_in(account.assignment.conventions))
        };
        for assessment in accounts.iter().flat_map(|account| account.assessments.iter()) {
            if let Some(Doubt::NearlyKept(near_miss)) = &assessment.doubt
                && !is_built_in(&near_miss.keep_tag)
                && !accounts.iter().any(|account| account.has_tag(&near_miss.keep_tag))
            {
                return Err(Abort::MisspeltKeepRule(near_miss.clone()));
            }
        }
        Ok(())
    }
}
