//! Finds the buckets that CloudFront serves. Anybody could claim a deleted bucket's name, and be served in its place.

use std::collections::HashMap;

use tagsweep_api::{Id, Problem};

use super::{all_distributions, buckets_in, distribution, global_client};
use crate::conventions::tags::CCOCTL;
use crate::handler::prelude::*;
use crate::lookup::name_in;
use crate::s3::bucket::Role;
use crate::tag_index::{self, Location};

/// Gives an obstacle to each of these buckets that a distribution serves, or may serve.
pub async fn mark(client: &RegionClient, buckets: Vec<&mut Resource>) {
    let Some(client) = global_client(client).filter(|_| !buckets.is_empty()) else { return };
    let origins = distributions_by_bucket(&client).await;
    for bucket in buckets {
        let distributions = match &origins {
            Ok(origins) => Ok(origins.get(&bucket.name).cloned().unwrap_or_default()),
            // `openshift-install` has no permission for CloudFront, and a private network no route to it.
            Err(fault) if fault.is_permanent() => tagged_alike(&client, bucket).await.map_err(|_| fault),
            Err(fault) => Err(fault),
        };
        *bucket = match distributions {
            Ok(arns) if arns.is_empty() => continue,
            Ok(arns) => bucket.clone().obstructed(served_by(&arns)).with_handle(Role::OriginOf(arns)),
            Err(fault) => bucket.clone().obstructed(unknown(fault)),
        };
    }
}

async fn distributions_by_bucket(client: &RegionClient) -> Result<HashMap<String, Vec<Id>>> {
    let mut found: HashMap<String, Vec<Id>> = HashMap::new();
    for distribution in all_distributions(client).await? {
        for bucket in buckets_in(distribution.origins()) {
            found.entry(bucket.to_owned()).or_default().push(distribution.arn().into());
        }
    }
    Ok(found)
}

/// The distributions that the tag index lists with this bucket's `ccoctl` tag. `ccoctl` tags the two alike.
async fn tagged_alike(client: &RegionClient, bucket: &Resource) -> Result<Vec<Id>> {
    let marks = bucket.tag_pairs().filter(|(key, _)| key.starts_with(CCOCTL));
    let search = Search { marks: marks.map(|(key, value)| (key.into(), value.into())).collect(), ..Search::default() };
    if search.marks.is_empty() {
        return Ok(Vec::new());
    }
    let hints = tag_index::hints(client, &search, Location::Global).await?;
    Ok(hints.into_keys().filter(|arn| tag_index::is_of_type(arn, &distribution::TYPE)).map(Id::from).collect())
}

fn served_by(arns: &[Id]) -> Problem {
    let ids: Vec<_> = arns.iter().map(|arn| name_in(arn)).collect();
    let ids = ids.join(" and ");
    let message = format!("the CloudFront distribution {ids} serves it, and would serve whoever claimed its name next");
    Problem::new(Cause::InUse, message)
        .with_remedy("Disable and delete that distribution, then run this command again.")
}

fn unknown(fault: &Fault) -> Problem {
    let problem = fault.problem();
    Problem { message: format!("could not check whether CloudFront serves it: {problem}"), ..problem }
}
