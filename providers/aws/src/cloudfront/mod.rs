//! CloudFront's one kind, and the buckets that it serves.

pub mod distribution;
pub mod origins;

use aws_sdk_cloudfront::types::{DistributionSummary, Origins};
use tagsweep_kit::paging::{Page, all_pages};

use crate::handler::prelude::*;
use crate::{call, s3};

/// CloudFront is global, and is called in one region. `None` in a partition that lacks it.
fn global_client(client: &RegionClient) -> Option<RegionClient> {
    Some(client.session.client(client.session.partition.cloudfront_region?).with_fewer_attempts())
}

async fn all_distributions(client: &RegionClient) -> Result<Vec<DistributionSummary>> {
    all_pages(|marker| page_of_distributions(client, marker), endless).await
}

async fn page_of_distributions(
    client: &RegionClient,
    marker: Option<String>,
) -> Result<Page<DistributionSummary, String>> {
    match send!(client, cloudfront.list_distributions().set_marker(marker))?.distribution_list {
        Some(page) if page.is_truncated && page.next_marker.is_none() => Err(endless()),
        Some(page) => {
            let next = page.next_marker.filter(|_| page.is_truncated);
            Ok(Page { items: page.items.unwrap_or_default(), next })
        }
        None => Ok(Page { items: Vec::new(), next: None }),
    }
}

fn endless() -> Fault {
    call::endless("list_distributions")
}

/// The names of the buckets among a distribution's origins.
fn buckets_in(origins: Option<&Origins>) -> impl Iterator<Item = &str> {
    origins.into_iter().flat_map(Origins::items).filter_map(|origin| s3::bucket_at(origin.domain_name()))
}
