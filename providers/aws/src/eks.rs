//! Asks EKS whether a cluster's control plane exists. tagsweep never changes anything in EKS.

use crate::conventions::makers::eks;
use crate::handler::prelude::*;
use crate::logs;

/// A cluster that is being made or deleted, or has failed, exists too.
pub async fn has_cluster(client: &RegionClient, name: &str) -> Result<bool> {
    match send!(client, eks.describe_cluster().name(name)) {
        Err(fault) if fault.has_code(&["ResourceNotFoundException"]) => Ok(false),
        reply => reply.map(|_| true),
    }
}

/// The ARNs of the log groups that EKS would have made for the clusters whose resources these are. They have no tags.
pub fn log_groups<'a>(client: &RegionClient, resources: impl Iterator<Item = &'a Resource>) -> Vec<String> {
    resources.filter_map(eks::cluster_of).map(|name| logs::arn_of(client, &eks::log_group_of(name))).collect()
}
