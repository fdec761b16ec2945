//! Looks for what a key encrypts. KMS would schedule the key all the same, and that data could then not be read.
//!
//! These listings are too long for every plan, so they are made only just before a key is deleted. Volumes are not
//! among them, since the region's own listing links each volume to its key.

use aws_sdk_ec2::types::Filter;
use futures::future::{BoxFuture, try_join_all};

use crate::arn::name_in;
use crate::handler::prelude::*;
use crate::{efs, rds};

/// Something that is encrypted, in words, and its key as its service names it.
struct Encrypted {
    what: String,
    key: Option<String>,
}

/// One thing that the key encrypts, in words. A listing that fails may hide one, and is an error.
pub async fn find_one(client: &RegionClient, key_arn: &str) -> Result<Option<String>> {
    let listings: [BoxFuture<'_, Result<Vec<Encrypted>>>; 8] = [
        Box::pin(snapshots(client)),
        Box::pin(of_kind(client, &efs::file_system::FileSystem, key_arn)),
        Box::pin(of_kind(client, &rds::instance::Instance, key_arn)),
        Box::pin(of_kind(client, &rds::cluster::Cluster, key_arn)),
        Box::pin(database_snapshots(client)),
        Box::pin(secrets(client)),
        Box::pin(parameters(client)),
        Box::pin(log_groups(client)),
    ];
    let names = names_of(client, key_arn).await?;
    let is_with_this_key = |found: &Encrypted| found.key.as_ref().is_some_and(|key| names.contains(key));
    Ok(try_join_all(listings).await?.into_iter().flatten().find(is_with_this_key).map(|found| found.what))
}

/// Its ARN, its ID and its aliases.
async fn names_of(client: &RegionClient, arn: &str) -> Result<Vec<String>> {
    let aliases = pages!(client, kms.list_aliases().key_id(arn), set_marker(next_marker), |page| page.aliases)?;
    let aliases = aliases.into_iter().flat_map(|alias| [alias.alias_name, alias.alias_arn]).flatten();
    Ok(aliases.chain([arn.to_owned(), name_in(arn).to_owned()]).collect())
}

fn encrypted(kind: &str, name: Option<String>, key: Option<String>) -> Encrypted {
    Encrypted { what: format!("{kind} {}", text(name)), key }
}

/// For a kind whose own listing links each resource to its key.
async fn of_kind(client: &RegionClient, handler: &dyn Handler, key_arn: &str) -> Result<Vec<Encrypted>> {
    let listed = handler.list(client, Query::All(&Search::default())).await?;
    let users = listed.iter().filter(|resource| resource.linked(Uses).any(|id| **id == *key_arn));
    Ok(users.map(|user| Encrypted { what: user.to_string(), key: Some(key_arn.to_owned()) }).collect())
}

async fn snapshots(client: &RegionClient) -> Result<Vec<Encrypted>> {
    let filter = Filter::builder().name("encrypted").values("true").build();
    let listed =
        pages!(client, ec2.describe_snapshots().owner_ids("self").filters(filter.clone()).max_results(1000), |page| {
            page.snapshots
        })?;
    Ok(listed.into_iter().map(|found| encrypted("snapshot", found.snapshot_id, found.kms_key_id)).collect())
}

async fn database_snapshots(client: &RegionClient) -> Result<Vec<Encrypted>> {
    let of_instances = pages!(client, rds.describe_db_snapshots(), set_marker(marker), |page| page.db_snapshots)?;
    let of_clusters =
        pages!(client, rds.describe_db_cluster_snapshots(), set_marker(marker), |page| page.db_cluster_snapshots)?;
    let of_instances = of_instances.into_iter().map(|found| (found.db_snapshot_identifier, found.kms_key_id));
    let of_clusters = of_clusters.into_iter().map(|found| (found.db_cluster_snapshot_identifier, found.kms_key_id));
    Ok(of_instances.chain(of_clusters).map(|(name, key)| encrypted("DB snapshot", name, key)).collect())
}

async fn secrets(client: &RegionClient) -> Result<Vec<Encrypted>> {
    let listed = pages!(client, secrets.list_secrets().max_results(100), |page| page.secret_list)?;
    let existing = listed.into_iter().filter(|found| found.deleted_date.is_none());
    Ok(existing.map(|found| encrypted("secret", found.name, found.kms_key_id)).collect())
}

async fn parameters(client: &RegionClient) -> Result<Vec<Encrypted>> {
    let listed = pages!(client, ssm.describe_parameters().max_results(50), |page| page.parameters)?;
    Ok(listed.into_iter().map(|found| encrypted("SSM parameter", found.name, found.key_id)).collect())
}

async fn log_groups(client: &RegionClient) -> Result<Vec<Encrypted>> {
    let listed = pages!(client, logs.describe_log_groups().limit(50), |page| page.log_groups)?;
    Ok(listed.into_iter().map(|found| encrypted("log group", found.log_group_name, found.kms_key_id)).collect())
}
