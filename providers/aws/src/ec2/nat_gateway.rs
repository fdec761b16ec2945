//! NAT gateways.

use aws_sdk_ec2::types;

use super::{NETWORK, filters_for, is_one_of, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `nat-gateway`.
pub struct NatGateway;

pub static TYPE: ResourceType =
    ResourceType::common(Kind::new("nat-gateway", NETWORK, Class::Plumbing).taking_seconds(35), "ec2:natgateway")
        .gone_codes(&["NatGatewayNotFound", "InvalidNatGatewayID.NotFound"]);

#[async_trait]
impl Handler for NatGateway {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        describe!(
            client,
            describe_nat_gateways().max_results(1000).set_filter(filters_for(query, "nat-gateway-id")),
            nat_gateways,
            to_resource
        )
    }

    async fn delete(&self, client: &DeleteClient<'_>, gateway: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_nat_gateway().nat_gateway_id(&*gateway.id)).map(pending)
    }
}

fn to_resource(gateway: types::NatGateway) -> Option<Resource> {
    let state = gateway.state.as_ref();
    let addresses = gateway.nat_gateway_addresses.into_iter().flatten();
    let resource = new_resource(&TYPE, gateway.nat_gateway_id, gateway.tags)
        .created(time(gateway.create_time))
        .link(In, gateway.vpc_id)
        .link(Uses, gateway.subnet_id)
        .link(Uses, addresses.flat_map(|address| [address.allocation_id, address.network_interface_id]).flatten());
    // AWS removes a failed one by itself, and it holds nothing meanwhile.
    (!is_one_of(state, &["deleted", "failed"])).then(|| resource.going_if(is_one_of(state, &["deleting"])))
}
