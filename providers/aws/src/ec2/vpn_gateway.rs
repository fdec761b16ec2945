//! VPN gateways. They lead to somebody's premises, so they are listed to be named, and never deleted.

use tagsweep_api::Problem;

use super::{NETWORK, is, resource};
use crate::handler::prelude::*;

pub struct VpnGateway;

static SPEC: Spec = Spec::rare(Kind::new("vpn-gateway", NETWORK, Class::Other), "ec2:vpn-gateway");

#[async_trait]
impl Handler for VpnGateway {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        let gateways = send!(cx, ec2.describe_vpn_gateways())?.vpn_gateways.into_iter().flatten();
        let gateways = gateways.filter(|gateway| !is(gateway.state(), &["deleted"])).map(|gateway| {
            let attached = gateway.vpc_attachments.into_iter().flatten().filter(|a| !is(a.state(), &["detached"]));
            let made =
                resource(&SPEC, gateway.vpn_gateway_id, gateway.tags).link(In, attached.filter_map(|a| a.vpc_id));
            let problem = Problem::new(Cause::Unsupported, "tagsweep does not delete VPN gateways")
                .with_remedy("Detach and delete it, then run this command again.");
            made.obstructed(problem)
        });
        Ok(gateways.collect())
    }
}
