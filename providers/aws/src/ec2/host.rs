//! Dedicated hosts.

use super::{SERVICE, is_one_of, new_resource, single_outcome};
use crate::handler::prelude::*;

/// Handles the kind `dedicated-host`.
pub struct Host;

static TYPE: ResourceType =
    ResourceType::rare(Kind::new("dedicated-host", SERVICE, Class::Other), "ec2:dedicated-host")
        .in_use_codes(&["InvalidHost.Occupied"])
        .gone_codes(&["InvalidHostID.NotFound"]);

#[async_trait]
impl Handler for Host {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        describe!(client, describe_hosts().max_results(500), hosts, |host| {
            let held = !is_one_of(host.state(), &["released", "released-permanent-failure"]);
            held.then(|| new_resource(&TYPE, host.host_id, host.tags).created(time(host.allocation_time)))
        })
    }

    async fn delete(&self, client: &DeleteClient<'_>, host: &Resource) -> Result<Outcome> {
        single_outcome(
            "ec2:ReleaseHosts",
            send!(client, ec2.release_hosts().host_ids(&*host.id))?.unsuccessful,
            Outcome::Done,
        )
    }
}
