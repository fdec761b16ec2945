//! Decides whether a cluster is due. Pure code, in which every doubt keeps.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tagsweep_api::Resource;

use super::doubt::{self, Doubt};
use super::rules::Rules;
use crate::discover::World;
use crate::identity::maker::Maker;
use crate::identity::{TagPattern, infra_id, marks};
use crate::inventory::{Cluster, Condition, Inventory, NotADate};
use crate::ownership::Extent;
use crate::words::span;

/// What the rules say of a cluster.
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

/// A verdict, with its reason.
#[derive(Clone, Debug)]
pub struct Ruling {
    pub verdict: Verdict,
    pub reason: String,
    /// When it falls due, if that is only a matter of time.
    pub due_at: Option<Timestamp>,
    /// A doubt about it that bears on the whole run.
    pub caveat: Option<Caveat>,
}

/// What the run as a whole must know of a cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// Something that its verdict rests on could not be read. The run is then incomplete.
    Unread,
    /// It would be due, but nearly has this keep tag.
    NearlyKept(TagPattern),
}

/// What a cluster is judged by, beside itself.
#[derive(Clone, Copy)]
pub struct Grounds<'a> {
    pub inventory: &'a Inventory,
    /// May be newer than the inventory's.
    pub world: &'a World,
    pub rules: &'a Rules,
    pub accepted_gaps: &'a [String],
    pub now: Timestamp,
}

impl Ruling {
    fn new(verdict: Verdict, reason: impl Into<String>) -> Ruling {
        Ruling { verdict, reason: reason.into(), due_at: None, caveat: None }
    }

    pub fn kept(reason: impl Into<String>) -> Ruling {
        Ruling::new(Verdict::Kept, reason)
    }

    /// For a `ccoctl` set that may serve this cluster.
    pub fn kept_for(owner: &Cluster) -> Ruling {
        Ruling::kept(format!("{} stays, and looks like its owner", owner.id))
    }

    /// Due once `wait` has passed since `from`.
    fn by_time(from: Timestamp, wait: Duration, now: Timestamp, reason: String) -> Ruling {
        let due_at = from.checked_add(wait).unwrap_or(Timestamp::MAX);
        Ruling { due_at: Some(due_at), ..Ruling::new(if due_at < now { Verdict::Due } else { Verdict::Kept }, reason) }
    }
}

pub fn of_all(grounds: Grounds<'_>) -> Vec<Ruling> {
    let Inventory { clusters, outside, .. } = grounds.inventory;
    let mut rulings: Vec<_> = clusters.iter().map(|cluster| of_one(grounds, cluster)).collect();
    for (at, set) in clusters.iter().enumerate() {
        let staying = owners(clusters, set).filter(|&owner| rulings[owner].verdict != Verdict::Due);
        let mut staying =
            staying.map(|owner| &clusters[owner]).chain(owners(outside, set).map(|owner| &outside[owner]));
        if let Some(owner) = staying.next().filter(|_| rulings[at].verdict != Verdict::Kept) {
            rulings[at] = Ruling::kept_for(owner);
        }
    }
    rulings
}

/// The clusters that a `ccoctl` set may serve.
pub fn owners<'a>(clusters: &'a [Cluster], set: &'a Cluster) -> impl Iterator<Item = usize> + use<'a> {
    let may_own = |c: &Cluster| {
        c.maker != Maker::Ccoctl && c.members().next().is_some() && infra_id::resembles(&c.id, Some(c.name()), &set.id)
    };
    (0..clusters.len()).filter(move |&at| set.maker == Maker::Ccoctl && may_own(&clusters[at]))
}

pub fn of_one(grounds: Grounds<'_>, cluster: &Cluster) -> Ruling {
    let ruling = by_rules(grounds, cluster);
    match (ruling.verdict, doubt::find(grounds, cluster, ruling.verdict)) {
        (_, None) => ruling,
        (Verdict::Kept, Some(Doubt { reason, caveat })) => {
            Ruling { reason: format!("{}. Besides, {reason}", ruling.reason), caveat, ..ruling }
        }
        (_, Some(Doubt { reason, caveat })) => Ruling { caveat, ..Ruling::new(Verdict::Uncertain, reason) },
    }
}

fn by_rules(grounds: Grounds<'_>, cluster: &Cluster) -> Ruling {
    let Grounds { world, rules, now, .. } = grounds;
    if let Some(reason) = why_kept(cluster, rules) {
        return Ruling::kept(reason);
    }
    match cluster.condition {
        Condition::StaleTags
            if !cluster.shared.iter().any(|r| Extent::StaleTags.includes(world, &cluster.identity, r)) =>
        {
            Ruling::kept("it only shares a VPC, a zone or a role here, and may live in another account")
        }
        Condition::StaleTags if rules.stale_tags => Ruling::new(Verdict::Stale, "only its shared tags are left"),
        Condition::StaleTags => Ruling::kept("only its shared tags are left; --stale-tags removes them"),
        _ => by_dates(cluster, rules, now),
    }
}

/// The first of these resources that has a keep tag, as a reason to keep their cluster.
pub fn keep_tag_among<'a>(resources: impl Iterator<Item = &'a Arc<Resource>>, rules: &Rules) -> Option<String> {
    let resources: Vec<_> = resources.collect();
    rules.keep_tags.iter().find_map(|tag| {
        resources.iter().find(|resource| tag.matches(resource)).map(|resource| format!("{resource} has the tag {tag}"))
    })
}

fn why_kept(cluster: &Cluster, rules: &Rules) -> Option<String> {
    let (maker, is_set) = (cluster.maker, cluster.maker == Maker::Ccoctl);
    let unowned =
        cluster.unowned.iter().find_map(|machine| Some((machine, cluster.identity.unowned_machine(machine)?)));
    Some(match (keep_tag_among(cluster.members(), rules), rules.keeping_name(cluster)) {
        _ if cluster.condition == Condition::WeakLead => "only a VPC's name points to it, which proves nothing".into(),
        (Some(reason), _) => reason,
        (_, Some(pattern)) => format!("its name matches {pattern}"),
        _ if maker.is_managed() => format!("{} manages it", maker.title()),
        _ if let Some((machine, (_, value))) = unowned => {
            format!("it runs on machines that it does not own: {machine} has its key with the value \"{value}\"")
        }
        _ if is_set && !rules.selects(cluster) => "a ccoctl set goes only when --name selects it".into(),
        _ if !rules.names.is_empty() && !rules.selects(cluster) => "its name matches no --name pattern".into(),
        _ if !cluster.own.is_empty() && cluster.own.iter().all(|resource| resource.custodian.is_some()) => {
            "only backups, or volumes restored from them, are left".into()
        }
        _ if !is_set && maker != Maker::Openshift && !rules.made_by.contains(&maker) => {
            format!("its maker is {}, which --made-by does not name", maker.title())
        }
        _ => return None,
    })
}

fn by_dates(cluster: &Cluster, rules: &Rules, now: Timestamp) -> Ruling {
    let expiry = match cluster.expiry(&rules.expiry_tags) {
        Err(tag) => return unreadable(tag),
        Ok(None) => return by_age(cluster, rules, now),
        Ok(Some(expiry)) => expiry,
    };
    let grace = if rules.grace.is_zero() { String::new() } else { format!(", with {} of grace", span(rules.grace)) };
    let subject = if expiry.is_the_clusters { "it" } else { "one of its resources" };
    let reason = if expiry.at < now {
        format!("{subject} expired {} ago{grace}", ago(expiry.at, now))
    } else {
        format!("{subject} expires at {:.0}{grace}", expiry.at)
    };
    let ruling = Ruling::by_time(expiry.at, rules.grace, now, reason);
    if expiry.is_the_clusters {
        return ruling;
    }
    // A date on a snapshot or a volume can only put off what the cluster's age decides.
    let aged = by_age(cluster, rules, now);
    if ruling.verdict == Verdict::Kept && aged.verdict != Verdict::Kept { ruling } else { aged }
}

fn by_age(cluster: &Cluster, rules: &Rules, now: Timestamp) -> Ruling {
    let Some(limit) = rules.older_than else {
        return Ruling::kept("it has no expiry tag, and there is no --older-than");
    };
    let (from, fact) = match (cluster.birth(), cluster.latest_date(&[marks::FIRST_SEEN])) {
        (Some(birth), _) => match birth.oldest {
            Some(kind) => (birth.at, format!("its oldest {kind} is {} old", ago(birth.at, now))),
            None => (birth.at, format!("it is {} old, by the tag {}", ago(birth.at, now), marks::REAPING)),
        },
        (None, Ok(Some(seen))) => (seen, format!("it was first seen {} ago", ago(seen, now))),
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

fn unreadable(NotADate { key, value }: NotADate<'_>) -> Ruling {
    Ruling::new(Verdict::Uncertain, format!("its tag {key}={value} cannot be read as a date"))
}

fn ago(then: Timestamp, now: Timestamp) -> String {
    span(Duration::try_from(now.duration_since(then)).unwrap_or_default())
}
