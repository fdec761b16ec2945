//! DHCP option sets, which go after the last VPC that uses them.

use super::{NETWORK, resource};
use crate::handler::prelude::*;

pub struct DhcpOptions;

static SPEC: Spec = Spec::rare(Kind::new("dhcp-options", NETWORK, Class::Other), "ec2:dhcp-options")
    .gone(&["InvalidDhcpOptionID.NotFound", "InvalidDhcpOptionsID.NotFound"]);

#[async_trait]
impl Handler for DhcpOptions {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(cx, describe_dhcp_options().max_results(1000), dhcp_options, |set| {
            Some(resource(&SPEC, set.dhcp_options_id, set.tags))
        })
    }

    async fn delete(&self, cx: &Deleter<'_>, options: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_dhcp_options().dhcp_options_id(&*options.id)).map(done)
    }
}
