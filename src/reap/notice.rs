//! Notice: a cluster that is due is first announced, and goes only once its notice has run out. Pure code.

use futures::future::BoxFuture;
use jiff::Timestamp;

use super::assessment::{Assessment, Verdict};
use super::rules::Rules;
use crate::model::Cluster;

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

/// Holds back a cluster that the rules make due. A deadline that was promised binds a run with any notice, or none.
pub fn apply(by_rules: Assessment, cluster: &Cluster, rules: &Rules, now: Timestamp) -> Assessment {
    let counts = |at: &Timestamp| by_rules.notice_counts_from.is_none_or(|earliest| *at >= earliest);
    // What a reap has left of a cluster has had its notice, and the tag may be gone with the network.
    let is_half_reaped =
        cluster.reaping.as_ref().is_some_and(|reaping| counts(&reaping.at)) && cluster.machines().next().is_none();
    if by_rules.verdict != Verdict::Due || is_half_reaped {
        return by_rules;
    }
    let notice_from = |start: Timestamp| rules.notice.map(|notice| start.checked_add(notice).unwrap_or(Timestamp::MAX));
    let announced = cluster.announced().filter(counts);
    let deadline = match announced {
        Some(at) => notice_from(at).max(cluster.promised_deadline()),
        None => notice_from(now),
    };
    let verdict = match deadline {
        None => return by_rules,
        Some(_) if announced.is_none() => Verdict::Unannounced,
        Some(deadline) if now < deadline => Verdict::Announced,
        Some(_) => Verdict::Due,
    };
    Assessment { verdict, due_at: deadline, ..by_rules }
}
