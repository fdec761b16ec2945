//! DHCP option sets, which go after the last VPC that uses them.

use super::{NETWORK, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `dhcp-options`.
pub struct DhcpOptions;

static TYPE: ResourceType = ResourceType::rare(Kind::new("dhcp-options", NETWORK, Class::Other), "ec2:dhcp-options")
    .gone_codes(&["InvalidDhcpOptionID.NotFound", "InvalidDhcpOptionsID.NotFound"]);

#[async_trait]
impl Handler for DhcpOptions {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        describe!(client, describe_dhcp_options().max_results(1000), dhcp_options, |set| {
            Some(new_resource(&TYPE, set.dhcp_options_id, set.tags))
        })
    }

    async fn delete(&self, client: &DeleteClient<'_>, options: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_dhcp_options().dhcp_options_id(&*options.id)).map(done)
    }
}
