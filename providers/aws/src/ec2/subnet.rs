//! Subnets.

use super::{NETWORK, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `subnet`.
pub struct Subnet;

pub static TYPE: ResourceType = ResourceType::common(Kind::new("subnet", NETWORK, Class::Plumbing), "ec2:subnet")
    .gone_codes(&["InvalidSubnetID.NotFound"]);

#[async_trait]
impl Handler for Subnet {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        describe!(client, describe_subnets().max_results(1000), subnets, |subnet| {
            Some(new_resource(&TYPE, subnet.subnet_id, subnet.tags).link(In, subnet.vpc_id))
        })
    }

    async fn delete(&self, client: &DeleteClient<'_>, subnet: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_subnet().subnet_id(&*subnet.id)).map(done)
    }
}
