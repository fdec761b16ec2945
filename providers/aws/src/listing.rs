//! Lists a scope: all its kinds at once, then the links between them. A kind that fails is a gap, never an empty list.

use std::sync::Arc;

use futures::future::{join, join_all, join3};
use tagsweep_api::{Gap, Listing, Scope, Search};

use crate::arn::Location;
use crate::fault::Result;
use crate::handler::{Handler, Query, ScopeListing};
use crate::kinds;
use crate::lookup::{self, Candidates};
use crate::s3::bucket;
use crate::session::{RegionClient, Session};
use crate::tag_index::{self, Hints};
use crate::{eks, rds, route53};

/// `zone_session` is the account that holds a shared hosted zone, if one was named.
pub async fn list_scope(
    session: &Arc<Session>,
    zone_session: Option<&Arc<Session>>,
    scope: &Scope,
    search: &Search,
) -> Listing {
    let mut listing = match scope {
        Scope::Region(region) => list_with_tag_index(&session.client(region), search, Location::Regional).await,
        Scope::Presence(region) => list_kinds(&session.client(region), kinds::PRESENCE, Query::Tagged(search)).await,
        Scope::Identity => list_with_tag_index(&session.iam_client(), search, Location::Global).await,
        Scope::Zones => list_zones(session, zone_session, search).await,
    };
    if let Scope::Region(region) | Scope::Presence(region) = scope {
        set_region(&mut listing, region);
    }
    listing
}

/// Leaves out the rare kinds that nothing points to, and the buckets that neither their names nor the tag index tie
/// to the cluster. If the index cannot be read, it leaves out none of these. In a large cluster it may also lack
/// resources that can only be named, as those of unknown kinds, which the next full listing has.
///
/// If buckets can be listed, the cluster's have an obstacle until `list_rest` asks whether CloudFront serves them.
pub async fn list_preliminary(client: &RegionClient, search: &Search) -> Listing {
    let is_not_bucket = |handler: &&dyn Handler| *handler.resource_type() != bucket::TYPE;
    let other_kinds: Vec<_> = kinds::REGIONAL.iter().copied().filter(is_not_bucket).collect();
    let (mut listing, buckets, hints) = join3(
        list_kinds(client, &other_kinds, Query::All(search)),
        bucket::PartlyRead::list(client, search),
        tag_index::preliminary_hints(client, search),
    )
    .await;

    match async { buckets?.with_hinted(client, search, hints.as_ref().ok()).await }.await {
        Ok(buckets) => listing.resources.extend(buckets),
        Err(fault) => listing.gaps.push(bucket::TYPE.gap(&fault)),
    }
    let candidates = add_databases(client, search, hints.as_ref().ok(), &mut listing).await;
    let mut lookups = kinds::REGIONAL_LOOKUPS.to_vec();
    lookups.retain(|lookup| candidates.may_include(lookup.resource_type()));
    lookup::add_all(client, lookup::search_all(client, &lookups, search).await, &candidates, &mut listing).await;
    finish(client, search, hints, &mut listing).await;
    set_region(&mut listing, &client.region);
    listing
}

/// Every bucket, and what the quick searches find. The preliminary listing has dealt with the tag index.
pub async fn list_rest(client: &RegionClient, search: &Search) -> Listing {
    let (mut listing, searched) = join(
        list_kinds(client, &[&bucket::Bucket], Query::All(search)),
        lookup::search_all(client, kinds::REGIONAL_LOOKUPS, search),
    )
    .await;
    let candidates = Candidates { search, hints: Some(&Hints::new()), arns: Vec::new() };
    lookup::add_all(client, searched, &candidates, &mut listing).await;
    // As in a full listing, the index stands in for buckets that may not be listed.
    bucket::fall_back(client, search, Vec::new(), &mut listing).await;
    set_region(&mut listing, &client.region);
    listing
}

fn set_region(listing: &mut Listing, region: &Arc<str>) {
    listing.resources.iter_mut().for_each(|resource| resource.region = Some(region.clone()));
}

async fn list_zones(session: &Arc<Session>, zone_session: Option<&Arc<Session>>, search: &Search) -> Listing {
    let mut listing = list_kinds(&session.route53_client(), kinds::DNS, Query::All(search)).await;
    if let Some(other) = zone_session.filter(|other| other.account() != session.account()) {
        let remote = list_kinds(&other.route53_client(), kinds::DNS, Query::All(search)).await;
        listing.resources.extend(remote.resources.into_iter().map(route53::in_other_account));
        listing.gaps.extend(remote.gaps);
    }
    listing
}

/// Lists the kinds that are always listed, and adds what the tag index and those listings point to.
async fn list_with_tag_index(client: &RegionClient, search: &Search, location: Location) -> Listing {
    let (handlers, lookups) = match location {
        Location::Regional => (kinds::REGIONAL, kinds::REGIONAL_LOOKUPS),
        Location::Global => (kinds::IDENTITY, kinds::GLOBAL_LOOKUPS),
    };
    let from_services = list_kinds(client, handlers, Query::All(search));
    let from_index = tag_index::hints(client, search, location);
    let (mut listing, hints, searched) =
        join3(from_services, from_index, lookup::search_all(client, lookups, search)).await;

    let candidates = match location {
        Location::Regional => add_databases(client, search, hints.as_ref().ok(), &mut listing).await,
        Location::Global => Candidates { search, hints: hints.as_ref().ok(), arns: Vec::new() },
    };
    lookup::add_all(client, searched, &candidates, &mut listing).await;
    finish(client, search, hints, &mut listing).await;
    listing
}

/// Adds a region's databases. Returns all that then points to the kinds which are read one by one.
async fn add_databases<'a>(
    client: &RegionClient,
    search: &'a Search,
    hints: Option<&'a Hints>,
    listing: &mut Listing,
) -> Candidates<'a> {
    rds::add_databases(client, search, hints, listing).await;
    let wanted = || listing.resources.iter().filter(|resource| Query::All(search).wants(resource));
    Candidates { search, hints, arns: [rds::subnet_groups(wanted()), eks::log_groups(client, wanted())].concat() }
}

/// Once every kind is in the listing: links them, and adds what only the tag index shows.
async fn finish(client: &RegionClient, search: &Search, hints: Result<Hints>, listing: &mut Listing) {
    rds::link_subnet_groups(search, &mut listing.resources);

    match hints {
        Ok(hints) => tag_index::add_unlisted(client, search, hints, listing).await,
        Err(fault) => {
            listing.gaps.push(Gap { what: Gap::TAG_INDEX, essential: false, problem: fault.listing_problem() })
        }
    }
    tag_index::note_keys(client, search, listing.resources.iter().flat_map(|resource| &resource.tags));
}

async fn list_kinds(client: &RegionClient, handlers: &[&'static dyn Handler], query: Query<'_>) -> Listing {
    let listings = handlers.iter().map(|handler| async move {
        // A rare kind's failure stops no destroy, so the others should not wait long for it.
        let client = if handler.resource_type().rare { client.with_fewer_attempts() } else { client.clone() };
        handler.list(&client, query).await
    });
    let results = join_all(listings).await;

    let total = results.iter().flatten().map(Vec::len).sum();
    let mut scope = ScopeListing { resources: Vec::with_capacity(total), gaps: Vec::new() };
    for (handler, result) in handlers.iter().zip(results) {
        match result {
            Ok(resources) => scope.resources.extend(resources.into_iter().filter(|resource| !resource.id.is_empty())),
            Err(fault) => scope.gaps.push(handler.resource_type().gap(&fault)),
        }
    }
    handlers.iter().for_each(|handler| handler.relate(&mut scope));
    Listing { resources: scope.resources, gaps: scope.gaps }
}
