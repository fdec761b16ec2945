//! DB clusters: Aurora's and the like, whose members are deleted first, and Multi-AZ ones, which take theirs along.

use aws_sdk_rds::types::DbCluster;

use super::{PAGE, SERVICE, arn, tags};
use crate::handler::DeletionProtection;
use crate::handler::prelude::*;

/// Handles the kind `database-cluster`.
pub struct Cluster;

pub static TYPE: ResourceType =
    ResourceType::rare(Kind::new("database-cluster", SERVICE, Class::Data).taking_seconds(60), "rds:cluster")
        .in_use_codes(&["InvalidDBClusterStateFault"])
        .gone_codes(&["DBClusterNotFoundFault"]);

/// What the listing tells of a DB cluster beside its links.
#[derive(PartialEq)]
pub struct ClusterDetails {
    protection: DeletionProtection,
    /// Its members cannot be deleted one by one.
    pub takes_members_along: bool,
}

#[async_trait]
impl Handler for Cluster {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        let listed =
            pages!(client, rds.describe_db_clusters().max_records(PAGE), set_marker(marker), |page| page.db_clusters)?;
        Ok(listed.into_iter().map(|cluster| to_resource(client, cluster)).collect())
    }

    async fn delete(&self, client: &DeleteClient<'_>, cluster: &Resource) -> Result<Outcome> {
        let name = &*cluster.name;
        let delete = async || {
            send!(client, rds.delete_db_cluster().db_cluster_identifier(name).skip_final_snapshot(true)).map(pending)
        };
        client.delete_unless_protected(delete, unprotect(client, name)).await
    }

    async fn protection(&self, _: &RegionClient, cluster: &Resource) -> Result<Option<&'static str>> {
        Ok(cluster.handle::<ClusterDetails>().and_then(|details| details.protection.name()))
    }
}

pub async fn unprotect(client: &RegionClient, name: &str) -> Result {
    send!(client, rds.modify_db_cluster().db_cluster_identifier(name).deletion_protection(false)).map(drop)
}

fn to_resource(client: &RegionClient, cluster: DbCluster) -> Resource {
    Resource::new(&TYPE.kind, text(cluster.db_cluster_arn.clone()))
        .named(text(cluster.db_cluster_identifier.clone()))
        .tagged(tags(cluster.tag_list.clone()))
        .created(time(cluster.cluster_create_time))
        .going_if(cluster.status() == Some("deleting"))
        .link(Uses, cluster.vpc_security_groups().iter().filter_map(|group| group.vpc_security_group_id()))
        .link(Uses, arn(client, "subgrp", cluster.db_subnet_group()))
        .link(Uses, cluster.kms_key_id())
        .link(Uses, cluster.replication_source_identifier())
        .with_handle(ClusterDetails {
            protection: DeletionProtection::of(cluster.deletion_protection),
            takes_members_along: cluster.db_cluster_instance_class().is_some_and(|class| !class.is_empty()),
        })
}
