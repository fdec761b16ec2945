//! Mount targets, which can only be listed for one file system at a time.

use std::collections::BTreeSet;

use tagsweep_api::Id;

use super::{SERVICE, in_state};
use crate::handler::prelude::*;

pub struct MountTarget;

pub static SPEC: Spec =
    Spec::rare(Kind::new("mount-target", SERVICE, Class::Workload).taking_seconds(15).untaggable(), "")
        .in_use(&["IncorrectMountTargetState"])
        .gone(&["MountTargetNotFound"]);

#[async_trait]
impl Handler for MountTarget {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        let Ask::These(batch) = ask else { return Ok(Vec::new()) };
        let systems: BTreeSet<_> = batch.iter().flat_map(|target| target.linked(PartOf)).cloned().collect();
        Ok(each(systems.into_iter().collect(), |id| of(cx, id)).await?.concat())
    }

    async fn delete(&self, cx: &Deleter<'_>, target: &Resource) -> Result<Outcome> {
        send!(cx, efs.delete_mount_target().mount_target_id(&*target.id)).map(pending)
    }
}

pub async fn of(cx: &Cx, system: Id) -> Result<Vec<Resource>> {
    let listed = pages!(cx, efs.describe_mount_targets().file_system_id(&*system), set_marker(next_marker), |page| {
        page.mount_targets
    });
    let targets = or_missing(listed)?.into_iter().flatten().filter_map(|target| {
        let made = Resource::new(&SPEC.kind, target.mount_target_id).link(PartOf, [&system]).link(In, target.vpc_id);
        let used = [target.file_system_id, target.subnet_id].into_iter().chain(target.network_interface_id);
        in_state(made.link(Uses, used), Some(&target.life_cycle_state))
    });
    Ok(targets.collect())
}
