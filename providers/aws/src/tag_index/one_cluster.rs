//! Searches the tag index for one cluster's marks. Its pages come one after another, so that a large cluster's search
//! takes seconds, and a listing uses one that is as fresh as its own would be.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::Duration;

use aws_sdk_resourcegroupstagging::types::TagFilter;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use super::{Hints, page, query};
use crate::arn::{Location, parse};
use crate::conventions::tags::{HYPERSHIFT, KUBERNETES};
use crate::handler::prelude::*;
use crate::kinds;
use crate::s3::bucket;

/// Two listings that begin within this time of each other begin together. It is less than one call takes.
const SAME_MOMENT: Duration = Duration::from_millis(100);
/// How long after its end a search that was made ahead still serves.
const KEPT_FOR: Duration = Duration::from_secs(5);

/// One search of one region's index, for regional and global resources alike. Whoever asks first makes the calls.
struct IndexSearch {
    marks: Vec<(String, String)>,
    began: Instant,
    answer: OnceCell<Answer>,
}

/// What a search gave, and when.
struct Answer {
    hints: Result<Hints>,
    ended: Instant,
}

impl IndexSearch {
    async fn hints(&self, client: &RegionClient, search: &Search) -> &Result<Hints> {
        let ask = async || Answer { hints: query_marks(client, search).await, ended: Instant::now() };
        &self.answer.get_or_init(ask).await.hints
    }

    fn has_just_begun(&self) -> bool {
        !self.answer.initialized() && self.began.elapsed() < SAME_MOMENT
    }

    fn is_recent(&self) -> bool {
        self.answer.get().is_none_or(|answer| answer.ended.elapsed() < KEPT_FOR)
    }
}

/// An account's searches that another listing may use, by region.
#[derive(Default)]
pub struct IndexSearches(Mutex<HashMap<Arc<str>, RegionSearches>>);

/// Those of one region.
#[derive(Default)]
struct RegionSearches {
    /// The index of IAM's region is searched for the region's listing and for the global one.
    latest: Weak<IndexSearch>,
    /// It serves the region's next listing, and no other.
    made_ahead: Option<Arc<IndexSearch>>,
}

impl IndexSearches {
    fn for_listing(&self, region: &Arc<str>, search: &Search, location: Location) -> Arc<IndexSearch> {
        let mut regions = self.regions();
        let searches = regions.entry(region.clone()).or_default();
        let made_ahead = searches.made_ahead.take_if(|_| location == Location::Regional);
        let usable = made_ahead.filter(|ahead| ahead.marks == search.marks && ahead.is_recent());
        usable.unwrap_or_else(|| searches.beginning_now(search))
    }

    fn ahead_of_listing(&self, region: &Arc<str>, search: &Search) -> Arc<IndexSearch> {
        let mut regions = self.regions();
        let searches = regions.entry(region.clone()).or_default();
        let ahead = searches.beginning_now(search);
        searches.made_ahead.insert(ahead).clone()
    }

    fn regions(&self) -> MutexGuard<'_, HashMap<Arc<str>, RegionSearches>> {
        self.0.lock().expect("no holder panics")
    }
}

impl RegionSearches {
    fn beginning_now(&mut self, search: &Search) -> Arc<IndexSearch> {
        let same = self.latest.upgrade().filter(|latest| latest.marks == search.marks && latest.has_just_begun());
        let new = || IndexSearch { marks: search.marks.clone(), began: Instant::now(), answer: OnceCell::new() };
        let current = same.unwrap_or_else(|| Arc::new(new()));
        self.latest = Arc::downgrade(&current);
        current
    }
}

pub async fn hints(client: &RegionClient, search: &Search, location: Location) -> Result<Hints> {
    let shared = client.session.index_searches.for_listing(&client.region, search, location);
    let all = shared.hints(client, search).await.as_ref().map_err(Fault::clone)?;
    Ok(all.iter().filter(|(arn, _)| is_at(arn, location)).map(|(arn, tags)| (arn.clone(), tags.clone())).collect())
}

/// A region's hints for a preliminary listing. Where one page does not hold all that has a mark, the further pages
/// are only of the services whose resources that listing finds through the index.
pub async fn preliminary_hints(client: &RegionClient, search: &Search) -> Result<Hints> {
    let is_wanted = &|arn: &str, tags: &Tags| search.wants(tags) && is_at(arn, Location::Regional);
    let found = each(filters(search), |filter| async move {
        let mut first = page(client, Some(vec![filter.clone()]), None, None, is_wanted).await?;
        if first.next.is_some() {
            first.items.extend(query(client, Some(vec![filter]), Some(services_found_by_index()), is_wanted).await?);
        }
        Ok(first.items)
    });
    Ok(found.await?.into_iter().flatten().collect())
}

/// As a filter on resource types takes them.
fn services_found_by_index() -> Vec<String> {
    let types = kinds::regional_found_by_index().map(|handler| handler.resource_type()).chain([&bucket::TYPE]);
    let services: BTreeSet<_> = types.filter_map(|found| found.arn_type.split(':').next()).collect();
    services.into_iter().map(str::to_owned).collect()
}

fn is_at(arn: &str, location: Location) -> bool {
    parse(arn).is_some_and(|arn| arn.location == location)
}

/// Makes the search of the region's next listing now. If it fails, that listing says so.
pub async fn search_ahead(client: &RegionClient, search: &Search) {
    if !search.marks.is_empty() {
        client.session.index_searches.ahead_of_listing(&client.region, search).hints(client, search).await;
    }
}

async fn query_marks(client: &RegionClient, search: &Search) -> Result<Hints> {
    let is_wanted = |_: &str, tags: &Tags| search.wants(tags);
    let found = each(filters(search), |filter| query(client, Some(vec![filter]), None, &is_wanted));
    Ok(found.await?.into_iter().flatten().collect())
}

/// Filters are ANDed, so each mark takes a query of its own.
fn filters(search: &Search) -> Vec<TagFilter> {
    search.marks.iter().filter(|(key, _)| is_worth_a_query(key, search)).map(filter).collect()
}

/// HyperShift's tag stands without Kubernetes' own only on IAM resources, which are listed anyway.
fn is_worth_a_query(key: &str, search: &Search) -> bool {
    key != HYPERSHIFT || !search.marks.iter().any(|(other, _)| other.starts_with(KUBERNETES))
}

fn filter((key, value): &(String, String)) -> TagFilter {
    let filter = TagFilter::builder().key(key);
    let filter = filter.values(value);
    if value == "owned" { filter.values("shared").build() } else { filter.build() }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    fn search_for(key: &str) -> Search {
        Search { marks: vec![(key.into(), "owned".into())], ..Search::default() }
    }

    fn end(search: &IndexSearch) {
        assert!(search.answer.set(Answer { hints: Ok(Hints::new()), ended: Instant::now() }).is_ok());
    }

    #[tokio::test(start_paused = true)]
    async fn listings_share_a_search_only_if_they_begin_together_and_want_the_same() {
        let (east, ours) = ("us-east-1".into(), search_for("ours"));
        for (region, key, pause, has_ended, is_shared) in [
            ("us-east-1", "ours", Duration::ZERO, false, true),
            ("us-west-2", "ours", Duration::ZERO, false, false),
            ("us-east-1", "theirs", Duration::ZERO, false, false),
            ("us-east-1", "ours", SAME_MOMENT, false, false),
            ("us-east-1", "ours", Duration::ZERO, true, false),
        ] {
            let searches = IndexSearches::default();
            let first = searches.for_listing(&east, &ours, Location::Global);
            if has_ended {
                end(&first);
            }
            advance(pause).await;
            let second = searches.for_listing(&region.into(), &search_for(key), Location::Regional);
            assert_eq!(Arc::ptr_eq(&first, &second), is_shared, "{region} {key} {pause:?} {has_ended}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_search_made_ahead_serves_one_regional_listing_and_only_while_it_is_recent() {
        let (searches, east, ours) = (IndexSearches::default(), "us-east-1".into(), search_for("ours"));
        let serves = |ahead: &_, location| Arc::ptr_eq(ahead, &searches.for_listing(&east, &ours, location));

        let ahead = searches.ahead_of_listing(&east, &ours);
        end(&ahead);
        let listings = [Location::Global, Location::Regional, Location::Regional];
        assert_eq!(listings.map(|location| serves(&ahead, location)), [false, true, false]);

        let ahead = searches.ahead_of_listing(&east, &ours);
        end(&ahead);
        advance(KEPT_FOR).await;
        assert!(!serves(&ahead, Location::Regional));
    }
}
