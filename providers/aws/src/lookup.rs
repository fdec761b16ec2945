//! Finds the kinds whose listings have no tags, without reading the tags of all that an account has of them.
//!
//! The tag index says where to look, and the service itself has the last word. Since the index misses what is new, each
//! service is also asked for what is named or tagged like a cluster. With no index, all is listed and read.

use std::collections::BTreeSet;

use futures::future::join_all;
use tagsweep_api::Listing;
use tagsweep_api::conventions::TagConventions;
use tagsweep_kit::paging::Page;

use crate::conventions::AwsConventions;
use crate::conventions::makers::cluster_api;
use crate::conventions::tags::name_sought_by;
use crate::fault::Category;
use crate::handler::prelude::*;
use crate::lookup_cache::Cached;
use crate::tag_index::{self, Hints};

/// How many items a quick search asks for in one call.
pub const QUICK_PAGE: i32 = 50;
/// A quick search ends after this many pages. An empty page does not end it, since more may follow.
const MOST_PAGES: usize = 10;

/// One page of a quick search: ARNs, and the token of the next page.
pub type Found = Page<String, String>;
pub const NOTHING: Found = Page { items: Vec::new(), next: None };

/// A kind that is read one resource at a time. A resource's id is its ARN.
#[async_trait]
pub trait Lookup: Handler {
    /// One call for what is named or tagged like a cluster. A kind with no such call finds nothing.
    async fn search(&self, _client: &RegionClient, _sought: Sought<'_>, _token: Option<String>) -> Result<Found> {
        Ok(NOTHING)
    }

    /// Whether a search for every cluster gives only what has a cluster's tag.
    fn searches_by_tag(&self) -> bool {
        false
    }

    /// The ARNs of all that may have one of the search's tags.
    async fn list_all(&self, client: &RegionClient, search: &Search) -> Result<Vec<String>>;

    /// The resource with its tags. `None`, or one of the kind's `gone_codes`, if it is gone or scheduled for deletion.
    async fn read(&self, client: &RegionClient, arn: &str) -> Result<Option<Resource>>;

    async fn change_tag(&self, client: &RegionClient, resource: &Resource, change: TagChange<'_>) -> Result;
}

/// What a quick search is for.
#[derive(Clone, Copy)]
pub struct Sought<'a> {
    /// One cluster's infra ID, or a `ccoctl` set's name. `None` for every cluster: the first pages are then taken whole.
    pub name: Option<&'a str>,
    pub search: &'a Search,
}

/// The kinds that are looked up together.
pub type Lookups = &'static [&'static dyn Lookup];

/// What one kind's quick search gave.
pub struct Searched {
    lookup: &'static dyn Lookup,
    arns: Result<Vec<String>>,
}

/// The quick searches. They run beside a scope's other listings, so that they cost no time.
pub async fn search_all(client: &RegionClient, lookups: Lookups, search: &Search) -> Vec<Searched> {
    let client = &client.with_fewer_attempts();
    let searches = lookups
        .iter()
        .map(|&lookup| async move { Searched { lookup, arns: search_one(client, lookup, search).await } });
    join_all(searches).await
}

/// A service is asked again only if it had something of one cluster's. Otherwise the index covers it from then on.
async fn search_one(client: &RegionClient, lookup: &dyn Lookup, search: &Search) -> Result<Vec<String>> {
    let (cache, kind) = (&client.session.lookups, &lookup.resource_type().kind);
    let name = name_sought_by(search);
    let names_no_cluster = name.is_none() && !search.marks.is_empty();
    if names_no_cluster || cache.is_search_over(&client.region, kind) {
        return Ok(Vec::new());
    }
    let arns = or_nothing_if_permanent(first_pages(client, lookup, Sought { name, search }).await)?;
    if arns.is_empty() || name.is_none() {
        cache.end_search(&client.region, kind);
    }
    Ok(arns)
}

async fn first_pages(client: &RegionClient, lookup: &dyn Lookup, sought: Sought<'_>) -> Result<Vec<String>> {
    let (mut arns, mut token) = (Vec::new(), None);
    for _ in 0..MOST_PAGES {
        let page = lookup.search(client, sought, token).await?;
        arns.extend(page.items);
        token = page.next.filter(|next| !next.is_empty());
        if token.is_none() {
            break;
        }
    }
    Ok(arns)
}

/// Few credentials may list these services, so a listing that will always fail is no news. The index shows what they
/// hold or, if it cannot be read, is itself the gap that is reported.
fn or_nothing_if_permanent(listed: Result<Vec<String>>) -> Result<Vec<String>> {
    match listed {
        Err(fault) if fault.is_permanent() => Ok(Vec::new()),
        listed => listed,
    }
}

/// All that says which resources to read, beside the quick searches.
pub struct Leads<'a> {
    pub search: &'a Search,
    /// `None` if the tag index could not be read.
    pub hints: Option<&'a Hints>,
    /// The ARNs that the scope's other resources point to.
    pub arns: Vec<String>,
}

/// Reads what the searches and the leads point to, and adds it to the listing.
pub async fn add_all(client: &RegionClient, searched: Vec<Searched>, leads: &Leads<'_>, listing: &mut Listing) {
    let client = &client.with_fewer_attempts();
    let names = &names_of_clusters(leads.search, &listing.resources);
    let reads = searched.into_iter().map(|Searched { lookup, arns }| async move {
        let is_worth_reading = |arn: &String| {
            !leads.search.marks.is_empty() || lookup.searches_by_tag() || names.iter().any(|name| arn.contains(name))
        };
        let read =
            async { read_kind(client, lookup, arns?.into_iter().filter(is_worth_reading).collect(), leads).await };
        read.await.map_err(|fault| lookup.resource_type().gap(&fault))
    });
    for read in join_all(reads).await {
        match read {
            Ok(resources) => listing.resources.extend(resources),
            Err(gap) => listing.gaps.push(gap),
        }
    }
}

/// In a search for every cluster, what the name of a resource of one of those that are listed would hold.
fn names_of_clusters(search: &Search, resources: &[Resource]) -> BTreeSet<String> {
    if !search.marks.is_empty() {
        return BTreeSet::new();
    }
    let keys = resources.iter().flat_map(Resource::tag_pairs).map(|(key, _)| key);
    let ids: BTreeSet<_> = keys.filter_map(|key| AwsConventions.cluster_of_key(key)).collect();
    let names = ids.into_iter().flat_map(|id| [id.to_owned(), id.replace('.', "-")]);
    names.chain([cluster_api::USER_DATA_PATH.to_owned()]).collect()
}

async fn read_kind(
    client: &RegionClient,
    lookup: &dyn Lookup,
    searched: Vec<String>,
    leads: &Leads<'_>,
) -> Result<Vec<Resource>> {
    let resource_type = lookup.resource_type();
    let mut arns = BTreeSet::from_iter(searched);
    arns.extend(client.session.lookups.arns(&client.region, &resource_type.kind));
    let pointed_to = leads.hints.into_iter().flat_map(Hints::keys).chain(&leads.arns);
    arns.extend(pointed_to.filter(|arn| tag_index::is_of_type(arn, resource_type)).cloned());
    if leads.hints.is_none() {
        arns.extend(or_nothing_if_permanent(lookup.list_all(client, leads.search).await)?);
    }
    let found = each(Vec::from_iter(arns), |arn| async move { read_lead(client, lookup, &arn, leads).await });
    Ok(found.await?.into_iter().flatten().collect())
}

async fn read_lead(
    client: &RegionClient,
    lookup: &dyn Lookup,
    arn: &str,
    leads: &Leads<'_>,
) -> Result<Option<Resource>> {
    let cache = &client.session.lookups;
    let hinted_tags = leads.hints.and_then(|hints| hints.get(arn));
    match cache.get(arn) {
        Cached::JustDeleted => return Ok(None),
        Cached::Read(known) if hinted_tags.is_none_or(|tags| known.tags.as_ref() == Some(tags)) => {
            return Ok(Some(*known));
        }
        Cached::Read(_) | Cached::Unknown => {}
    }
    let kind = &lookup.resource_type().kind;
    match read(client, lookup, arn).await {
        Ok(found) => {
            cache.remember(&client.region, kind, arn, found.clone());
            Ok(found)
        }
        // By the index, it has none of the cluster's tags.
        Err(fault) if fault.is_permanent() && leads.hints.is_some() && hinted_tags.is_none() => Ok(None),
        Err(fault) if fault.is_permanent() => {
            Ok(Some(Resource::new(kind, arn).named(name_in(arn)).unreadable(fault.listing_problem())))
        }
        Err(fault) => Err(fault),
    }
}

/// The resource as it is now, whatever is remembered.
pub async fn read(client: &RegionClient, lookup: &dyn Lookup, arn: &str) -> Result<Option<Resource>> {
    match lookup.read(client, arn).await {
        Err(fault) if fault.has_code(lookup.resource_type().gone_codes) => Ok(None),
        read => read,
    }
}

/// The outcome of a call that schedules a deletion. AWS refuses to do so twice, as when the first reply was lost.
pub async fn scheduled<T>(client: &RegionClient, lookup: &dyn Lookup, arn: &str, reply: Result<T>) -> Result<Outcome> {
    match reply.map(done) {
        Err(fault) if fault.category == Category::Refused && read(client, lookup, arn).await?.is_none() => {
            Ok(Outcome::Done)
        }
        outcome => outcome,
    }
}

/// What follows the type in an ARN.
pub fn name_in(arn: &str) -> &str {
    tag_index::parse(arn).map_or(arn, |arn| arn.name)
}
