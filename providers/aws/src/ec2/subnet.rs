//! Subnets.

use super::{NETWORK, resource};
use crate::handler::prelude::*;

pub struct Subnet;

pub static SPEC: Spec =
    Spec::common(Kind::new("subnet", NETWORK, Class::Plumbing), "ec2:subnet").gone(&["InvalidSubnetID.NotFound"]);

#[async_trait]
impl Handler for Subnet {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(cx, describe_subnets().max_results(1000), subnets, |subnet| {
            Some(resource(&SPEC, subnet.subnet_id, subnet.tags).link(In, subnet.vpc_id))
        })
    }

    async fn delete(&self, cx: &Deleter<'_>, subnet: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_subnet().subnet_id(&*subnet.id)).map(done)
    }
}
