//! NAT gateways.

use aws_sdk_ec2::types;

use super::{NETWORK, is, narrow, resource};
use crate::handler::prelude::*;

pub struct NatGateway;

pub static SPEC: Spec =
    Spec::common(Kind::new("nat-gateway", NETWORK, Class::Plumbing).taking_seconds(35), "ec2:natgateway")
        .gone(&["NatGatewayNotFound", "InvalidNatGatewayID.NotFound"]);

#[async_trait]
impl Handler for NatGateway {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(
            cx,
            describe_nat_gateways().max_results(1000).set_filter(narrow(ask, "nat-gateway-id")),
            nat_gateways,
            make
        )
    }

    async fn delete(&self, cx: &Deleter<'_>, gateway: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_nat_gateway().nat_gateway_id(&*gateway.id)).map(pending)
    }
}

fn make(gateway: types::NatGateway) -> Option<Resource> {
    let state = gateway.state.as_ref();
    let addresses = gateway.nat_gateway_addresses.into_iter().flatten();
    let made = resource(&SPEC, gateway.nat_gateway_id, gateway.tags)
        .created(time(gateway.create_time))
        .link(In, gateway.vpc_id)
        .link(Uses, gateway.subnet_id)
        .link(Uses, addresses.flat_map(|address| [address.allocation_id, address.network_interface_id]).flatten());
    // AWS removes a failed one by itself, and it holds nothing meanwhile.
    (!is(state, &["deleted", "failed"])).then(|| made.going_if(is(state, &["deleting"])))
}
