//! Internet gateways.

use std::collections::HashSet;

use super::{NETWORK, address, carrier_gateway, interface, is, resource};
use crate::handler::prelude::*;

pub struct InternetGateway;

static SPEC: Spec = Spec::common(
    Kind { detached_first: true, ..Kind::new("internet-gateway", NETWORK, Class::Plumbing) },
    "ec2:internet-gateway",
)
.gone(&["InvalidInternetGatewayID.NotFound"]);

#[async_trait]
impl Handler for InternetGateway {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(cx, describe_internet_gateways().max_results(1000), internet_gateways, |gateway| {
            let attached = gateway.attachments.into_iter().flatten().filter(|a| !is(a.state(), &["detached"]));
            Some(resource(&SPEC, gateway.internet_gateway_id, gateway.tags).link(In, attached.filter_map(|a| a.vpc_id)))
        })
    }

    /// Whatever has a public address keeps its network's gateways attached.
    fn relate(&self, scope: &mut Listed) {
        let gateways = scope.users(&[&SPEC, &carrier_gateway::SPEC], In);
        let addresses: HashSet<_> = scope.of(&address::SPEC).map(|address| address.id.clone()).collect();
        for resource in &mut scope.resources {
            let public = resource.handle::<interface::Facts>().is_some_and(|facts| facts.public);
            if public || resource.linked(Uses).any(|id| addresses.contains(id)) {
                let used = resource.linked(In).find_map(|vpc| gateways.get(vpc));
                used.into_iter().flatten().for_each(|gateway| resource.add_link(Uses, gateway));
            }
        }
    }

    async fn delete(&self, cx: &Deleter<'_>, gateway: &Resource) -> Result<Outcome> {
        for vpc in gateway.linked(In) {
            match send!(cx, ec2.detach_internet_gateway().internet_gateway_id(&*gateway.id).vpc_id(&**vpc)) {
                Err(fault) if !fault.is(&["Gateway.NotAttached"]) && !fault.is_not_found() => return Err(fault),
                _ => {}
            }
        }
        send!(cx, ec2.delete_internet_gateway().internet_gateway_id(&*gateway.id)).map(done)
    }
}
