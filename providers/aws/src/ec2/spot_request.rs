//! Spot requests that may yet launch an instance.

use aws_sdk_ec2::types::SpotInstanceRequest;

use super::{SERVICE, is, resource};
use crate::handler::prelude::*;

pub struct SpotRequest;

static SPEC: Spec = Spec::rare(Kind::new("spot-request", SERVICE, Class::Other), "ec2:spot-instances-request")
    .gone(&["InvalidSpotInstanceRequestID.NotFound"]);

#[async_trait]
impl Handler for SpotRequest {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(cx, describe_spot_instance_requests().max_results(1000), spot_instance_requests, make)
    }

    async fn delete(&self, cx: &Deleter<'_>, request: &Resource) -> Result<Outcome> {
        send!(cx, ec2.cancel_spot_instance_requests().spot_instance_request_ids(&*request.id)).map(done)
    }
}

fn make(request: SpotInstanceRequest) -> Option<Resource> {
    if !is(request.state(), &["open", "active", "disabled"]) {
        return None;
    }
    // A one-time request closes with its instance; a persistent one would launch another.
    let relaunches = request.instance_id.as_ref().filter(|_| is(request.r#type.as_ref(), &["persistent"]));
    let made = resource(&SPEC, request.spot_instance_request_id, request.tags).created(time(request.create_time));
    Some(made.link(Controls, relaunches).link(PartOf, relaunches))
}
