//! VPC endpoints of every type.

use aws_sdk_ec2::types::VpcEndpoint;
use tagsweep_api::Problem;
use tagsweep_kit::batch;

use super::{NETWORK, failures, is, narrow, resource};
use crate::handler::prelude::*;

pub struct Endpoint;

pub static SPEC: Spec = Spec::common(
    Kind::new("endpoint", NETWORK, Class::Plumbing).in_batches_of(25).taking_seconds(15),
    "ec2:vpc-endpoint",
)
.gone(&["InvalidVpcEndpoint.NotFound", "InvalidVpcEndpointId.NotFound"]);

#[async_trait]
impl Handler for Endpoint {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(
            cx,
            describe_vpc_endpoints().max_results(1000).set_filters(narrow(ask, "vpc-endpoint-id")),
            vpc_endpoints,
            make
        )
    }

    async fn delete_batch(&self, cx: &Deleter<'_>, batch: &Batch) -> Vec<Outcome> {
        let results = batch::isolate(batch, |piece| async move {
            let reply = send!(cx, ec2.delete_vpc_endpoints().set_vpc_endpoint_ids(Some(piece.ids())))?;
            Ok(failures("ec2:DeleteVpcEndpoints", reply.unsuccessful))
        });
        let outcome = |result: Result| result.map_or_else(|fault| fault.outcome(&SPEC), |()| Outcome::Pending);
        results.await.into_iter().map(outcome).collect()
    }
}

fn make(endpoint: VpcEndpoint) -> Option<Resource> {
    let state = endpoint.state.as_ref();
    let made = resource(&SPEC, endpoint.vpc_endpoint_id, endpoint.tags)
        .created(time(endpoint.creation_timestamp))
        .link(In, endpoint.vpc_id)
        .link(Uses, endpoint.subnet_ids.into_iter().flatten())
        .link(Uses, endpoint.groups.into_iter().flatten().filter_map(|group| group.group_id))
        .link(Uses, endpoint.network_interface_ids.into_iter().flatten());
    let made = if made.name.is_empty() { made.named(text(endpoint.service_name)) } else { made };
    let made = if endpoint.requester_managed == Some(true) { of_another_service(made) } else { made };
    (!is(state, &["deleted"])).then(|| made.going_if(is(state, &["deleting"])))
}

/// Such an endpoint is all that shows of somebody's database proxy or firewall.
fn of_another_service(endpoint: Resource) -> Resource {
    let problem = Problem::new(Cause::Unsupported, "another AWS service made it, and alone may delete it")
        .with_remedy("Delete what it serves through that service, then run this command again.");
    Resource { class: Class::Workload, ..endpoint.obstructed(problem) }
}
