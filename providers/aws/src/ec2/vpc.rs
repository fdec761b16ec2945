//! VPCs.

use super::{NETWORK, is, narrow, resource};
use crate::handler::prelude::*;

pub struct Vpc;

static SPEC: Spec = Spec::common(Kind::new("vpc", NETWORK, Class::Network), "ec2:vpc").gone(&["InvalidVpcID.NotFound"]);

#[async_trait]
impl Handler for Vpc {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(cx, describe_vpcs().max_results(1000).set_filters(narrow(ask, "vpc-id")), vpcs, |vpc| {
            let going = is(vpc.state(), &["deleting"]);
            Some(resource(&SPEC, vpc.vpc_id, vpc.tags).link(Uses, vpc.dhcp_options_id).going_if(going))
        })
    }

    async fn delete(&self, cx: &Deleter<'_>, vpc: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_vpc().vpc_id(&*vpc.id)).map(done)
    }
}
