//! Finds every cluster that has a trace in an account. `list`, `recover` and `reap` all start here.

mod cluster;
mod dates;
pub mod listing;
pub mod matching;
mod reaping;
pub mod recover;

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::{join, join_all};
use tagsweep_api::{Cause, Class, Gap, Problem, Scope};
use tokio::time::{Instant, timeout_at};

pub use cluster::{Cluster, Condition};
pub use dates::NotADate;
pub use reaping::Reaping;

use crate::discover::{Look, Scout, Unlisted, World, place};
use crate::failure::{Failure, Result};
use crate::gaps;
use crate::identity::infra_id;
use crate::identity::marks::{self, Claim, Stake};

/// The `what` of the list of enabled regions.
pub const REGIONS: &str = "regions";

/// Every cluster of an account, and how much of the account could be read.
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
    /// The clusters that live in regions which were not asked for.
    pub outside: Vec<Cluster>,
    pub warnings: Vec<String>,
}

impl Inventory {
    /// Looks in the given regions, or in all enabled ones.
    pub async fn take(scout: Arc<Scout>, given: &[String], deadline: Instant) -> Result<Inventory> {
        let global = scout.look_at_all([Scope::Zones, Scope::Identity], 0);
        let (regional, global) = join(look_at_regions(&scout, given, deadline), global).await;
        let (regional, mut unread) = regional?;
        let (mut world, mut elsewhere) = (World::default(), World::default());
        for look in regional.into_iter().chain(global) {
            unread.extend(look.essential_gap().map(|gap| (look.scope.clone(), gap.clone())));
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
        let failures = unread.iter().map(|(scope, gap)| format!("could not read {}: {}", place(scope), gap.problem));
        let warnings = failures.chain(gaps::warnings(lesser_gaps(&world))).chain(passed_over(&world)).collect();
        // With some regions left out, the IAM and DNS of the clusters there are not remnants.
        let (mut outside, mut clusters): (Vec<_>, Vec<_>) =
            find(&world).into_iter().partition(|c| c.regions.is_empty() && c.home_among(&elsewhere).is_some());
        let known: BTreeSet<_> = outside.iter().map(|cluster| cluster.id.clone()).collect();
        outside.extend(find(&elsewhere).into_iter().filter(|cluster| !known.contains(&cluster.id)));
        let in_doubt = clusters.iter_mut().filter(|cluster| {
            let name_is_cut = cluster.domain.is_none() && infra_id::may_be_cut(&cluster.id);
            !cluster.own.is_empty() && (name_is_cut || (!cluster.is_anchored() && !unread.is_empty()))
        });
        join_all(in_doubt.map(|cluster| cluster.read_records(&scout, &world))).await;
        Ok(Inventory { scout, world, regions, elsewhere, unread, clusters, outside, warnings })
    }

    /// A region that a policy forbids is how the account is meant to be. Any other failure leaves the look incomplete.
    pub fn is_complete(&self) -> bool {
        let is_forbidden = |(scope, gap): &(Scope, Gap)| match scope {
            Scope::Region(_) => gap.problem.cause == Cause::Denied,
            Scope::Presence(_) => true,
            Scope::Zones | Scope::Identity => false,
        };
        self.unread.iter().all(is_forbidden) && lesser_gaps(&self.world).all(|unlisted| unlisted.is_permanent())
    }

    pub fn place(&self) -> String {
        let regions =
            if self.regions.len() > 3 { format!("{} regions", self.regions.len()) } else { self.regions.join(", ") };
        format!("account {} ({regions})", self.scout.provider.account())
    }
}

async fn look_at_regions(scout: &Scout, given: &[String], deadline: Instant) -> Result<(Vec<Look>, Vec<(Scope, Gap)>)> {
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
            vec![(Scope::Presence("the other regions".into()), Gap { what: REGIONS, essential: true, problem })],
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
    // A region that hangs must leave the others time to be dealt with.
    let half_way = deadline - (deadline - Instant::now()) / 2;
    let look = async |scope: Scope| {
        timeout_at(half_way, scout.look(scope.clone(), 0)).await.unwrap_or_else(|_| {
            let problem = Problem::new(Cause::Unavailable, "its listings had not ended after half of --timeout");
            Look::failed(scope, Gap { what: "its resources", essential: true, problem })
        })
    };
    Ok((join_all(scopes.map(look)).await, unread))
}

/// The failed listings of the scopes that could otherwise be read.
fn lesser_gaps(world: &World) -> impl Iterator<Item = Unlisted<'_>> {
    world.looks().filter(|look| look.essential_gap().is_none()).flat_map(Look::unlisted)
}

fn passed_over(world: &World) -> Option<String> {
    let unread: Vec<_> =
        world.resources().filter(|resource| resource.tags.is_none()).map(ToString::to_string).collect();
    (!unread.is_empty()).then(|| format!("the tags of these could not be read: {}", crate::words::some_of(&unread, 5)))
}

fn find(world: &World) -> Vec<Cluster> {
    let (mut ids, mut sets, mut leads) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for resource in world.resources() {
        // A machine shows that its cluster runs, whatever the key's value is.
        let counts =
            |claim: &Claim<'_>| claim.stake != Stake::Mentions || (resource.class == Class::Machine && !claim.in_value);
        let claims: Vec<_> = marks::claims(resource).filter(counts).collect();
        let has_key = claims.iter().any(|claim| !claim.in_value && claim.stake == Stake::Owns);
        ids.extend(claims.iter().filter(|claim| !(claim.in_value && has_key)).map(|claim| claim.cluster));
        sets.extend(marks::sets(resource));
        let named = resource.name.strip_suffix("-vpc").filter(|id| infra_id::stem(id).is_some());
        leads.extend(named.filter(|_| resource.class == Class::Network && claims.is_empty()).map(|id| (id, resource)));
    }
    let clusters = ids.iter().flat_map(|id| Cluster::with_id(world, id));
    let leads = leads.into_iter().filter(|(id, _)| !ids.contains(id)).map(|(id, network)| Cluster::lead(id, network));
    clusters.chain(sets.into_iter().filter_map(|name| Cluster::of_set(world, name))).chain(leads).collect()
}
