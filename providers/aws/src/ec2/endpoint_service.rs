//! PrivateLink services.

use aws_sdk_ec2::types::ServiceConfiguration;

use super::{NETWORK, endpoint_connection, is_one_of, new_resource, single_outcome};
use crate::handler::prelude::*;

/// Handles the kind `endpoint-service`.
pub struct EndpointService;

pub static TYPE: ResourceType =
    ResourceType::rare(Kind::new("endpoint-service", NETWORK, Class::Other), "ec2:vpc-endpoint-service")
        .in_use_codes(&["ExistingVpcEndpointConnections"])
        .gone_codes(&["InvalidVpcEndpointService.NotFound", "InvalidVpcEndpointServiceId.NotFound"]);

#[async_trait]
impl Handler for EndpointService {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let mut found = describe!(
            client,
            describe_vpc_endpoint_service_configurations().max_results(1000),
            service_configurations,
            to_resource
        )?;
        if found.iter().any(|service| query.wants(service)) {
            // If the connections cannot be read, the delete itself says whether there are any.
            found.extend(endpoint_connection::all(client).await.unwrap_or_default());
        }
        Ok(found)
    }

    async fn delete(&self, client: &DeleteClient<'_>, service: &Resource) -> Result<Outcome> {
        let reply = send!(client, ec2.delete_vpc_endpoint_service_configurations().service_ids(&*service.id))?;
        single_outcome("ec2:DeleteVpcEndpointServiceConfigurations", reply.unsuccessful, Outcome::Pending)
    }
}

fn to_resource(service: ServiceConfiguration) -> Option<Resource> {
    let state = service.service_state.as_ref();
    let balancers =
        [service.network_load_balancer_arns, service.gateway_load_balancer_arns].into_iter().flatten().flatten();
    let resource = new_resource(&TYPE, service.service_id, service.tags).link(Uses, balancers);
    (!is_one_of(state, &["deleted"])).then(|| resource.going_if(is_one_of(state, &["deleting"])))
}
