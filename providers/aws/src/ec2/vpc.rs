//! VPCs.

use super::{NETWORK, filters_for, is_one_of, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `vpc`.
pub struct Vpc;

static TYPE: ResourceType =
    ResourceType::common(Kind::new("vpc", NETWORK, Class::Network), "ec2:vpc").gone_codes(&["InvalidVpcID.NotFound"]);

#[async_trait]
impl Handler for Vpc {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        describe!(client, describe_vpcs().max_results(1000).set_filters(filters_for(query, "vpc-id")), vpcs, |vpc| {
            let going = is_one_of(vpc.state(), &["deleting"]);
            Some(new_resource(&TYPE, vpc.vpc_id, vpc.tags).link(Uses, vpc.dhcp_options_id).going_if(going))
        })
    }

    async fn delete(&self, client: &DeleteClient<'_>, vpc: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_vpc().vpc_id(&*vpc.id)).map(done)
    }
}
