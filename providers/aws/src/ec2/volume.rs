//! EBS volumes.

use aws_sdk_ec2::types::{self, EbsInstanceBlockDeviceSpecification, InstanceBlockDeviceMappingSpecification};

use super::{SERVICE, is, resource};
use crate::handler::prelude::*;

pub struct Volume;

static SPEC: Spec = Spec::common(Kind { separable: true, ..Kind::new("volume", SERVICE, Class::Data) }, "ec2:volume")
    .in_use(&["VolumeInUse", "IncorrectState"]);

/// The instances whose termination would delete it, each with the device name there.
#[derive(PartialEq)]
struct Mounts(Vec<(String, String)>);

#[async_trait]
impl Handler for Volume {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(cx, describe_volumes().max_results(500).include_managed_resources(true), volumes, make)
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
    Some(made.link(GoesWith, mounts.iter().map(|(instance, _)| instance)).with_handle(Mounts(mounts)))
}

/// Lets a volume survive its instance.
pub async fn separate(cx: &Cx, volume: &Resource) -> Result {
    for (instance, device) in volume.handle().map_or(&[][..], |Mounts(mounts)| mounts) {
        let ebs = EbsInstanceBlockDeviceSpecification::builder().volume_id(&*volume.id).delete_on_termination(false);
        let mapping = InstanceBlockDeviceMappingSpecification::builder().device_name(device).ebs(ebs.build());
        send!(cx, ec2.modify_instance_attribute().instance_id(instance).block_device_mappings(mapping.build()))?;
    }
    Ok(())
}
