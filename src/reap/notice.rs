//! Notice: a cluster that is due is first announced, and goes only once its notice has run out.

use futures::future::{BoxFuture, join_all};
use jiff::{SignedDuration, Timestamp};
use tagsweep_api::conventions::OwnTag;

use super::assessment::{Assessment, Verdict};
use super::rules::Rules;
use crate::model::{Abort, Cluster, ClusterOutcome};
use crate::own_tags;
use crate::writer::Writer;

/// A chat cuts a long message short, and a cluster that it did not name would have had no notice.
pub const MOST_IN_A_MESSAGE: usize = 10;

/// What people are told of one cluster.
pub struct Notice<'a> {
    pub cluster: &'a Cluster,
    pub account: &'a str,
    /// It is not destroyed before this.
    pub deadline: Timestamp,
}

/// Tells people that their clusters are due.
pub trait Announcer: Sync {
    /// Sends one message. The error says why it was not delivered.
    fn announce<'a>(&'a self, notices: &'a [Notice<'a>]) -> BoxFuture<'a, Result<(), String>>;
}

/// Holds back a cluster that the rules make due, until it has had its notice. Pure code.
pub fn apply(by_rules: Assessment, cluster: &Cluster, rules: &Rules, now: Timestamp) -> Assessment {
    // What a reap has left of a cluster has had its notice, and the tag may be gone with the network.
    let is_half_reaped = cluster.reaping.is_some() && cluster.machines().next().is_none();
    let Some(notice) = rules.notice.filter(|_| by_rules.verdict == Verdict::Due && !is_half_reaped) else {
        return by_rules;
    };
    // A notice from before the cluster last fell due is void, even if no run was there to remove it.
    let announced = cluster.announced().filter(|at| by_rules.due_at.is_none_or(|due_at| *at >= due_at));
    let deadline = announced.unwrap_or(now).checked_add(notice).unwrap_or(Timestamp::MAX);
    let verdict = match announced {
        None => Verdict::Unannounced,
        Some(_) if now < deadline => Verdict::Announced,
        Some(_) => Verdict::Due,
    };
    Assessment { verdict, due_at: Some(deadline), ..by_rules }
}

/// Sends one message, and only then records it on each of its clusters. A run that is killed between the two
/// announces them again.
pub async fn give(
    announcer: &dyn Announcer,
    notices: &[Notice<'_>],
    writers: &[Writer],
) -> Vec<Result<ClusterOutcome, Abort>> {
    if let Err(why) = announcer.announce(notices).await {
        return vec![Err(Abort::NoticeNotDelivered(why)); notices.len()];
    }
    // A tag holds whole seconds, and dropping the fraction must not shorten the notice.
    let given = Timestamp::now() + SignedDuration::from_millis(999);
    let records = notices.iter().zip(writers).map(|(Notice { cluster, .. }, writer)| async move {
        own_tags::set(writer, cluster, OwnTag::Announced, &cluster.conventions().write_time(given)).await?;
        Ok(ClusterOutcome::Announced)
    });
    join_all(records).await
}

pub async fn withdraw(writer: &Writer, cluster: &Cluster) -> Result<ClusterOutcome, Abort> {
    own_tags::remove(writer, cluster, OwnTag::Announced).await.map(|()| ClusterOutcome::NoticeWithdrawn)
}
