//! Consumers' connections to a PrivateLink service, which are rejected so that the service can go.

use super::{NETWORK, is_one_of, single_outcome};
use crate::handler::prelude::*;

/// Handles the kind `endpoint-connection`.
pub struct EndpointConnection;

static TYPE: ResourceType =
    ResourceType::rare(Kind::new("endpoint-connection", NETWORK, Class::Other).untaggable(), "").gone_codes(&[
        "InvalidVpcEndpoint.NotFound",
        "InvalidVpcEndpointId.NotFound",
        "InvalidVpcEndpointService.NotFound",
        "InvalidVpcEndpointServiceId.NotFound",
    ]);

#[async_trait]
impl Handler for EndpointConnection {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        if matches!(query, Query::Only(_)) { all(client).await } else { Ok(Vec::new()) }
    }

    async fn delete(&self, client: &DeleteClient<'_>, connection: &Resource) -> Result<Outcome> {
        let (service, endpoint) = connection.id.split_once('/').expect("`all` made the id");
        let reply =
            send!(client, ec2.reject_vpc_endpoint_connections().service_id(service).vpc_endpoint_ids(endpoint))?;
        single_outcome("ec2:RejectVpcEndpointConnections", reply.unsuccessful, Outcome::Pending)
    }

    /// No state says "being rejected".
    fn progress(&self, _: &Resource) -> Outcome {
        Outcome::Pending
    }
}

/// The open connections to all of the region's services.
pub async fn all(client: &RegionClient) -> Result<Vec<Resource>> {
    describe!(client, describe_vpc_endpoint_connections().max_results(1000), vpc_endpoint_connections, |connection| {
        let state = connection.vpc_endpoint_state();
        let service = connection.service_id();
        let resource = Resource::new(&TYPE.kind, format!("{}/{}", service?, connection.vpc_endpoint_id()?))
            .named(format!("from account {}", connection.vpc_endpoint_owner().unwrap_or("unknown")));
        is_one_of(state, &["available", "pending", "pendingAcceptance"])
            .then(|| resource.link(PartOf, service).link(Uses, service))
    })
}
