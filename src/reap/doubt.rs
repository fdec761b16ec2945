//! Finds what the reaper could not see, or may have misread, and what might have kept a cluster.

use tagsweep_api::{Cause, Scope};

use super::verdict::{Caveat, Grounds, Verdict};
use crate::discover::{Look, place};
use crate::gaps;
use crate::identity::maker::Maker;
use crate::inventory::{Cluster, REGIONS};
use crate::ownership::is_named_like;

/// Why a cluster's verdict cannot be relied on.
pub struct Doubt {
    pub reason: String,
    pub caveat: Option<Caveat>,
}

impl Doubt {
    fn unread(reason: String) -> Doubt {
        Doubt { reason, caveat: Some(Caveat::Unread) }
    }
}

/// `verdict` is what the rules alone say.
pub fn find(grounds: Grounds<'_>, cluster: &Cluster, verdict: Verdict) -> Option<Doubt> {
    if verdict == Verdict::Kept {
        // Such a gap would hold up every cluster that falls due, so it is told before the first one does.
        return unlisted_kind(grounds, cluster);
    }
    let checks = [home_elsewhere, unread_region, unlisted_kind, unread_tags, nearly_kept];
    checks.iter().find_map(|check| check(grounds, cluster))
}

fn home_elsewhere(grounds: Grounds<'_>, cluster: &Cluster) -> Option<Doubt> {
    let region = cluster.home_among(&grounds.inventory.elsewhere)?;
    Some(Doubt { reason: format!("it has machines or a VPC in {region}, which this run does not cover"), caveat: None })
}

fn unread_region(grounds: Grounds<'_>, cluster: &Cluster) -> Option<Doubt> {
    grounds.inventory.unread.iter().find_map(|(scope, gap)| {
        let region = place(scope);
        let name = if gap.what == REGIONS { REGIONS } else { region };
        let is_permanent = gaps::is_permanent(&gap.problem);
        let is_accepted = is_permanent && grounds.accepted_gaps.iter().any(|accepted| accepted == name);
        let subject = if cluster.maker == Maker::Ccoctl { "a cluster that uses it" } else { "it" };
        let reason = format!("{subject} may live in {region}, which could not be read");
        if cluster.regions.iter().any(|own| **own == *region) {
            return Some(Doubt::unread(format!(
                "it has resources in {region}, which could not be read: {}",
                gap.problem
            )));
        }
        if cluster.named_regions.contains(region) {
            return Some(Doubt { reason, caveat: (!is_accepted).then_some(Caveat::Unread) });
        }
        // A cluster with a trace in a region that we can read is taken not to live in one that a policy forbids.
        // A set's bucket is no such trace: its cluster may be anywhere.
        let has_trace = !cluster.regions.is_empty() && cluster.maker != Maker::Ccoctl;
        if cluster.is_anchored() || is_accepted || (has_trace && gap.problem.cause == Cause::Denied) {
            return None;
        }
        Some(Doubt::unread(if is_permanent { format!("{reason}; {}", offer(name)) } else { reason }))
    })
}

fn unlisted_kind(grounds: Grounds<'_>, cluster: &Cluster) -> Option<Doubt> {
    let Grounds { inventory, world, accepted_gaps, .. } = grounds;
    let may_hold_its_resources = |look: &&Look| match &look.scope {
        // A region that could not be read at all has been dealt with.
        Scope::Region(region) => {
            look.essential_gap().is_none() && (cluster.regions.is_empty() || cluster.regions.contains(region))
        }
        _ => true,
    };
    let mut looks = world.looks().filter(may_hold_its_resources);
    let unlisted = looks.find_map(|look| gaps::hiding_tags(look, &*inventory.scout.provider, accepted_gaps))?;
    let reason =
        format!("{} in {} could not be listed, and may hide a keep tag", unlisted.gap.noun(), place(unlisted.scope));
    Some(Doubt::unread(if unlisted.is_permanent() { format!("{reason}; {}", offer(unlisted.name())) } else { reason }))
}

fn offer(name: &str) -> String {
    format!("--accept-gap {name} accepts that")
}

fn unread_tags(grounds: Grounds<'_>, cluster: &Cluster) -> Option<Doubt> {
    let mut unread = grounds.world.resources().filter(|resource| resource.tags.is_none());
    let hidden = unread.find(|r| is_named_like(&cluster.id, r) || Some(&r.name) == cluster.domain.as_ref())?;
    Some(Doubt::unread(format!("the tags of {hidden} could not be read")))
}

fn nearly_kept(grounds: Grounds<'_>, cluster: &Cluster) -> Option<Doubt> {
    grounds.rules.keep_tags.iter().find_map(|tag| {
        let (resource, near) = cluster.own.iter().find_map(|resource| Some((resource, tag.near_miss(resource)?)))?;
        let reason = format!("{resource} has the tag {near}, which is nearly the keep tag {tag}");
        Some(Doubt { reason, caveat: Some(Caveat::NearlyKept(tag.clone())) })
    })
}
