//! The quick searches, which ask each service for what is named or tagged like a cluster.

use std::collections::BTreeSet;

use futures::future::join_all;
use tagsweep_api::conventions::TagConventions;
use tagsweep_kit::paging::Page;

use super::Lookup;
use crate::conventions::AwsConventions;
use crate::conventions::makers::{self, cluster_api};
use crate::conventions::tags::name_sought_by;
use crate::handler::prelude::*;

/// How many items a quick search asks for in one call.
pub const QUICK_PAGE: i32 = 50;
/// A quick search ends after this many pages. An empty page does not end it, since more may follow.
const MOST_PAGES: usize = 10;

/// One page of a quick search: ARNs, and the token of the next page.
pub type ArnPage = Page<String, String>;
pub const EMPTY_PAGE: ArnPage = Page { items: Vec::new(), next: None };

/// What a service is asked for.
#[derive(Clone, Copy)]
pub struct SearchTerms<'a> {
    /// One cluster's infra ID, or a `ccoctl` set's name. `None` for every cluster: the first pages are then taken whole.
    pub name: Option<&'a str>,
    pub search: &'a Search,
}

/// Whose resources a listing is for.
#[derive(Clone, Copy, PartialEq)]
enum SearchFor<'a> {
    OneCluster(&'a str),
    /// As in `list` and `reap`.
    EveryCluster,
    /// Tags that give no name to search by.
    OtherTags,
}

impl SearchFor<'_> {
    fn of(search: &Search) -> SearchFor<'_> {
        match name_sought_by(search) {
            Some(name) => SearchFor::OneCluster(name),
            None if search.marks.is_empty() => SearchFor::EveryCluster,
            None => SearchFor::OtherTags,
        }
    }
}

/// What one kind's quick search gave.
pub struct SearchResult {
    pub lookup: &'static dyn Lookup,
    pub arns: Result<Vec<String>>,
}

/// The searches run beside a scope's other listings, so that they cost no time.
pub async fn search_all(client: &RegionClient, lookups: &[&'static dyn Lookup], search: &Search) -> Vec<SearchResult> {
    let client = &client.with_fewer_attempts();
    let searches = lookups
        .iter()
        .map(|&lookup| async move { SearchResult { lookup, arns: search_one(client, lookup, search).await } });
    join_all(searches).await
}

/// A service is asked again only if it had something of one cluster's. Otherwise the index covers it from then on,
/// until the searches are resumed.
async fn search_one(client: &RegionClient, lookup: &dyn Lookup, search: &Search) -> Result<Vec<String>> {
    let (cache, kind) = (&client.session.lookups, &lookup.resource_type().kind);
    let name = match SearchFor::of(search) {
        _ if cache.is_search_over(&client.region, kind) => return Ok(Vec::new()),
        SearchFor::OtherTags => return Ok(Vec::new()),
        SearchFor::OneCluster(name) => Some(name),
        SearchFor::EveryCluster => None,
    };
    let arns = match first_pages(client, lookup, SearchTerms { name, search }).await {
        // The search only adds to the index. Few credentials may make it, and a service refuses a name that it forbids.
        Err(fault) if fault.will_recur() => Vec::new(),
        searched => searched?,
    };
    if arns.is_empty() || name.is_none() {
        cache.end_search(&client.region, kind);
    }
    Ok(arns)
}

async fn first_pages(client: &RegionClient, lookup: &dyn Lookup, terms: SearchTerms<'_>) -> Result<Vec<String>> {
    let (mut arns, mut token) = (Vec::new(), None);
    for _ in 0..MOST_PAGES {
        let page = lookup.search(client, terms, token).await?;
        arns.extend(page.items);
        token = page.next.filter(|next| !next.is_empty());
        if token.is_none() {
            break;
        }
    }
    Ok(arns)
}

/// A search for every cluster gives all that a service has. This drops what is named after none of those in `listed`.
pub fn drop_unrelated(results: &mut [SearchResult], search: &Search, listed: &[Resource]) {
    if SearchFor::of(search) != SearchFor::EveryCluster {
        return;
    }
    let keys = listed.iter().flat_map(Resource::tag_pairs).map(|(key, _)| key);
    let ids: BTreeSet<_> = keys.filter_map(|key| AwsConventions.cluster_of_key(key)).collect();
    let mut names: BTreeSet<_> =
        ids.into_iter().flat_map(|id| [makers::name_in_queues(id), makers::name_in_rules(id)]).collect();
    names.insert(cluster_api::USER_DATA_PATH.to_owned());

    let unfiltered = results.iter_mut().filter(|result| !result.lookup.searches_by_tag());
    for arns in unfiltered.filter_map(|result| result.arns.as_mut().ok()) {
        arns.retain(|arn| names.iter().any(|name| arn.contains(name)));
    }
}
