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

/// What the listings so far have shown of each region's index.
#[derive(Default)]
pub struct KnownIndexes(Mutex<HashMap<Arc<str>, KnownIndex>>);

/// What is known of one region's index.
#[derive(Default)]
struct KnownIndex {
    /// It is too large to read whole.
    is_crowded: bool,
    /// Every cluster's key that anything has shown. The index's own list of keys may lag, or skip one between pages.
    keys: BTreeSet<String>,
}

impl KnownIndexes {
    fn with<T>(&self, region: &Arc<str>, act: impl FnOnce(&mut KnownIndex) -> T) -> T {
        act(self.0.lock().expect("no holder panics").entry(region.clone()).or_default())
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
    let known = &client.session.known_indexes;
    let mut scan = Scan { client, is_wanted, cursor: Cursor::at_first_page(), found: Hints::new() };
    let is_known_as_crowded = known.with(&client.region, |index| index.is_crowded);
    if !is_known_as_crowded && scan.go_on(FEW_PAGES).await? {
        return Ok(scan.found);
    }
    let listed_keys = match cluster_keys(client, search).await {
        Ok(keys) => keys,
        // Older policies do not allow the call, and the whole index tells the same.
        Err(_) => return scan.go_on(usize::MAX).await.map(|_| scan.found),
    };
    if !is_known_as_crowded && scan.go_on(listed_keys.len()).await? {
        return Ok(scan.found);
    }
    note_keys(client, search, scan.found.values());
    let keys = known.with(&client.region, |index| {
        index.is_crowded = true;
        index.keys.extend(listed_keys);
        Vec::from_iter(index.keys.clone())
    });
    let with_key = |key: String| query(client, Some(vec![TagFilter::builder().key(key).build()]), None, is_wanted);
    Ok(each(keys, with_key).await?.into_iter().flatten().collect())
}

/// Makes later listings ask a crowded index for the clusters' keys among these tags, whatever its list of keys says.
pub fn note_keys<'a>(client: &RegionClient, search: &Search, tags: impl Iterator<Item = &'a Tags>) {
    let keys: BTreeSet<&str> = tags.flat_map(Tags::keys).filter(|key| is_a_clusters(search, key)).collect();
    client.session.known_indexes.with(&client.region, |index| index.keys.extend(keys.into_iter().map(String::from)));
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
