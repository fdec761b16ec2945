//! Decides whether a cluster is due. Pure code, in which every doubt keeps.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tagsweep_api::Cause;

use super::rules::Rules;
use crate::discover::{World, place};
use crate::identity::maker::Maker;
use crate::identity::{infra_id, marks};
use crate::inventory::{Cluster, Condition, Inventory};
use crate::ownership::Extent;
use crate::words::span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Kept,
    Uncertain,
    /// Nothing tells its age, so it is to be stamped.
    Undated,
    /// Only its `shared` tags are left, and are to be removed.
    Stale,
    Due,
}

#[derive(Clone, Debug)]
pub struct Ruling {
    pub verdict: Verdict,
    pub reason: String,
    /// When it falls due, if that is only a matter of time.
    pub due_at: Option<Timestamp>,
}

impl Ruling {
    fn new(verdict: Verdict, reason: impl Into<String>) -> Ruling {
        Ruling { verdict, reason: reason.into(), due_at: None }
    }

    pub fn kept(reason: impl Into<String>) -> Ruling {
        Ruling::new(Verdict::Kept, reason)
    }

    /// Due once `wait` has passed since `from`.
    fn by_time(from: Timestamp, wait: Duration, now: Timestamp, reason: String) -> Ruling {
        let due_at = from.checked_add(wait).unwrap_or(Timestamp::MAX);
        Ruling { verdict: if due_at < now { Verdict::Due } else { Verdict::Kept }, reason, due_at: Some(due_at) }
    }
}

pub fn of_all(inventory: &Inventory, rules: &Rules, now: Timestamp) -> Vec<Ruling> {
    let clusters = &inventory.clusters;
    let mut rulings: Vec<_> =
        clusters.iter().map(|cluster| of_one(inventory, &inventory.world, cluster, rules, now)).collect();
    for at in 0..clusters.len() {
        let mut staying = owners(clusters, &clusters[at]).filter(|&owner| rulings[owner].verdict != Verdict::Due);
        if let Some(owner) = staying.next().filter(|_| rulings[at].verdict != Verdict::Kept) {
            rulings[at] = Ruling::kept(format!("{} stays, and looks like its owner", clusters[owner].id));
        }
    }
    rulings
}

/// The clusters that a `ccoctl` set may serve.
pub fn owners<'a>(clusters: &'a [Cluster], set: &'a Cluster) -> impl Iterator<Item = usize> + use<'a> {
    let may_own = |c: &Cluster| {
        c.maker != Maker::Ccoctl && !c.own.is_empty() && infra_id::resembles(&c.id, Some(c.name()), &set.id)
    };
    (0..clusters.len()).filter(move |&at| set.maker == Maker::Ccoctl && may_own(&clusters[at]))
}

/// `world` may be newer than the inventory.
pub fn of_one(inventory: &Inventory, world: &World, cluster: &Cluster, rules: &Rules, now: Timestamp) -> Ruling {
    if let Some(reason) = why_kept(cluster, rules) {
        return Ruling::kept(reason);
    }
    let ruling = match cluster.condition {
        Condition::StaleTags
            if !cluster.shared.iter().any(|r| Extent::StaleTags.includes(world, &cluster.identity, r)) =>
        {
            Ruling::kept("it only shares a zone or a role here, and may live in another account")
        }
        Condition::StaleTags if rules.stale_tags => Ruling::new(Verdict::Stale, "only its shared tags are left"),
        Condition::StaleTags => Ruling::kept("only its shared tags are left; --stale-tags removes them"),
        _ => by_dates(cluster, rules, now),
    };
    match doubt(inventory, world, cluster).filter(|_| ruling.verdict != Verdict::Kept) {
        Some(doubt) => Ruling::new(Verdict::Uncertain, doubt),
        None => ruling,
    }
}

fn why_kept(cluster: &Cluster, rules: &Rules) -> Option<String> {
    let tagged =
        rules.keep_tags.iter().find_map(|tag| Some((tag, cluster.own.iter().find(|resource| tag.matches(resource))?)));
    let (maker, is_set) = (cluster.maker, cluster.maker == Maker::Ccoctl);
    Some(match (tagged, rules.keeping_name(cluster)) {
        _ if cluster.condition == Condition::WeakLead => "only a VPC's name points to it, which proves nothing".into(),
        (Some((tag, resource)), _) => format!("{resource} has the tag {tag}"),
        (_, Some(pattern)) => format!("its name matches {pattern}"),
        _ if maker.is_managed() => format!("{} manages it", maker.title()),
        _ if is_set && !rules.selects(cluster) => "a ccoctl set goes only when --name selects it".into(),
        _ if !rules.names.is_empty() && !rules.selects(cluster) => "its name matches no --name pattern".into(),
        _ if !is_set && maker != Maker::Openshift && !rules.made_by.contains(&maker) => {
            format!("its maker is {}, which --made-by does not name", maker.title())
        }
        _ if !cluster.own.is_empty() && cluster.own.iter().all(|resource| resource.custodian.is_some()) => {
            "only backups are left".into()
        }
        _ => return None,
    })
}

fn by_dates(cluster: &Cluster, rules: &Rules, now: Timestamp) -> Ruling {
    let unreadable = |(key, value): (&str, &str)| {
        Ruling::new(Verdict::Uncertain, format!("its tag {key}={value} cannot be read as a date"))
    };
    let ago = |then: Timestamp| span(Duration::try_from(now.duration_since(then)).unwrap_or_default());
    match cluster.latest_date(&rules.expiry_tags) {
        Err(tag) => return unreadable(tag),
        Ok(Some(expiry)) => {
            let grace =
                if rules.grace.is_zero() { String::new() } else { format!(", with {} of grace", span(rules.grace)) };
            let reason = if expiry < now {
                format!("it expired {} ago{grace}", ago(expiry))
            } else {
                format!("it expires at {expiry:.0}{grace}")
            };
            return Ruling::by_time(expiry, rules.grace, now, reason);
        }
        Ok(None) => {}
    }
    let Some(limit) = rules.older_than else {
        return Ruling::kept("it has no expiry tag, and there is no --older-than");
    };
    let (from, fact) = match (cluster.oldest(), cluster.latest_date(&[marks::FIRST_SEEN])) {
        (Some((created, resource)), _) => {
            (created, format!("its oldest {} is {} old", resource.kind.name, ago(created)))
        }
        (None, Ok(Some(seen))) => (seen, format!("it was first seen {} ago", ago(seen))),
        (None, Ok(None)) => {
            return Ruling::new(
                Verdict::Undated,
                format!("nothing tells its age, so it counts from {}", marks::FIRST_SEEN),
            );
        }
        (None, Err(tag)) => return unreadable(tag),
    };
    Ruling::by_time(from, limit, now, format!("{fact}, and the limit is {}", span(limit)))
}

/// What we could not see, and might have kept it.
fn doubt(inventory: &Inventory, world: &World, cluster: &Cluster) -> Option<String> {
    if let Some(region) = cluster.home_among(&inventory.elsewhere) {
        return Some(format!("it has machines or a VPC in {region}, which this run does not cover"));
    }
    for (scope, gap) in &inventory.unread {
        let is_its_own = cluster.regions.iter().chain(&cluster.named_regions).any(|region| **region == *place(scope));
        // Unless its records say so, a cluster with a trace in a region that we can read is taken not
        // to live in one that a policy forbids.
        let may_be_home = !cluster.is_anchored() && (cluster.regions.is_empty() || gap.problem.cause != Cause::Denied);
        if is_its_own || may_be_home {
            return Some(format!("it may live in {}, which could not be read", place(scope)));
        }
    }
    let prefix = infra_id::name_prefix(&cluster.id);
    let hidden = world
        .resources()
        .find(|r| r.tags.is_none() && (r.name.starts_with(prefix) || Some(&r.name) == cluster.domain.as_ref()));
    hidden.map(|resource| format!("the tags of {resource} could not be read"))
}
