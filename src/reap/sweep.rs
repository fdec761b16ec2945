//! Gives each of one account's clusters its turn: all at once, except that one waits for those that borrow
//! from it.

use std::collections::{BTreeSet, HashSet};

use futures::future::join_all;
use tagsweep_api::Id;
use tagsweep_api::conventions::OwnTag;
use tokio::sync::watch;

use super::account::AssessedAccount;
use super::assessment::{Assessment, Ground, Verdict};
use super::notice::{self, Notice};
use super::order;
use super::result::AccountResult;
use super::turn::{Options, Turn, TurnEnd};
use crate::discover::Protections;
use crate::model::{Abort, ClusterIndex, ClusterOutcome, IdVec, Mode};
use crate::own_tags;

/// For each cluster, how its turn has ended, once it has.
type Ends = IdVec<ClusterIndex, watch::Sender<Option<TurnEnd>>>;

/// Carries out the verdicts on all the clusters of one account.
pub async fn account(options: &Options<'_>, account: &AssessedAccount<'_>) -> AccountResult {
    let mut result = AccountResult::of(account);
    if options.mode == Mode::Delete && account.assignment.rules.notice.is_some() {
        update_notices(options, account, &mut result).await;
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

/// Announces the clusters that have fallen due, and takes the notice from those that are kept.
async fn update_notices(options: &Options<'_>, account: &AssessedAccount<'_>, result: &mut AccountResult) {
    let AssessedAccount { inventory, assessments, .. } = account;
    let with_verdict = |verdict| inventory.clusters.ids().filter(move |index| assessments[*index].verdict == verdict);
    let writer = |index: &ClusterIndex| options.writer(inventory, &inventory.clusters[*index]);
    let mut record = |index: ClusterIndex, ended: Result<ClusterOutcome, Abort>| match ended {
        Ok(outcome) => result.clusters[index].outcome = outcome,
        Err(abort) => result.clusters[index].abort(abort, options.mode),
    };

    for some in Vec::from_iter(with_verdict(Verdict::Unannounced)).chunks(notice::MOST_IN_A_MESSAGE) {
        let notice_of = |index: &ClusterIndex| Notice {
            cluster: &inventory.clusters[*index],
            account: inventory.account(),
            deadline: assessments[*index].due_at.expect("a cluster that awaits notice has a deadline"),
        };
        let (notices, writers): (Vec<_>, Vec<_>) = some.iter().map(|index| (notice_of(index), writer(index))).unzip();
        let given = options.limits.within(notice::give(options.announcer, &notices, &writers)).await;
        let given = given.unwrap_or_else(|abort| vec![Err(abort); some.len()]);
        some.iter().zip(given).for_each(|(index, ended)| record(*index, ended));
    }
    for index in
        with_verdict(Verdict::Kept).filter(|index| own_tags::has(&inventory.clusters[*index], OwnTag::Announced))
    {
        record(
            index,
            options.limits.within(notice::withdraw(&writer(&index), &inventory.clusters[index])).await.flatten(),
        );
    }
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
