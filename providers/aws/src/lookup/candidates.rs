//! Reads each resource that the quick searches, the tag index or another resource point to.

use std::collections::BTreeSet;

use futures::future::join_all;
use tagsweep_api::Listing;

use super::cache::Cached;
use super::search::{SearchResult, drop_unrelated};
use super::{Lookup, read};
use crate::arn::{is_of_type, name_in};
use crate::handler::prelude::*;
use crate::tag_index::Hints;

/// All that says which resources to read, beside the quick searches.
pub struct Candidates<'a> {
    pub search: &'a Search,
    /// `None` if the tag index could not be read.
    pub hints: Option<&'a Hints>,
    /// The ARNs that the scope's other resources point to.
    pub arns: Vec<String>,
}

impl Candidates<'_> {
    /// Whether anything points to this kind. With no index, any kind may have something.
    pub fn may_include(&self, resource_type: &ResourceType) -> bool {
        self.hints.is_none() || self.of_type(resource_type).next().is_some()
    }

    fn of_type(&self, resource_type: &ResourceType) -> impl Iterator<Item = &String> {
        let pointed_to = self.hints.into_iter().flat_map(Hints::keys).chain(&self.arns);
        pointed_to.filter(move |arn| is_of_type(arn, resource_type))
    }
}

/// Reads the searches' results and the candidates, and adds them to the listing.
pub async fn add_all(
    client: &RegionClient,
    mut searched: Vec<SearchResult>,
    candidates: &Candidates<'_>,
    listing: &mut Listing,
) {
    let client = &client.with_fewer_attempts();
    drop_unrelated(&mut searched, candidates.search, &listing.resources);
    let reads = searched.into_iter().map(|result| async move {
        let resource_type = result.lookup.resource_type();
        read_kind(client, result, candidates).await.map_err(|fault| resource_type.gap(&fault))
    });
    for read in join_all(reads).await {
        match read {
            Ok(resources) => listing.resources.extend(resources),
            Err(gap) => listing.gaps.push(gap),
        }
    }
}

async fn read_kind(
    client: &RegionClient,
    searched: SearchResult,
    candidates: &Candidates<'_>,
) -> Result<Vec<Resource>> {
    let (lookup, resource_type) = (searched.lookup, searched.lookup.resource_type());
    let mut arns = BTreeSet::from_iter(searched.arns?);
    arns.extend(client.session.lookups.arns(&client.region, &resource_type.kind));
    arns.extend(candidates.of_type(resource_type).cloned());
    if candidates.hints.is_none() {
        match lookup.list_all(client, candidates.search).await {
            // Few credentials may list these services, and the missing index is reported already.
            Err(fault) if fault.is_out_of_reach() => {}
            listed => arns.extend(listed?),
        }
    }
    let found = each(Vec::from_iter(arns), |arn| async move { read_one(client, lookup, &arn, candidates).await });
    Ok(found.await?.into_iter().flatten().collect())
}

async fn read_one(
    client: &RegionClient,
    lookup: &dyn Lookup,
    arn: &str,
    candidates: &Candidates<'_>,
) -> Result<Option<Resource>> {
    let cache = &client.session.lookups;
    let hinted_tags = candidates.hints.and_then(|hints| hints.get(arn));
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
        Err(fault) if fault.will_recur() && candidates.hints.is_some() && hinted_tags.is_none() => Ok(None),
        Err(fault) if fault.will_recur() => {
            Ok(Some(Resource::new(kind, arn).named(name_in(arn)).unreadable(fault.listing_problem())))
        }
        Err(fault) => Err(fault),
    }
}
