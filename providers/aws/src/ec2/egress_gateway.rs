//! Egress-only gateways, of dual-stack networks.

use super::{NETWORK, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `egress-only-gateway`.
pub struct EgressGateway;

static TYPE: ResourceType =
    ResourceType::rare(Kind::new("egress-only-gateway", NETWORK, Class::Plumbing), "ec2:egress-only-internet-gateway")
        .gone_codes(&["InvalidEgressOnlyInternetGatewayId.NotFound", "InvalidGatewayID.NotFound"]);

#[async_trait]
impl Handler for EgressGateway {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        describe!(
            client,
            describe_egress_only_internet_gateways().max_results(255),
            egress_only_internet_gateways,
            |gateway| {
                let vpcs = gateway.attachments.into_iter().flatten().filter_map(|attachment| attachment.vpc_id);
                Some(new_resource(&TYPE, gateway.egress_only_internet_gateway_id, gateway.tags).link(In, vpcs))
            }
        )
    }

    async fn delete(&self, client: &DeleteClient<'_>, gateway: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_egress_only_internet_gateway().egress_only_internet_gateway_id(&*gateway.id)).map(done)
    }
}
