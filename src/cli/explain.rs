//! `tagsweep explain`: finds one resource, and makes the plan of each cluster that it has to do with.

use std::collections::HashSet;
use std::sync::Arc;

use futures::future::join_all;
use tagsweep_api::{Detail, Resource, Scope, is_under};

use super::args::ExplainArgs;
use super::context::Context;
use super::find;
use crate::destroy::{Destroyer, GlobalListing, Managed};
use crate::discover::Protections;
use crate::failure::{Exit, Failure, Result};
use crate::guards::{self, Overrule};
use crate::inventory::Inventory;
use crate::model::{Abort, Cluster, Condition, Listings, Observer, RunFacts, ScopeListing, Tick};
use crate::ownership;
use crate::report::destroy::Report;
use crate::report::explain::{Explanation, Tie};
use crate::terminal::{Progress, Scale};

pub async fn run(context: &Context<'_>, args: &ExplainArgs) -> Result<Exit> {
    let words = context.words();
    let inventory = find::inventory_in(context, &*context.open_cloud(None).await?, &args.place).await?;
    let is_an_id_in_any_case = context.conventions().ids_ignore_case() && args.id.contains('/');
    let asked = if is_an_id_in_any_case { args.id.to_lowercase() } else { args.id.clone() };
    let listings = context.in_time(with_records_named(&inventory, &asked)).await?;
    let resource = find_resource(context, &inventory, &listings, &asked)?;

    let headline = format!("planning around {}", words.resource(&resource));
    let progress = Progress::start(context.terminal, words, &headline, Scale::Accounts);
    let mut ties = Vec::new();
    // A cluster in a region that was not asked for may own a global resource.
    let clusters = inventory.clusters.iter().chain(&inventory.outside);
    for cluster in clusters.filter(|cluster| cluster.condition != Condition::WeakLead) {
        let ownership = ownership::decide(&listings, &cluster.target(), &RunFacts::default());
        let decision = ownership.decisions.get(&resource.id);
        let uses_its_resources = resource.links.iter().any(|link| ownership.deletes(&link.to));
        if decision.is_some() || uses_its_resources {
            let plan = match plan(context, &inventory, cluster, &progress).await {
                Err(abort @ (Abort::Interrupted | Abort::TimedOut)) => return Err(words.failure(&abort)),
                plan => context.worded(plan),
            };
            ties.push(Tie::of(cluster, &resource.id, decision, &plan));
        }
    }
    drop(progress);

    let explanation =
        Explanation::new(inventory.account(), &resource, ties, words.warnings(&inventory.warnings()), words);
    context.print(&explanation, &explanation.page());
    Ok(if inventory.is_complete() { Exit::Done } else { Exit::Incomplete })
}

/// An inventory holds no DNS records. This adds those of the zones that a record with this name or ID may be in.
async fn with_records_named(inventory: &Inventory, asked: &str) -> Listings {
    let (mut listings, name) = (inventory.listings.clone(), asked.trim_end_matches('.').to_lowercase());
    let Some(dns) = inventory.listings.of_scope(&Scope::Zones) else { return listings };
    let may_hold_it = |zone: &Resource| is_under(&name, &zone.name) || asked.contains(&*zone.id);
    let zones = dns.resources().filter(|zone| matches!(zone.detail, Detail::Zone { .. }) && may_hold_it(zone));
    let records = join_all(zones.map(|zone| inventory.lister.records(zone, None, Tick::START))).await;
    listings.set(ScopeListing { scope: Scope::Zones, indexes: [dns.indexes.clone(), records].concat() });
    listings
}

/// By its ID or, if that fits none, by a name that fits one. A cloud's long form of an ID ends in either.
fn find_resource(
    context: &Context<'_>,
    inventory: &Inventory,
    listings: &Listings,
    asked: &str,
) -> Result<Arc<Resource>> {
    let words = context.words();
    let ending = asked.rsplit(['/', ':']).next().filter(|_| asked.contains(':')).unwrap_or(asked);
    if let Some(resource) = listings.get(asked).or(listings.get(ending)) {
        return Ok(resource.clone());
    }
    let is_end_of_url =
        |resource: &&Arc<Resource>| asked.strip_suffix(&*resource.id).is_some_and(|start| start.ends_with('/'));
    if let Some(resource) = listings.resources().find(is_end_of_url) {
        return Ok(resource.clone());
    }
    let mut named: Vec<_> =
        listings.resources().filter(|resource| resource.name == ending.trim_end_matches('.')).collect();
    if named.is_empty() {
        named.extend(listings.resources().filter(|resource| resource.id.rsplit('/').next() == Some(ending)));
    }
    match named[..] {
        [only] => Ok(only.clone()),
        [] => {
            let place = words.searched(inventory.account(), &inventory.regions);
            let listed_in_part = format!("of some kinds, tagsweep lists only what has a cluster's {}", words.nouns.tag);
            Err(Failure::new(Exit::CouldNotLook, format!("found no resource \"{asked}\" in {place}"))
                .because((!words.conventions.lists_all_regions_at_once()).then_some(listed_in_part))
                .because(words.warnings(&inventory.warnings()))
                .remedy(if words.conventions.has_regions() { "Check the ID and the region." } else { "Check the ID." }))
        }
        _ => Err(Failure::refused(format!("{} resources have the name \"{asked}\"", named.len()))
            .because(named.iter().map(|resource| format!("{} {}", words.kind(resource.kind.name), resource.id)))
            .remedy("Name one by its ID.")),
    }
}

/// The plan of a destroy with no flags.
async fn plan(
    context: &Context<'_>,
    inventory: &Inventory,
    cluster: &Cluster,
    observer: &dyn Observer,
) -> std::result::Result<Report, Abort> {
    let destroyer = Destroyer {
        lister: &inventory.lister,
        audit: None,
        target: Arc::new(cluster.target()),
        managed: Managed::Refuse,
        presumed_gone: HashSet::new(),
        limits: &context.limits(),
        observer,
    };
    let mut checked = destroyer.check(Tick::START, GlobalListing::Await).await?;
    checked.warnings.extend(guards::check_reprieve(&destroyer.target, &checked.state.ownership, &Overrule::Any)?);
    destroyer.read_protection(&mut checked, &Protections::default(), |_| true).await?;
    Ok(Report::of(&destroyer.dry_run(checked), &[]))
}
