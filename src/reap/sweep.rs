//! Gives each of one account's clusters its turn: all at once, except that one waits for those that borrow
//! from it.

use std::collections::{BTreeSet, HashSet};

use futures::future::join_all;
use tagsweep_api::Id;
use tokio::sync::watch;

use super::account::AssessedAccount;
use super::announce;
use super::assessment::{Assessment, Ground};
use super::order;
use super::result::AccountResult;
use super::turn::{Options, Turn, TurnEnd};
use crate::discover::Protections;
use crate::model::{ClusterIndex, IdVec, Mode};

/// For each cluster, how its turn has ended, once it has.
type Ends = IdVec<ClusterIndex, watch::Sender<Option<TurnEnd>>>;

/// Carries out the verdicts on all the clusters of one account.
pub async fn account(options: &Options<'_>, account: &AssessedAccount<'_>) -> AccountResult {
    let mut result = AccountResult::of(account);
    if options.mode == Mode::Delete && account.assignment.rules.notice.is_some() {
        announce::give_notices(options, account, &mut result).await;
        announce::withdraw_notices(options, account, &mut result).await;
    }
    let clusters = &account.inventory.clusters;
    let waits = &order::waits(clusters, &account.assessments);
    let (protections, none_known) = (&read_protections(options, account).await, &Protections::default());
    let ends: &Ends = &clusters.iter().map(|_| watch::Sender::new(None)).collect();

    let turns = clusters.ids().zip(result.clusters.iter_mut()).map(|(index, result)| async move {
        let presumed_gone = wait_for(&waits[index], ends).await;
        // What was read before a long wait is read again.
        let has_waited = options.mode == Mode::Delete && !waits[index].is_empty();
        let protections = if has_waited { none_known } else { protections };
        let stays = |user: &ClusterIndex| !matches!(*ends[*user].borrow(), Some(TurnEnd::Goes(_)));
        let end = if !account.is_selected(index) {
            TurnEnd::Stays
        } else if let Some(user) = order::users_of_set(clusters, &clusters[index]).find(stays) {
            result.assessment = Assessment::kept(Ground::OwnerStays(clusters[user].id.clone()));
            TurnEnd::Stays
        } else {
            Turn { options, account, cluster: &clusters[index], protections, presumed_gone }.take(result).await
        };
        ends[index].send_replace(Some(end));
    });
    join_all(turns).await;
    result
}

/// Waits until these clusters have had their turns. Returns what, in a dry run, they would have taken with them.
async fn wait_for(awaited: &BTreeSet<ClusterIndex>, ends: &Ends) -> HashSet<Id> {
    let mut gone = HashSet::new();
    for &other in awaited {
        if let Ok(Some(TurnEnd::Goes(ids))) = ends[other].subscribe().wait_for(Option::is_some).await.as_deref() {
            gone.extend(ids.iter().cloned());
        }
    }
    gone
}

/// For all due clusters together, so that they are then listed again together too.
async fn read_protections(options: &Options<'_>, account: &AssessedAccount<'_>) -> Protections {
    let (provider, none_known) = (&*account.inventory.lister.provider, Protections::default());
    let reads = account.to_destroy().map(|cluster| Protections::read(provider, cluster.own.iter(), &none_known));
    options.limits.within(join_all(reads)).await.into_iter().flatten().collect()
}
