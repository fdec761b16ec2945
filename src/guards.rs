//! The checks that stand between a plan and its first write.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures::future::join_all;
use tagsweep_api::{Class, Resource, Scope, State};

use crate::discover::{Scout, World, place};
use crate::failure::{Failure, Result};
use crate::identity::maker::Maker;
use crate::identity::marks::Stake;
use crate::identity::{Identity, infra_id};
use crate::ownership::{Judgement, Target, Verdict};
use crate::words::some_of;

pub fn check_account(found: &str, named: Option<&str>) -> Result {
    match named {
        Some(named) if named != found => {
            Err(Failure::refused(format!("the credentials are for account {found}, not {named}"))
                .remedy("Choose other credentials, such as with --profile, or correct the account."))
        }
        _ => Ok(()),
    }
}

pub fn check_unmanaged(target: &Target, judgement: &Judgement) -> Result {
    let own = judgement.items.values().filter(|judged| matches!(judged.verdict, Verdict::Owned | Verdict::Spared));
    let marked = own.filter_map(|judged| Some((Maker::marked_on(&judged.resource)?, &judged.resource)));
    match marked.filter(|(maker, _)| maker.is_managed()).min_by_key(|(maker, _)| *maker) {
        Some((maker, resource)) => {
            Err(Failure::refused(format!("{} is managed by {}", target.identity.label(), maker.title()))
                .because([format!("{resource} has that service's tags")])
                .remedy("Delete it through that service. To sweep up what the service has left, pass --allow-managed."))
        }
        None => Ok(()),
    }
}

fn has_presence<'a>(identity: &Identity, mut resources: impl Iterator<Item = &'a Arc<Resource>>) -> bool {
    resources.any(|r| {
        matches!(r.class, Class::Machine | Class::Network) && r.state != State::Going && identity.matching(r).is_some()
    })
}

/// Refuses to pull a cluster's IAM and DNS from under machines in another region.
/// Returns a region that holds a namesake, as only clusters with no random ID can have.
pub async fn check_region(
    scout: &Scout,
    world: &World,
    target: &Target,
    judgement: &Judgement,
    warnings: &mut Vec<String>,
) -> Result<Option<Arc<str>>> {
    let identity = &target.identity;
    let is_here = has_presence(identity, world.resources());
    if is_here && identity.infra_id().and_then(infra_id::stem).is_some() {
        return Ok(None);
    }
    let others = scout.regions().await.unwrap_or_else(|problem| {
        warnings.push(format!("could not check whether the cluster lives in another region: {problem}"));
        Vec::new()
    });
    let named = judgement.named_regions();
    let others: BTreeSet<_> = others.into_iter().chain(named.iter().cloned()).collect();
    let others = others.into_iter().filter(|region| !target.regions.contains(region));
    let looks = scout.look_at_all(others.map(Scope::Presence), 0).await;
    let unread: Vec<_> =
        looks.iter().filter(|look| look.essential_gap().is_some()).map(|look| place(&look.scope)).collect();
    if let Some(region) = unread.iter().find(|region| !is_here && named.contains(**region)) {
        return Err(Failure::refused(format!("{} may live in {region}, which could not be read", identity.label()))
            .because(["its DNS records point at load balancers there, and it has no instance or VPC elsewhere"])
            .remedy(format!("Use credentials that can read {region}, and name that region.")));
    }
    if !unread.is_empty() {
        warnings.push(format!("could not check whether the cluster lives in {}", some_of(&unread, 6)));
    }
    match looks.iter().find(|look| has_presence(identity, look.resources())).map(|look| place(&look.scope)) {
        Some(region) if !is_here => Err(Failure::refused(format!("{} lives in {region}", identity.label()))
            .because(
                [format!("it has no instance or VPC in {}", some_of(&target.regions, 6))]
                    .into_iter()
                    .filter(|_| !target.regions.is_empty()),
            )
            .because(["its IAM and DNS resources are global, and the cluster still needs them"])
            .remedy(format!("Name the region {region} instead, then run this command again."))),
        region => Ok(region.map(Arc::from)),
    }
}

/// Where another cluster's tag stands in the way.
pub struct Conflict {
    pub resource: Arc<Resource>,
    stake: Stake,
}

/// By cluster: its tags on what would be deleted, or on anything in a network that would be.
pub fn conflicts(world: &World, target: &Target, judgement: &Judgement) -> BTreeMap<String, Vec<Conflict>> {
    let networks = judgement.doomed().filter(|resource| resource.class == Class::Network);
    let members =
        networks.flat_map(|network| world.members(&network.id)).filter(|member| !judgement.is_doomed(&member.id));
    let mut found: BTreeMap<String, Vec<Conflict>> = BTreeMap::new();
    for resource in judgement.doomed().chain(members) {
        for claim in target.identity.rivals(resource) {
            let conflicts = found.entry(claim.cluster.to_owned()).or_default();
            if conflicts.last().is_none_or(|last| last.resource.id != resource.id) {
                conflicts.push(Conflict { resource: resource.clone(), stake: claim.stake });
            }
        }
    }
    found
}

/// Whether the world shows something of the cluster's. A hint from the tag index, which has an obstacle, may be a ghost.
pub fn owns_anything(world: &World, cluster: &str) -> bool {
    let identity = Identity::of_cluster(cluster);
    let mut tagged = identity.maps().iter().flat_map(|map| map.keys()).flat_map(|key| world.with_key(key));
    tagged
        .any(|r| identity.matching(r).is_some() && r.state != State::Going && (r.kind.taggable || r.obstacle.is_none()))
}

/// Whether a cluster owns anything, or we could not look. The world must include IAM.
/// Other regions are asked only when `far`: what is regional is borrowed from within its region.
pub async fn is_living(scout: &Scout, world: &World, cluster: &str, far: bool) -> bool {
    let is_hidden =
        |resource: &Arc<Resource>| resource.tags.is_none() && resource.name.starts_with(infra_id::name_prefix(cluster));
    if owns_anything(world, cluster)
        || world.looks().any(|look| look.essential_gap().is_some())
        || world.resources().any(is_hidden)
    {
        return true;
    }
    if !far {
        return false;
    }
    let Ok(regions) = scout.regions().await else { return true };
    let identity = Identity::of_cluster(cluster);
    let search = identity.search();
    let scopes: Vec<_> =
        regions.into_iter().filter(|r| world.look(&Scope::Region(r.clone())).is_none()).map(Scope::Presence).collect();
    let listings = join_all(scopes.iter().map(|scope| scout.provider.list(scope, &search))).await;
    listings
        .iter()
        .any(|listing| !listing.gaps.is_empty() || listing.resources.iter().any(|r| identity.matching(r).is_some()))
}

pub fn refuse_for(target: &Target, cluster: &str, conflicts: &[Conflict]) -> Failure {
    let verb = |conflict: &Conflict| if conflict.stake == Stake::Owns { "owns" } else { "shares" };
    let details =
        conflicts.iter().take(5).map(|conflict| format!("{cluster} {} {}", verb(conflict), conflict.resource));
    Failure::refused(format!("another cluster, {cluster}, depends on resources of {}", target.identity.label()))
        .because(details.chain((conflicts.len() > 5).then(|| format!("and {} more", conflicts.len() - 5))))
        .remedy(format!(
            "Destroy it first (tagsweep destroy --cluster {cluster}), or remove its tags if they are wrong."
        ))
}
