//! Finds kops' state stores among the tagged buckets. One store serves many clusters, whichever of them has tagged it.

use super::bucket::Role;
use crate::conventions::makers::kops;
use crate::handler::prelude::*;

/// Gives the bucket its role, if it holds the state of a cluster whose key it has.
pub async fn mark(client: &RegionClient, bucket: &mut Resource) -> Result {
    for key in kops::state_objects(bucket) {
        if has_object(client, &bucket.name, &key).await? {
            *bucket = bucket.clone().with_handle(Role::StateStore);
        }
    }
    Ok(())
}

/// Credentials that may not ask cannot empty the bucket either, since that takes the same permission.
async fn has_object(client: &RegionClient, bucket: &str, key: &str) -> Result<bool> {
    let owner = client.session.account();
    match send!(client, s3.list_object_versions().bucket(bucket).expected_bucket_owner(owner).prefix(key).max_keys(1)) {
        Ok(page) => {
            let markers = page.delete_markers().iter().map(|marker| marker.key());
            Ok(page.versions().iter().map(|version| version.key()).chain(markers).any(|found| found == Some(key)))
        }
        Err(fault) if fault.concerns_an_item() => Ok(false),
        Err(fault) => Err(fault),
    }
}
