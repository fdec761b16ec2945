//! Searches the tag index for every cluster's resources, although a filter takes only one whole key.
//!
//! The index can be read whole, at a call for each hundred tagged resources, or asked once for each cluster's key. The
//! first is cheaper among many clusters, and the second among many other resources. So the whole is read until it has
//! cost as much as the keys would, and only then are the keys asked for.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use aws_sdk_resourcegroupstagging::types::TagFilter;
use tagsweep_kit::paging::Cursor;

use super::{Hints, IsWanted, page, query};
use crate::call::endless;
use crate::handler::prelude::*;

/// An index of no more pages than this is simply read.
const FEW_PAGES: usize = 5;

/// The regions whose index was found too large to read whole, each with every cluster's key that was seen there.
#[derive(Default)]
pub struct CrowdedRegions(Mutex<HashMap<Arc<str>, BTreeSet<String>>>);

impl CrowdedRegions {
    fn contains(&self, region: &str) -> bool {
        self.0.lock().expect("no holder panics").contains_key(region)
    }

    /// Returns these keys and the earlier ones, since a list of keys that changes between its pages may skip one.
    fn add(&self, region: &Arc<str>, keys: impl IntoIterator<Item = String>) -> Vec<String> {
        let mut regions = self.0.lock().expect("no holder panics");
        let known = regions.entry(region.clone()).or_default();
        known.extend(keys);
        known.iter().cloned().collect()
    }
}

/// A reading of the whole index, which can be paused.
struct Scan<'a> {
    client: &'a RegionClient,
    is_wanted: IsWanted<'a>,
    cursor: Cursor<Option<String>>,
    found: Hints,
}

impl Scan<'_> {
    /// Reads up to this many further pages, and tells whether that was the end.
    async fn go_on(&mut self, pages: usize) -> Result<bool> {
        for _ in 0..pages {
            let page = page(self.client, None, None, self.cursor.position(), self.is_wanted).await?;
            self.found.extend(page.items);
            if page.next.is_none() {
                return Ok(true);
            }
            self.cursor.advance(page.next).map_err(|_| endless("get_resources"))?;
        }
        Ok(false)
    }
}

pub async fn hints(client: &RegionClient, search: &Search, is_wanted: IsWanted<'_>) -> Result<Hints> {
    let crowded = &client.session.crowded_regions;
    let mut scan = Scan { client, is_wanted, cursor: Cursor::at_first_page(), found: Hints::new() };
    let is_known_as_crowded = crowded.contains(&client.region);
    if !is_known_as_crowded && scan.go_on(FEW_PAGES).await? {
        return Ok(scan.found);
    }
    let keys = match cluster_keys(client, search).await {
        Ok(keys) => keys,
        // Older policies do not allow the call, and the whole index tells the same.
        Err(_) => return scan.go_on(usize::MAX).await.map(|_| scan.found),
    };
    if !is_known_as_crowded && scan.go_on(keys.len()).await? {
        return Ok(scan.found);
    }
    let scanned = scan.found.values().flat_map(Tags::keys).filter(|key| is_a_clusters(search, key)).map(String::from);
    let keys = crowded.add(&client.region, keys.into_iter().chain(scanned));
    let with_key = |key: String| query(client, Some(vec![TagFilter::builder().key(key).build()]), None, is_wanted);
    Ok(each(keys, with_key).await?.into_iter().flatten().collect())
}

async fn cluster_keys(client: &RegionClient, search: &Search) -> Result<BTreeSet<String>> {
    let client = &client.with_fewer_attempts();
    let keys = pages!(client, tagging.get_tag_keys(), set_pagination_token(pagination_token), |page| {
        page.tag_keys.into_iter().flatten().filter(|key| is_a_clusters(search, key)).collect::<Vec<_>>()
    })?;
    Ok(keys.into_iter().collect())
}

fn is_a_clusters(search: &Search, key: &str) -> bool {
    search.key_prefixes.iter().any(|prefix| key.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_a_later_list_lacks_is_still_asked_for_in_its_region() {
        let (crowded, east, west) = (CrowdedRegions::default(), Arc::from("us-east-1"), Arc::from("us-west-2"));
        crowded.add(&east, ["a".to_owned()]);
        assert!(crowded.contains(&east) && !crowded.contains(&west));
        assert_eq!(crowded.add(&east, ["b".to_owned()]), ["a", "b"]);
        assert_eq!(crowded.add(&west, ["c".to_owned()]), ["c"]);
    }
}
