//! Consumers' connections to a PrivateLink service, which are rejected so that the service can go.

use super::{NETWORK, is, sole};
use crate::handler::prelude::*;

pub struct EndpointConnection;

static SPEC: Spec = Spec::rare(Kind::new("endpoint-connection", NETWORK, Class::Other).untaggable(), "").gone(&[
    "InvalidVpcEndpoint.NotFound",
    "InvalidVpcEndpointId.NotFound",
    "InvalidVpcEndpointService.NotFound",
    "InvalidVpcEndpointServiceId.NotFound",
]);

#[async_trait]
impl Handler for EndpointConnection {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        if matches!(ask, Ask::These(_)) { all(cx).await } else { Ok(Vec::new()) }
    }

    async fn delete(&self, cx: &Deleter<'_>, connection: &Resource) -> Result<Outcome> {
        let (service, endpoint) = connection.id.split_once('/').expect("`all` made the id");
        let reply = send!(cx, ec2.reject_vpc_endpoint_connections().service_id(service).vpc_endpoint_ids(endpoint))?;
        sole("ec2:RejectVpcEndpointConnections", reply.unsuccessful, Outcome::Pending)
    }

    /// No state says "being rejected".
    fn progress(&self, _: &Resource) -> Outcome {
        Outcome::Pending
    }
}

pub async fn all(cx: &Cx) -> Result<Vec<Resource>> {
    describe!(cx, describe_vpc_endpoint_connections().max_results(1000), vpc_endpoint_connections, |connection| {
        let state = connection.vpc_endpoint_state();
        let service = connection.service_id();
        let made = Resource::new(&SPEC.kind, format!("{}/{}", service?, connection.vpc_endpoint_id()?))
            .named(format!("from account {}", connection.vpc_endpoint_owner().unwrap_or("unknown")));
        is(state, &["available", "pending", "pendingAcceptance"])
            .then(|| made.link(PartOf, service).link(Uses, service))
    })
}
