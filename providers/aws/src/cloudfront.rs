//! Finds the buckets that CloudFront serves. Anybody could claim a deleted bucket's name, and be served in its place.

use std::collections::HashMap;

use tagsweep_api::Problem;
use tagsweep_kit::paging::Cursor;

use crate::fault::Category;
use crate::handler::prelude::*;
use crate::tag_index::Location;
use crate::{call, s3, tag_index};

/// How the keys of `ccoctl`'s tags begin. It tags a private bucket and the distribution in front of it alike.
const CCOCTL: &str = "openshift.io/cloud-credential-operator/";

/// Gives an obstacle to each of these buckets that a distribution serves, or may serve.
pub async fn mark_origins(client: &RegionClient, buckets: Vec<&mut Resource>) {
    let Some(region) = client.session.partition.cloudfront_region.filter(|_| !buckets.is_empty()) else { return };
    let client = client.session.client(region).with_fewer_attempts();
    let origins = distributions_by_bucket(&client).await;
    for bucket in buckets {
        let distribution = match &origins {
            Ok(origins) => Ok(origins.get(&bucket.name).cloned()),
            // `openshift-install` has no permission for CloudFront, and a private network no route to it.
            Err(fault) if matches!(fault.category, Category::Denied | Category::NoRoute | Category::Refused) => {
                tagged_alike(&client, bucket).await.map_err(|_| fault)
            }
            Err(fault) => Err(fault),
        };
        let obstacle = match distribution {
            Ok(found) => found.as_deref().map(served_by),
            Err(fault) => Some(unknown(fault)),
        };
        bucket.obstacle = bucket.obstacle.take().or(obstacle.map(Box::new));
    }
}

async fn distributions_by_bucket(client: &RegionClient) -> Result<HashMap<String, String>> {
    let mut found = HashMap::new();
    let mut cursor = Cursor::starting_at(None);
    loop {
        let page = send!(client, cloudfront.list_distributions().set_marker(cursor.position()))?.distribution_list;
        let Some(page) = page else { return Ok(found) };
        for distribution in page.items() {
            let origins = distribution.origins().into_iter().flat_map(|origins| origins.items());
            let buckets = origins.filter_map(|origin| s3::bucket_at(origin.domain_name()));
            found.extend(buckets.map(|bucket| (bucket.to_owned(), distribution.id.clone())));
        }
        if !page.is_truncated {
            return Ok(found);
        }
        cursor.advance(page.next_marker).map_err(|_| call::endless("list_distributions"))?;
    }
}

/// The distribution that the tag index lists with the same `ccoctl` tag as this bucket.
async fn tagged_alike(client: &RegionClient, bucket: &Resource) -> Result<Option<String>> {
    let marks = bucket.tag_pairs().filter(|(key, _)| key.starts_with(CCOCTL));
    let search = Search { marks: marks.map(|(key, value)| (key.into(), value.into())).collect(), ..Search::default() };
    if search.marks.is_empty() {
        return Ok(None);
    }
    let hints = tag_index::hints(client, &search, Location::Global).await?;
    Ok(hints.keys().find_map(|arn| Some(arn.split_once(":distribution/")?.1.to_owned())))
}

fn served_by(distribution: &str) -> Problem {
    let message =
        format!("the CloudFront distribution {distribution} serves it, and would serve whoever claimed its name next");
    Problem::new(Cause::InUse, message)
        .with_remedy("Disable and delete that distribution, then run this command again.")
}

fn unknown(fault: &Fault) -> Problem {
    let problem = fault.problem();
    Problem { message: format!("could not check whether CloudFront serves it: {problem}"), ..problem }
}
