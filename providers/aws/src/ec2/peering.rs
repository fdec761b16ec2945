//! VPC peering connections.

use aws_sdk_ec2::types::VpcPeeringConnection;

use super::{NETWORK, is_one_of, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `peering`.
pub struct Peering;

static TYPE: ResourceType =
    ResourceType::rare(Kind::new("peering", NETWORK, Class::Plumbing), "ec2:vpc-peering-connection")
        .in_use_codes(&["InvalidStateTransition"])
        .gone_codes(&["InvalidVpcPeeringConnectionID.NotFound"]);

#[async_trait]
impl Handler for Peering {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        describe!(client, describe_vpc_peering_connections().max_results(1000), vpc_peering_connections, |p| {
            to_resource(client, p)
        })
    }

    async fn delete(&self, client: &DeleteClient<'_>, peering: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_vpc_peering_connection().vpc_peering_connection_id(&*peering.id)).map(pending)
    }
}

fn to_resource(client: &RegionClient, peering: VpcPeeringConnection) -> Option<Resource> {
    let state = peering.status.as_ref().and_then(|status| status.code());
    // Only its requester can withdraw a request, which lapses with our VPC and does not block it.
    let requester = peering.requester_vpc_info.as_ref().and_then(|side| side.owner_id());
    let theirs =
        is_one_of(state, &["pending-acceptance"]) && requester.is_some_and(|owner| owner != client.session.account());
    let sides = [peering.requester_vpc_info, peering.accepter_vpc_info].into_iter().filter_map(|side| side?.vpc_id);
    let resource = new_resource(&TYPE, peering.vpc_peering_connection_id, peering.tags).link(In, sides);
    (!theirs && !is_one_of(state, &["deleted", "rejected", "failed", "expired"]))
        .then(|| resource.going_if(is_one_of(state, &["deleting"])))
}
