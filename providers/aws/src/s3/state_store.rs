//! Finds kops' state stores among the tagged buckets. One store serves many clusters, whichever of them has tagged it.

use super::bucket::BucketUse;
use crate::conventions::makers::kops;
use crate::handler::prelude::*;

/// Marks the bucket, if a cluster that may be kops' has tagged it and it holds any cluster's state.
///
/// That replaces any other use that it has, since a state store is never deleted.
pub async fn mark(client: &RegionClient, bucket: &mut Resource) -> Result {
    let mut prefixes: Vec<_> = kops::clusters_tagged_on(bucket).map(|name| format!("{name}/")).collect();
    if !prefixes.is_empty() {
        // The store may be in a folder, and the cluster's own state may be what was lost.
        prefixes.push(String::new());
    }
    for prefix in prefixes {
        if first_keys(client, &bucket.name, &prefix).await?.iter().any(|key| kops::is_state_object(key)) {
            *bucket = bucket.clone().with_handle(BucketUse::StateStore);
            break;
        }
    }
    Ok(())
}

/// One page. Credentials that may not ask cannot empty the bucket either, since that takes the same permission.
async fn first_keys(client: &RegionClient, bucket: &str, prefix: &str) -> Result<Vec<String>> {
    let owner = client.session.account();
    match send!(client, s3.list_object_versions().bucket(bucket).expected_bucket_owner(owner).prefix(prefix)) {
        Ok(page) => Ok(page.versions.into_iter().flatten().filter_map(|version| version.key).collect()),
        Err(fault) if fault.concerns_an_item() => Ok(Vec::new()),
        Err(fault) => Err(fault),
    }
}
