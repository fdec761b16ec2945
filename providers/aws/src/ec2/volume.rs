//! EBS volumes.

use std::collections::HashMap;

use aws_sdk_ec2::types::{self, EbsInstanceBlockDeviceSpecification, InstanceBlockDeviceMappingSpecification};
use tagsweep_api::Problem;

use super::{SERVICE, is, narrow, resource, snapshot, with_custodian};
use crate::handler::prelude::*;

pub struct Volume;

static SPEC: Spec = Spec::common(Kind { separable: true, ..Kind::new("volume", SERVICE, Class::Data) }, "ec2:volume")
    .in_use(&["VolumeInUse", "IncorrectState"])
    .gone(&["InvalidVolume.NotFound"]);

/// What a listing tells of a volume beside its links.
#[derive(PartialEq)]
struct Facts {
    /// The instances whose termination would delete it, each with the device name there.
    mounts: Vec<(String, String)>,
    /// The snapshot that it was made from, if any.
    source: String,
}

#[async_trait]
impl Handler for Volume {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        let filters = narrow(ask, "volume-id");
        describe!(
            cx,
            describe_volumes().max_results(500).include_managed_resources(true).set_filters(filters.clone()),
            volumes,
            make
        )
    }

    /// A volume that was restored from a backup has the backup's tags, whoever it now serves.
    fn relate(&self, scope: &mut Listed) {
        let backups = scope.of(&snapshot::SPEC).filter_map(|backup| Some((backup.id.clone(), backup.custodian?)));
        let backups: HashMap<_, _> = backups.collect();
        let unlisted = scope.gaps.iter().find(|gap| gap.what == snapshot::SPEC.kind.name).map(|gap| {
            let message = format!("it was made from a snapshot, which may be a backup: {}", gap.problem);
            Box::new(Problem { message, ..gap.problem.clone() })
        });
        for volume in scope.of_mut(&SPEC) {
            // One that goes with an instance is that instance's, whatever it was made from.
            let is_restored = |facts: &&Facts| facts.mounts.is_empty() && !facts.source.is_empty();
            let Some(facts) = volume.handle::<Facts>().filter(is_restored) else { continue };
            volume.custodian = volume.custodian.or(backups.get(&*facts.source).copied());
            volume.obstacle.clone_from(&unlisted);
        }
    }

    async fn delete(&self, cx: &Deleter<'_>, volume: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_volume().volume_id(&*volume.id)).map(done)
    }
}

fn make(volume: types::Volume) -> Option<Resource> {
    // A volume that is being deleted blocks nothing, is not billed, and cannot come back.
    if is(volume.state(), &["deleting", "deleted"]) {
        return None;
    }
    let fatal = volume.attachments.into_iter().flatten().filter(|a| a.delete_on_termination == Some(true));
    let mounts: Vec<_> = fatal.map(|attachment| (text(attachment.instance_id), text(attachment.device))).collect();
    let made = resource(&SPEC, volume.volume_id, volume.tags).created(time(volume.create_time));
    let made = made.link(GoesWith, mounts.iter().map(|(instance, _)| instance));
    Some(with_custodian(made.with_handle(Facts { mounts, source: text(volume.snapshot_id) })))
}

/// Lets a volume survive its instance.
pub async fn separate(cx: &Cx, volume: &Resource) -> Result {
    for (instance, device) in volume.handle::<Facts>().map_or(&[][..], |facts| &facts.mounts) {
        let ebs = EbsInstanceBlockDeviceSpecification::builder().volume_id(&*volume.id).delete_on_termination(false);
        let mapping = InstanceBlockDeviceMappingSpecification::builder().device_name(device).ebs(ebs.build());
        send!(cx, ec2.modify_instance_attribute().instance_id(instance).block_device_mappings(mapping.build()))?;
    }
    Ok(())
}
