//! Gives notice to the clusters that have fallen due, and takes it from those that no longer are.

use futures::future::join_all;
use jiff::{SignedDuration, Timestamp};
use tagsweep_api::conventions::OwnTag;

use super::account::AssessedAccount;
use super::assessment::{Assessment, Ground, Verdict};
use super::notice::Notice;
use super::result::AccountResult;
use super::turn::Options;
use crate::model::{Abort, ClusterIndex, ClusterOutcome};
use crate::own_tags;

/// A chat cuts a long message short, and a cluster that it did not name would have had no notice.
const MOST_IN_A_MESSAGE: usize = 10;

pub async fn give_notices(options: &Options<'_>, account: &AssessedAccount<'_>, result: &mut AccountResult) {
    let is_unannounced = |index: &ClusterIndex| account.assessments[*index].verdict == Verdict::Unannounced;
    let unannounced: Vec<_> = account.assessments.ids().filter(is_unannounced).collect();
    for some in unannounced.chunks(MOST_IN_A_MESSAGE) {
        let given = options.limits.within(announce(options, account, some)).await;
        for (index, ended) in some.iter().zip(given.unwrap_or_else(|abort| vec![Err(abort); some.len()])) {
            result.clusters[*index].record(ended.map(|()| ClusterOutcome::Announced));
        }
    }
}

pub async fn withdraw_notices(options: &Options<'_>, account: &AssessedAccount<'_>, result: &mut AccountResult) {
    for (index, cluster) in account.inventory.clusters.with_ids() {
        if is_meant_to_stay(&account.assessments[index]) && own_tags::has(cluster, OwnTag::Announced) {
            let writer = options.writer(&account.inventory, cluster);
            let ended = options.limits.within(own_tags::remove_notice(&writer, cluster)).await.flatten();
            result.clusters[index].record(ended.map(|()| ClusterOutcome::NoticeWithdrawn));
        }
    }
}

/// Whoever wrote a date that cannot be read meant to keep the cluster. A listing that failed takes no notice away.
fn is_meant_to_stay(assessment: &Assessment) -> bool {
    assessment.verdict == Verdict::Kept || matches!(assessment.ground, Ground::NotADate(_))
}

/// Sends one message, and only then records it. A run that is killed between the two announces them again.
async fn announce(
    options: &Options<'_>,
    account: &AssessedAccount<'_>,
    some: &[ClusterIndex],
) -> Vec<Result<(), Abort>> {
    let notice_of = |index: &ClusterIndex| Notice {
        cluster: &account.inventory.clusters[*index],
        account: account.inventory.account(),
        deadline: account.assessments[*index].due_at.expect("a cluster that awaits notice has a deadline"),
    };
    let notices: Vec<_> = some.iter().map(notice_of).collect();
    if let Err(why) = options.announcer.announce(&notices).await {
        return vec![Err(Abort::NoticeNotDelivered(why)); notices.len()];
    }
    // A tag holds whole seconds, and dropping the fraction must not shorten the notice.
    let given = Timestamp::now() + SignedDuration::from_millis(999);
    let records = notices.iter().map(|&Notice { cluster, deadline, .. }| async move {
        let writer = options.writer(&account.inventory, cluster);
        for (tag, time) in [(OwnTag::Deadline, deadline), (OwnTag::Announced, given)] {
            own_tags::set(&writer, cluster, tag, &cluster.conventions().write_time(time)).await?;
        }
        Ok(())
    });
    join_all(records).await
}
