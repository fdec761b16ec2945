//! DB instances, of RDS's own engines and of those that share its API, such as Aurora and DocumentDB.

use aws_sdk_rds::types::DbInstance;

use super::{PAGE, SERVICE, arn, cluster, tags};
use crate::handler::DeletionProtection;
use crate::handler::prelude::*;

/// Handles the kind `database`.
pub struct Instance;

pub static TYPE: ResourceType =
    ResourceType::rare(Kind::new("database", SERVICE, Class::Data).taking_seconds(180), "rds:db")
        .in_use_codes(&["InvalidDBInstanceState", "InvalidDBClusterStateFault"])
        .gone_codes(&["DBInstanceNotFound"]);

/// What the listing tells of an instance beside its links.
#[derive(PartialEq)]
pub struct InstanceDetails {
    protection: DeletionProtection,
    /// The identifier of the DB cluster that it is a member of.
    pub cluster: Option<String>,
    /// The ids of its security groups, in order.
    pub groups: Vec<String>,
}

#[async_trait]
impl Handler for Instance {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        let listed = pages!(client, rds.describe_db_instances().max_records(PAGE), set_marker(marker), |page| page
            .db_instances)?;
        Ok(listed.into_iter().map(|instance| to_resource(client, instance)).collect())
    }

    /// A final snapshot would be one more thing with the cluster's tag that costs money.
    async fn delete(&self, client: &DeleteClient<'_>, instance: &Resource) -> Result<Outcome> {
        let name = &*instance.name;
        let delete = async || match send!(
            client,
            rds.delete_db_instance().db_instance_identifier(name).skip_final_snapshot(true)
        ) {
            Err(fault) if fault.message.contains("already being deleted") => Ok(Outcome::Pending),
            reply => reply.map(pending),
        };
        let unprotect = async {
            // A member has no protection of its own, but the last one of a protected DB cluster cannot be deleted.
            match instance.handle::<InstanceDetails>().and_then(|details| details.cluster.as_deref()) {
                Some(cluster) => cluster::unprotect(client, cluster).await,
                None => send!(client, rds.modify_db_instance().db_instance_identifier(name).deletion_protection(false))
                    .map(drop),
            }
        };
        client.delete_unless_protected(delete, unprotect).await
    }

    async fn protection(&self, _: &RegionClient, instance: &Resource) -> Result<Option<&'static str>> {
        Ok(instance.handle::<InstanceDetails>().and_then(|details| details.protection.name()))
    }
}

fn to_resource(client: &RegionClient, instance: DbInstance) -> Resource {
    let subnet_group = instance.db_subnet_group.as_ref();
    // It may move to any subnet of its group.
    let subnets =
        subnet_group.into_iter().flat_map(|group| group.subnets()).filter_map(|subnet| subnet.subnet_identifier());
    let groups = instance.vpc_security_groups().iter().filter_map(|group| group.vpc_security_group_id.clone());
    let mut groups: Vec<_> = groups.collect();
    groups.sort();
    Resource::new(&TYPE.kind, text(instance.db_instance_arn.clone()))
        .named(text(instance.db_instance_identifier.clone()))
        .tagged(tags(instance.tag_list.clone()))
        .created(time(instance.instance_create_time))
        .going_if(instance.db_instance_status() == Some("deleting"))
        .link(In, subnet_group.and_then(|group| group.vpc_id()))
        .link(Uses, subnets)
        .link(Uses, &groups)
        .link(Uses, arn(client, "subgrp", subnet_group.and_then(|group| group.db_subnet_group_name())))
        .link(Uses, instance.kms_key_id())
        .link(Uses, arn(client, "db", instance.read_replica_source_db_instance_identifier()))
        .link(Uses, arn(client, "cluster", instance.read_replica_source_db_cluster_identifier()))
        .with_handle(InstanceDetails {
            protection: DeletionProtection::of(instance.deletion_protection),
            cluster: instance.db_cluster_identifier.clone().filter(|name| !name.is_empty()),
            groups,
        })
}
