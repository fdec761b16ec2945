//! VPN gateways. They lead to somebody's premises, so they are listed to be named, and never deleted.

use tagsweep_api::Problem;

use super::{NETWORK, is_one_of, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `vpn-gateway`.
pub struct VpnGateway;

static TYPE: ResourceType = ResourceType::rare(Kind::new("vpn-gateway", NETWORK, Class::Other), "ec2:vpn-gateway");

#[async_trait]
impl Handler for VpnGateway {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        let gateways = send!(client, ec2.describe_vpn_gateways())?.vpn_gateways.into_iter().flatten();
        let gateways = gateways.filter(|gateway| !is_one_of(gateway.state(), &["deleted"])).map(|gateway| {
            let attached =
                gateway.vpc_attachments.into_iter().flatten().filter(|a| !is_one_of(a.state(), &["detached"]));
            let resource =
                new_resource(&TYPE, gateway.vpn_gateway_id, gateway.tags).link(In, attached.filter_map(|a| a.vpc_id));
            let problem = Problem::new(Cause::Unsupported, "tagsweep does not delete VPN gateways")
                .with_remedy("Detach and delete it, then run this command again.");
            resource.obstructed(problem)
        });
        Ok(gateways.collect())
    }
}
