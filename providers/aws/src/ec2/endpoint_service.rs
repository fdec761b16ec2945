//! PrivateLink services.

use aws_sdk_ec2::types::ServiceConfiguration;

use super::{NETWORK, endpoint_connection, is, resource, sole};
use crate::handler::prelude::*;

pub struct EndpointService;

static SPEC: Spec = Spec::rare(Kind::new("endpoint-service", NETWORK, Class::Other), "ec2:vpc-endpoint-service")
    .in_use(&["ExistingVpcEndpointConnections"])
    .gone(&["InvalidVpcEndpointService.NotFound", "InvalidVpcEndpointServiceId.NotFound"]);

#[async_trait]
impl Handler for EndpointService {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        let mut found = describe!(
            cx,
            describe_vpc_endpoint_service_configurations().max_results(1000),
            service_configurations,
            make
        )?;
        if found.iter().any(|service| ask.wants(service)) {
            // If the connections cannot be read, the delete itself says whether there are any.
            found.extend(endpoint_connection::all(cx).await.unwrap_or_default());
        }
        Ok(found)
    }

    async fn delete(&self, cx: &Deleter<'_>, service: &Resource) -> Result<Outcome> {
        let reply = send!(cx, ec2.delete_vpc_endpoint_service_configurations().service_ids(&*service.id))?;
        sole("ec2:DeleteVpcEndpointServiceConfigurations", reply.unsuccessful, Outcome::Pending)
    }
}

fn make(service: ServiceConfiguration) -> Option<Resource> {
    let state = service.service_state.as_ref();
    let balancers =
        [service.network_load_balancer_arns, service.gateway_load_balancer_arns].into_iter().flatten().flatten();
    let made = resource(&SPEC, service.service_id, service.tags).link(Uses, balancers);
    (!is(state, &["deleted"])).then(|| made.going_if(is(state, &["deleting"])))
}
