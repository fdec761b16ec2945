//! VPC peering connections.

use aws_sdk_ec2::types::VpcPeeringConnection;

use super::{NETWORK, is, resource};
use crate::handler::prelude::*;

pub struct Peering;

static SPEC: Spec = Spec::rare(Kind::new("peering", NETWORK, Class::Plumbing), "ec2:vpc-peering-connection")
    .in_use(&["InvalidStateTransition"])
    .gone(&["InvalidVpcPeeringConnectionID.NotFound"]);

#[async_trait]
impl Handler for Peering {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(cx, describe_vpc_peering_connections().max_results(1000), vpc_peering_connections, |p| make(cx, p))
    }

    async fn delete(&self, cx: &Deleter<'_>, peering: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_vpc_peering_connection().vpc_peering_connection_id(&*peering.id)).map(pending)
    }
}

fn make(cx: &Cx, peering: VpcPeeringConnection) -> Option<Resource> {
    let state = peering.status.as_ref().and_then(|status| status.code());
    // Only its requester can withdraw a request, which lapses with our VPC and does not block it.
    let requester = peering.requester_vpc_info.as_ref().and_then(|side| side.owner_id());
    let theirs = is(state, &["pending-acceptance"]) && requester.is_some_and(|owner| owner != cx.session.account());
    let sides = [peering.requester_vpc_info, peering.accepter_vpc_info].into_iter().filter_map(|side| side?.vpc_id);
    let made = resource(&SPEC, peering.vpc_peering_connection_id, peering.tags).link(In, sides);
    (!theirs && !is(state, &["deleted", "rejected", "failed", "expired"]))
        .then(|| made.going_if(is(state, &["deleting"])))
}
