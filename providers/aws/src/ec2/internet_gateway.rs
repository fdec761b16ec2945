//! Internet gateways.

use std::collections::HashSet;

use super::{NETWORK, address, carrier_gateway, interface, is_one_of, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `internet-gateway`.
pub struct InternetGateway;

static TYPE: ResourceType = ResourceType::common(
    Kind { detached_first: true, ..Kind::new("internet-gateway", NETWORK, Class::Plumbing) },
    "ec2:internet-gateway",
)
.gone_codes(&["InvalidInternetGatewayID.NotFound"]);

#[async_trait]
impl Handler for InternetGateway {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        describe!(client, describe_internet_gateways().max_results(1000), internet_gateways, |gateway| {
            let attached = gateway.attachments.into_iter().flatten().filter(|a| !is_one_of(a.state(), &["detached"]));
            Some(
                new_resource(&TYPE, gateway.internet_gateway_id, gateway.tags)
                    .link(In, attached.filter_map(|a| a.vpc_id)),
            )
        })
    }

    /// Whatever has a public address keeps its network's gateways attached.
    fn relate(&self, scope: &mut ScopeListing) {
        let gateways = scope.users(&[&TYPE, &carrier_gateway::TYPE], In);
        let addresses: HashSet<_> = scope.of(&address::TYPE).map(|address| address.id.clone()).collect();
        for resource in &mut scope.resources {
            let public = resource.handle::<interface::InterfaceDetails>().is_some_and(|details| details.public);
            if public || resource.linked(Uses).any(|id| addresses.contains(id)) {
                let used = resource.linked(In).find_map(|vpc| gateways.get(vpc));
                used.into_iter().flatten().for_each(|gateway| resource.add_link(Uses, gateway));
            }
        }
    }

    async fn delete(&self, client: &DeleteClient<'_>, gateway: &Resource) -> Result<Outcome> {
        for vpc in gateway.linked(In) {
            match send!(client, ec2.detach_internet_gateway().internet_gateway_id(&*gateway.id).vpc_id(&**vpc)) {
                Err(fault) if !fault.has_code(&["Gateway.NotAttached"]) && !fault.is_not_found() => return Err(fault),
                _ => {}
            }
        }
        send!(client, ec2.delete_internet_gateway().internet_gateway_id(&*gateway.id)).map(done)
    }
}
