//! Finds every cluster that has a trace in an account. `list`, `recover` and `reap` all start here.

mod cluster;
pub mod listing;
pub mod matching;
pub mod recover;

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::{join, join_all};
use tagsweep_api::{Cause, Class, Gap, Scope};

pub use cluster::{Cluster, Condition};

use crate::discover::{Look, Scout, World, place};
use crate::failure::{Failure, Result};
use crate::identity::infra_id;
use crate::identity::marks::{self, Stake};

pub struct Inventory {
    pub scout: Arc<Scout>,
    pub world: World,
    /// The regions that were asked for and could be read.
    pub regions: Vec<Arc<str>>,
    /// A glance at each enabled region that was not asked for.
    pub elsewhere: World,
    /// The scopes that could not be read. A failed glance is among them.
    pub unread: Vec<(Scope, Gap)>,
    pub clusters: Vec<Cluster>,
    pub warnings: Vec<String>,
}

impl Inventory {
    /// Looks in the given regions, or in all enabled ones.
    pub async fn take(scout: Arc<Scout>, given: &[String]) -> Result<Inventory> {
        let global = scout.look_at_all([Scope::Zones, Scope::Identity], 0);
        let (regional, global) = join(look_at_regions(&scout, given), global).await;
        let (regional, mut unread) = regional?;
        let (mut world, mut elsewhere, mut warnings) = (World::default(), World::default(), Vec::new());
        for look in regional.into_iter().chain(global) {
            match look.essential_gap() {
                Some(gap) => unread.push((look.scope.clone(), gap.clone())),
                None => warnings
                    .extend(look.gaps().map(|gap| (gap.noun(), gap.problem.clone(), place(&look.scope).to_owned()))),
            }
            if matches!(look.scope, Scope::Presence(_)) { elsewhere.set(look) } else { world.set(look) }
        }
        let regions =
            world.looks().filter(|look| look.essential_gap().is_none()).filter_map(|look| match &look.scope {
                Scope::Region(region) => Some(region.clone()),
                _ => None,
            });
        let regions: Vec<_> = regions.collect();
        if let Some((scope, gap)) = unread.first().filter(|_| regions.is_empty()) {
            return Err(Failure::could_not_look(
                format!("no region could be read, such as {}", place(scope)),
                &gap.problem,
            ));
        }
        let warnings = unread
            .iter()
            .map(|(scope, gap)| format!("could not read {}: {}", place(scope), gap.problem))
            .chain(summarise(warnings));
        let warnings = warnings.chain(passed_over(&world)).collect();
        let mut clusters = find(&world, &elsewhere);
        let in_doubt = clusters.iter_mut().filter(|cluster| {
            let name_is_cut = cluster.domain.is_none() && infra_id::may_be_cut(&cluster.id);
            !cluster.own.is_empty() && (name_is_cut || (!cluster.is_anchored() && !unread.is_empty()))
        });
        join_all(in_doubt.map(|cluster| cluster.read_records(&scout, &world))).await;
        Ok(Inventory { scout, world, regions, elsewhere, unread, clusters, warnings })
    }

    /// A region that a policy forbids is how the account is meant to be. Any other failure leaves the look incomplete.
    pub fn is_complete(&self) -> bool {
        self.unread.iter().all(|(scope, gap)| match scope {
            Scope::Region(_) => gap.problem.cause == Cause::Denied,
            Scope::Presence(_) => true,
            Scope::Zones | Scope::Identity => false,
        })
    }

    pub fn place(&self) -> String {
        let regions =
            if self.regions.len() > 3 { format!("{} regions", self.regions.len()) } else { self.regions.join(", ") };
        format!("account {} ({regions})", self.scout.provider.account())
    }
}

async fn look_at_regions(scout: &Scout, given: &[String]) -> Result<(Vec<Look>, Vec<(Scope, Gap)>)> {
    let (enabled, unread) = match scout.regions().await {
        Ok(enabled) => (enabled, Vec::new()),
        Err(problem) if given.is_empty() => {
            return Err(Failure::could_not_look(
                "could not learn the account's regions; name them with --region",
                &problem,
            ));
        }
        Err(problem) => (
            Vec::new(),
            vec![(Scope::Presence("the other regions".into()), Gap { what: "regions", essential: true, problem })],
        ),
    };
    if let Some(unknown) = given.iter().find(|region| !enabled.is_empty() && !enabled.contains(&region.as_str().into()))
    {
        return Err(Failure::bad_input(format!(
            "the region {unknown} is not enabled for account {}",
            scout.provider.account()
        )));
    }
    let all: BTreeSet<_> = enabled.into_iter().chain(given.iter().map(|region| region.as_str().into())).collect();
    let is_given = |region: &str| given.is_empty() || given.iter().any(|given| given == region);
    let scopes =
        all.into_iter().map(|region| if is_given(&region) { Scope::Region(region) } else { Scope::Presence(region) });
    Ok((scout.look_at_all(scopes, 0).await, unread))
}

/// One warning for each kind, however many regions it failed in.
fn summarise(mut gaps: Vec<(String, tagsweep_api::Problem, String)>) -> Vec<String> {
    gaps.sort_by(|a, b| a.0.cmp(&b.0));
    let warning = |same: &[(String, _, String)]| {
        let places: Vec<_> = same.iter().map(|(.., place)| place).collect();
        format!("could not list {} in {}: {}", same[0].0, crate::words::some_of(&places, 3), same[0].1)
    };
    gaps.chunk_by(|a, b| a.0 == b.0).map(warning).collect()
}

fn passed_over(world: &World) -> Option<String> {
    let unread: Vec<_> =
        world.resources().filter(|resource| resource.tags.is_none()).map(ToString::to_string).collect();
    (!unread.is_empty()).then(|| format!("the tags of these could not be read: {}", crate::words::some_of(&unread, 5)))
}

fn find(world: &World, elsewhere: &World) -> Vec<Cluster> {
    let (mut ids, mut sets, mut leads) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for resource in world.resources() {
        let claims: Vec<_> = marks::claims(resource).filter(|claim| claim.stake != Stake::Mentions).collect();
        let has_key = claims.iter().any(|claim| !claim.in_value && claim.stake == Stake::Owns);
        ids.extend(claims.iter().filter(|claim| !(claim.in_value && has_key)).map(|claim| claim.cluster));
        sets.extend(marks::sets(resource));
        let named = resource.name.strip_suffix("-vpc").filter(|id| infra_id::stem(id).is_some());
        leads.extend(named.filter(|_| resource.class == Class::Network && claims.is_empty()).map(|id| (id, resource)));
    }
    let clusters = ids.iter().flat_map(|id| Cluster::with_id(world, id));
    // With some regions left out, the IAM and DNS of the clusters there are not remnants.
    let clusters = clusters.filter(|cluster| !cluster.regions.is_empty() || cluster.home_among(elsewhere).is_none());
    let leads = leads.into_iter().filter(|(id, _)| !ids.contains(id)).map(|(id, network)| Cluster::lead(id, network));
    clusters.chain(sets.into_iter().filter_map(|name| Cluster::of_set(world, name))).chain(leads).collect()
}
