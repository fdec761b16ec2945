//! Dedicated hosts.

use super::{SERVICE, is, resource, sole};
use crate::handler::prelude::*;

pub struct Host;

static SPEC: Spec = Spec::rare(Kind::new("dedicated-host", SERVICE, Class::Other), "ec2:dedicated-host")
    .in_use(&["InvalidHost.Occupied"])
    .gone(&["InvalidHostID.NotFound"]);

#[async_trait]
impl Handler for Host {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(cx, describe_hosts().max_results(500), hosts, |host| {
            let held = !is(host.state(), &["released", "released-permanent-failure"]);
            held.then(|| resource(&SPEC, host.host_id, host.tags).created(time(host.allocation_time)))
        })
    }

    async fn delete(&self, cx: &Deleter<'_>, host: &Resource) -> Result<Outcome> {
        sole("ec2:ReleaseHosts", send!(cx, ec2.release_hosts().host_ids(&*host.id))?.unsuccessful, Outcome::Done)
    }
}
