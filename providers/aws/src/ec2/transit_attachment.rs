//! A VPC's attachments to transit gateways. The gateways themselves are never touched.

use std::collections::HashMap;

use aws_sdk_ec2::types::TransitGatewayVpcAttachment;

use super::{NETWORK, is_one_of, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `transit-attachment`.
pub struct TransitAttachment;

pub static TYPE: ResourceType = ResourceType::rare(
    Kind::new("transit-attachment", NETWORK, Class::Plumbing).taking_seconds(30),
    "ec2:transit-gateway-attachment",
)
.in_use_codes(&["IncorrectState"])
.gone_codes(&["InvalidTransitGatewayAttachmentID.NotFound"]);

/// A route names the gateway, and so means that gateway's attachment to the route's own VPC.
pub fn key(gateway: &str, vpc: Option<&str>) -> String {
    format!("{gateway} from {}", vpc.unwrap_or_default())
}

#[async_trait]
impl Handler for TransitAttachment {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        describe!(
            client,
            describe_transit_gateway_vpc_attachments().max_results(1000),
            transit_gateway_vpc_attachments,
            to_resource
        )
    }

    fn relate(&self, scope: &mut ScopeListing) {
        let ids: HashMap<_, _> =
            scope.of(&TYPE).filter_map(|a| Some((a.handle::<String>()?.clone(), a.id.clone()))).collect();
        for link in scope.resources.iter_mut().flat_map(|resource| &mut resource.links) {
            if let Some(id) = ids.get(&*link.to) {
                link.to = id.clone();
            }
        }
    }

    async fn delete(&self, client: &DeleteClient<'_>, attachment: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_transit_gateway_vpc_attachment().transit_gateway_attachment_id(&*attachment.id))
            .map(pending)
    }
}

fn to_resource(attachment: TransitGatewayVpcAttachment) -> Option<Resource> {
    let state = attachment.state.as_ref();
    let resource = new_resource(&TYPE, attachment.transit_gateway_attachment_id, attachment.tags)
        .created(time(attachment.creation_time))
        .with_handle(key(&text(attachment.transit_gateway_id), attachment.vpc_id.as_deref()))
        .link(In, attachment.vpc_id)
        .link(Uses, attachment.subnet_ids.into_iter().flatten());
    (!is_one_of(state, &["deleted", "failed", "rejected"])).then(|| resource.going_if(is_one_of(state, &["deleting"])))
}
