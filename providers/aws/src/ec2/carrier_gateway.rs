//! Carrier gateways, of Wavelength zones.

use aws_sdk_ec2::types;

use super::{NETWORK, is_one_of, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `carrier-gateway`.
pub struct CarrierGateway;

pub static TYPE: ResourceType =
    ResourceType::rare(Kind::new("carrier-gateway", NETWORK, Class::Plumbing), "ec2:carrier-gateway")
        .gone_codes(&["InvalidCarrierGatewayID.NotFound"]);

#[async_trait]
impl Handler for CarrierGateway {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        match describe!(client, describe_carrier_gateways().max_results(1000), carrier_gateways, to_resource) {
            // A region with no Wavelength zone does not have the action.
            Err(fault) if fault.has_code(&["UnsupportedOperation", "InvalidAction"]) => Ok(Vec::new()),
            result => result,
        }
    }

    async fn delete(&self, client: &DeleteClient<'_>, gateway: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_carrier_gateway().carrier_gateway_id(&*gateway.id)).map(pending)
    }
}

fn to_resource(gateway: types::CarrierGateway) -> Option<Resource> {
    let state = gateway.state.as_ref();
    let resource = new_resource(&TYPE, gateway.carrier_gateway_id, gateway.tags).link(In, gateway.vpc_id);
    (!is_one_of(state, &["deleted"])).then(|| resource.going_if(is_one_of(state, &["deleting"])))
}
