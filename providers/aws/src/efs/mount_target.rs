//! Mount targets, which can only be listed for one file system at a time.

use std::collections::BTreeSet;

use tagsweep_api::Id;

use super::{SERVICE, in_state};
use crate::handler::prelude::*;

/// Handles the kind `mount-target`.
pub struct MountTarget;

pub static TYPE: ResourceType =
    ResourceType::rare(Kind::new("mount-target", SERVICE, Class::Workload).taking_seconds(15).untaggable(), "")
        .in_use_codes(&["IncorrectMountTargetState"])
        .gone_codes(&["MountTargetNotFound"]);

#[async_trait]
impl Handler for MountTarget {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let Query::Only(batch) = query else { return Ok(Vec::new()) };
        let systems: BTreeSet<_> = batch.iter().flat_map(|target| target.linked(PartOf)).cloned().collect();
        Ok(each(systems.into_iter().collect(), |id| of(client, id)).await?.concat())
    }

    async fn delete(&self, client: &DeleteClient<'_>, target: &Resource) -> Result<Outcome> {
        send!(client, efs.delete_mount_target().mount_target_id(&*target.id)).map(pending)
    }
}

/// A file system's mount targets. One that is gone has none.
pub async fn of(client: &RegionClient, system: Id) -> Result<Vec<Resource>> {
    let listed =
        pages!(client, efs.describe_mount_targets().file_system_id(&*system), set_marker(next_marker), |page| {
            page.mount_targets
        });
    let targets = or_missing(listed)?.into_iter().flatten().filter_map(|target| {
        let resource =
            Resource::new(&TYPE.kind, target.mount_target_id).link(PartOf, [&system]).link(In, target.vpc_id);
        let used = [target.file_system_id, target.subnet_id].into_iter().chain(target.network_interface_id);
        in_state(resource.link(Uses, used), Some(&target.life_cycle_state))
    });
    Ok(targets.collect())
}
