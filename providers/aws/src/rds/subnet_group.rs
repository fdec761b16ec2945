//! DB subnet groups. A group does not keep its subnets from being deleted.

use super::{PAGE, SERVICE, tags};
use crate::arn::name_in;
use crate::handler::prelude::*;
use crate::lookup::Lookup;

/// Handles the kind `database-subnet-group`.
pub struct SubnetGroup;

pub static TYPE: ResourceType =
    ResourceType::rare(Kind::new("database-subnet-group", SERVICE, Class::Other), "rds:subgrp")
        .in_use_codes(&["InvalidDBSubnetGroupStateFault", "InvalidDBSubnetStateFault"])
        .gone_codes(&["DBSubnetGroupNotFoundFault"]);

/// The id of the VPC that its subnets are in.
#[derive(PartialEq)]
pub struct VpcId(pub String);

#[async_trait]
impl Handler for SubnetGroup {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn delete(&self, client: &DeleteClient<'_>, group: &Resource) -> Result<Outcome> {
        send!(client, rds.delete_db_subnet_group().db_subnet_group_name(&group.name)).map(done)
    }
}

#[async_trait]
impl Lookup for SubnetGroup {
    async fn list_all(&self, client: &RegionClient, _: &Search) -> Result<Vec<String>> {
        let groups =
            pages!(client, rds.describe_db_subnet_groups().max_records(PAGE), set_marker(marker), |page| page
                .db_subnet_groups)?;
        Ok(groups.into_iter().filter_map(|group| group.db_subnet_group_arn).collect())
    }

    async fn read(&self, client: &RegionClient, arn: &str) -> Result<Option<Resource>> {
        let name = name_in(arn);
        let groups = send!(client, rds.describe_db_subnet_groups().db_subnet_group_name(name))?.db_subnet_groups;
        let Some(found) = groups.into_iter().flatten().next() else { return Ok(None) };
        let listed_tags = send!(client, rds.list_tags_for_resource().resource_name(arn))?.tag_list;
        let group = Resource::new(&TYPE.kind, arn).named(name).tagged(tags(listed_tags));
        Ok(Some(group.with_handle(VpcId(text(found.vpc_id)))))
    }

    async fn change_tag(&self, client: &RegionClient, group: &Resource, change: TagChange<'_>) -> Result {
        super::change_tag(client, group, change).await
    }
}
