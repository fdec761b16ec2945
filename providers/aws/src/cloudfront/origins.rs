//! Finds the buckets that CloudFront serves. Anybody could claim a deleted bucket's name, and be served in its place.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use aws_sdk_cloudfront::types::DistributionSummary;
use tagsweep_api::conventions::TagConventions;
use tagsweep_api::{Id, Problem};

use super::distribution::{self, Distribution};
use super::{all_distributions, buckets_in, global_client};
use crate::arn::name_in;
use crate::conventions::AwsConventions;
use crate::conventions::tags::CCOCTL;
use crate::handler::prelude::*;
use crate::lookup;
use crate::s3::bucket::BucketUse;
use crate::tag_index::{self, Hints};

/// By a bucket's name, the distributions that served it when they were last listed.
#[derive(Default)]
pub struct KnownOrigins(Mutex<HashMap<String, Vec<Id>>>);

impl KnownOrigins {
    fn replace(&self, distributions: &[DistributionSummary]) {
        let mut by_bucket: HashMap<String, Vec<Id>> = HashMap::new();
        for distribution in distributions {
            for bucket in buckets_in(distribution.origins()).collect::<HashSet<_>>() {
                by_bucket.entry(bucket.to_owned()).or_default().push(distribution.arn().into());
            }
        }
        *self.0.lock().expect("no holder panics") = by_bucket;
    }

    fn serving(&self, bucket: &Resource) -> Vec<Id> {
        self.0.lock().expect("no holder panics").get(&bucket.name).cloned().unwrap_or_default()
    }
}

/// Gives an obstacle to each of these buckets that a distribution serves, or may serve.
pub async fn mark(client: &RegionClient, buckets: Vec<&mut Resource>) {
    let Some(client) = global_client(client).filter(|_| !buckets.is_empty()) else { return };
    let known = &client.session.known_origins;
    let mark_as_known = |bucket: &mut Resource| note(bucket, Ok(known.serving(bucket)));
    match all_distributions(&client).await {
        Ok(listed) => {
            known.replace(&listed);
            buckets.into_iter().for_each(mark_as_known);
        }
        // `openshift-install` has no permission for CloudFront, and a private network no route to it.
        Err(fault) if fault.is_out_of_reach() => {
            // Losing the permission does not undo what an earlier listing has shown.
            let (served, others): (Vec<_>, _) =
                buckets.into_iter().partition(|bucket| !known.serving(bucket).is_empty());
            served.into_iter().for_each(mark_as_known);
            mark_by_index(&client, others, &fault).await;
        }
        Err(fault) => buckets.into_iter().for_each(|bucket| note(bucket, Err(&fault))),
    }
}

/// Gives each of these buckets an obstacle, which lasts until it is listed again and `mark` has had its say.
pub fn mark_as_unchecked(buckets: Vec<&mut Resource>) {
    let problem = Problem::new(Cause::Unavailable, "the run ended before it could check whether CloudFront serves it");
    buckets.into_iter().for_each(|bucket| *bucket = bucket.clone().obstructed(problem.clone()));
}

/// The tag index shows at least the distributions that a bucket's own cluster, or `ccoctl` set, has tagged.
async fn mark_by_index(client: &RegionClient, buckets: Vec<&mut Resource>, unlisted: &Fault) {
    let hints = tag_index::all_of_type(client, &distribution::TYPE).await;
    for bucket in buckets {
        match &hints {
            Ok(hints) => {
                let arns = tagged_alike(client, hints, bucket).await;
                note(bucket, Ok(arns));
            }
            // Only a set's bucket is likely to have one.
            Err(_) if bucket.tag_pairs().any(|(key, _)| key.starts_with(CCOCTL)) => note(bucket, Err(unlisted)),
            Err(_) => {}
        }
    }
}

/// Those with the bucket's owner, unless they can be read and do not serve it.
async fn tagged_alike(client: &RegionClient, hints: &Hints, bucket: &Resource) -> Vec<Id> {
    let names_owner = |key: &str| key.starts_with(CCOCTL) || AwsConventions.cluster_of_key(key).is_some();
    let mut arns = Vec::new();
    for (arn, tags) in hints {
        if !tags.keys().any(|key| names_owner(key) && bucket.tag(key).is_some()) {
            continue;
        }
        let may_serve_it = match lookup::read(client, &Distribution, arn).await {
            Ok(found) => found.is_some_and(|found| found.linked(Uses).any(|id| *id == bucket.id)),
            Err(_) => true,
        };
        arns.extend(may_serve_it.then(|| arn.as_str().into()));
    }
    arns
}

fn note(bucket: &mut Resource, distributions: std::result::Result<Vec<Id>, &Fault>) {
    *bucket = match distributions {
        Ok(arns) if arns.is_empty() => return,
        Ok(arns) => bucket.clone().obstructed(served_by(&arns)).with_handle(BucketUse::OriginOf(arns)),
        Err(fault) => bucket.clone().obstructed(unknown(fault)),
    };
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
