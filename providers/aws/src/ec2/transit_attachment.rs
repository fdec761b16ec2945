//! A VPC's attachments to transit gateways. The gateways themselves are never touched.

use std::collections::HashMap;

use aws_sdk_ec2::types::TransitGatewayVpcAttachment;

use super::{NETWORK, is, resource};
use crate::handler::prelude::*;

pub struct TransitAttachment;

pub static SPEC: Spec = Spec::rare(
    Kind::new("transit-attachment", NETWORK, Class::Plumbing).taking_seconds(30),
    "ec2:transit-gateway-attachment",
)
.in_use(&["IncorrectState"])
.gone(&["InvalidTransitGatewayAttachmentID.NotFound"]);

/// A route names the gateway, and so means that gateway's attachment to the route's own VPC.
pub fn key(gateway: &str, vpc: Option<&str>) -> String {
    format!("{gateway} from {}", vpc.unwrap_or_default())
}

#[async_trait]
impl Handler for TransitAttachment {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(
            cx,
            describe_transit_gateway_vpc_attachments().max_results(1000),
            transit_gateway_vpc_attachments,
            make
        )
    }

    fn relate(&self, scope: &mut Listed) {
        let ids: HashMap<_, _> =
            scope.of(&SPEC).filter_map(|a| Some((a.handle::<String>()?.clone(), a.id.clone()))).collect();
        for link in scope.resources.iter_mut().flat_map(|resource| &mut resource.links) {
            if let Some(id) = ids.get(&*link.to) {
                link.to = id.clone();
            }
        }
    }

    async fn delete(&self, cx: &Deleter<'_>, attachment: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_transit_gateway_vpc_attachment().transit_gateway_attachment_id(&*attachment.id))
            .map(pending)
    }
}

fn make(attachment: TransitGatewayVpcAttachment) -> Option<Resource> {
    let state = attachment.state.as_ref();
    let made = resource(&SPEC, attachment.transit_gateway_attachment_id, attachment.tags)
        .created(time(attachment.creation_time))
        .with_handle(key(&text(attachment.transit_gateway_id), attachment.vpc_id.as_deref()))
        .link(In, attachment.vpc_id)
        .link(Uses, attachment.subnet_ids.into_iter().flatten());
    (!is(state, &["deleted", "failed", "rejected"])).then(|| made.going_if(is(state, &["deleting"])))
}
