//! Spot requests that may yet launch an instance.

use aws_sdk_ec2::types::SpotInstanceRequest;

use super::{SERVICE, is_one_of, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `spot-request`.
pub struct SpotRequest;

static TYPE: ResourceType =
    ResourceType::rare(Kind::new("spot-request", SERVICE, Class::Other), "ec2:spot-instances-request")
        .gone_codes(&["InvalidSpotInstanceRequestID.NotFound"]);

#[async_trait]
impl Handler for SpotRequest {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        describe!(client, describe_spot_instance_requests().max_results(1000), spot_instance_requests, to_resource)
    }

    async fn delete(&self, client: &DeleteClient<'_>, request: &Resource) -> Result<Outcome> {
        send!(client, ec2.cancel_spot_instance_requests().spot_instance_request_ids(&*request.id)).map(done)
    }
}

fn to_resource(request: SpotInstanceRequest) -> Option<Resource> {
    if !is_one_of(request.state(), &["open", "active", "disabled"]) {
        return None;
    }
    // A one-time request closes with its instance; a persistent one would launch another.
    let relaunches = request.instance_id.as_ref().filter(|_| is_one_of(request.r#type.as_ref(), &["persistent"]));
    let resource =
        new_resource(&TYPE, request.spot_instance_request_id, request.tags).created(time(request.create_time));
    Some(resource.link(Controls, relaunches).link(PartOf, relaunches))
}
