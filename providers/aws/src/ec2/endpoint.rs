//! VPC endpoints of every type.

use aws_sdk_ec2::types::VpcEndpoint;
use tagsweep_api::Problem;
use tagsweep_kit::batch;

use super::{NETWORK, failures, filters_for, is_one_of, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `endpoint`.
pub struct Endpoint;

pub static TYPE: ResourceType = ResourceType::common(
    Kind::new("endpoint", NETWORK, Class::Plumbing).in_batches_of(25).taking_seconds(15),
    "ec2:vpc-endpoint",
)
.gone_codes(&["InvalidVpcEndpoint.NotFound", "InvalidVpcEndpointId.NotFound"]);

#[async_trait]
impl Handler for Endpoint {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        describe!(
            client,
            describe_vpc_endpoints().max_results(1000).set_filters(filters_for(query, "vpc-endpoint-id")),
            vpc_endpoints,
            to_resource
        )
    }

    async fn delete_batch(&self, client: &DeleteClient<'_>, batch: &Batch) -> Vec<Outcome> {
        let results = batch::isolate(batch, |piece| async move {
            let reply = send!(client, ec2.delete_vpc_endpoints().set_vpc_endpoint_ids(Some(piece.ids())))?;
            Ok(failures("ec2:DeleteVpcEndpoints", reply.unsuccessful))
        });
        let outcome = |result: Result| result.map_or_else(|fault| fault.outcome(&TYPE), |()| Outcome::Pending);
        results.await.into_iter().map(outcome).collect()
    }
}

fn to_resource(endpoint: VpcEndpoint) -> Option<Resource> {
    let state = endpoint.state.as_ref();
    let resource = new_resource(&TYPE, endpoint.vpc_endpoint_id, endpoint.tags)
        .created(time(endpoint.creation_timestamp))
        .link(In, endpoint.vpc_id)
        .link(Uses, endpoint.subnet_ids.into_iter().flatten())
        .link(Uses, endpoint.groups.into_iter().flatten().filter_map(|group| group.group_id))
        .link(Uses, endpoint.network_interface_ids.into_iter().flatten());
    let resource = if resource.name.is_empty() { resource.named(text(endpoint.service_name)) } else { resource };
    let resource = if endpoint.requester_managed == Some(true) { of_another_service(resource) } else { resource };
    (!is_one_of(state, &["deleted"])).then(|| resource.going_if(is_one_of(state, &["deleting"])))
}

/// Such an endpoint is all that shows of somebody's database proxy or firewall.
fn of_another_service(endpoint: Resource) -> Resource {
    let problem = Problem::new(Cause::Unsupported, "another AWS service made it, and alone may delete it")
        .with_remedy("Delete what it serves through that service, then run this command again.");
    Resource { class: Class::Workload, ..endpoint.obstructed(problem) }
}
