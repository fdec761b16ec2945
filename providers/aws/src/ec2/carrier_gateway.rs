//! Carrier gateways, of Wavelength zones.

use aws_sdk_ec2::types;

use super::{NETWORK, is, resource};
use crate::handler::prelude::*;

pub struct CarrierGateway;

pub static SPEC: Spec = Spec::rare(Kind::new("carrier-gateway", NETWORK, Class::Plumbing), "ec2:carrier-gateway")
    .gone(&["InvalidCarrierGatewayID.NotFound"]);

#[async_trait]
impl Handler for CarrierGateway {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        match describe!(cx, describe_carrier_gateways().max_results(1000), carrier_gateways, make) {
            // A region with no Wavelength zone does not have the action.
            Err(fault) if fault.is(&["UnsupportedOperation", "InvalidAction"]) => Ok(Vec::new()),
            result => result,
        }
    }

    async fn delete(&self, cx: &Deleter<'_>, gateway: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_carrier_gateway().carrier_gateway_id(&*gateway.id)).map(pending)
    }
}

fn make(gateway: types::CarrierGateway) -> Option<Resource> {
    let state = gateway.state.as_ref();
    let made = resource(&SPEC, gateway.carrier_gateway_id, gateway.tags).link(In, gateway.vpc_id);
    (!is(state, &["deleted"])).then(|| made.going_if(is(state, &["deleting"])))
}
