//! Egress-only gateways, of dual-stack networks.

use super::{NETWORK, resource};
use crate::handler::prelude::*;

pub struct EgressGateway;

static SPEC: Spec =
    Spec::rare(Kind::new("egress-only-gateway", NETWORK, Class::Plumbing), "ec2:egress-only-internet-gateway")
        .gone(&["InvalidEgressOnlyInternetGatewayId.NotFound", "InvalidGatewayID.NotFound"]);

#[async_trait]
impl Handler for EgressGateway {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(
            cx,
            describe_egress_only_internet_gateways().max_results(255),
            egress_only_internet_gateways,
            |gateway| {
                let vpcs = gateway.attachments.into_iter().flatten().filter_map(|attachment| attachment.vpc_id);
                Some(resource(&SPEC, gateway.egress_only_internet_gateway_id, gateway.tags).link(In, vpcs))
            }
        )
    }

    async fn delete(&self, cx: &Deleter<'_>, gateway: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_egress_only_internet_gateway().egress_only_internet_gateway_id(&*gateway.id)).map(done)
    }
}
