//! EBS volumes.

use std::collections::HashMap;

use aws_sdk_ec2::types::{self, EbsInstanceBlockDeviceSpecification, InstanceBlockDeviceMappingSpecification};
use tagsweep_api::Problem;

use super::{SERVICE, filters_for, is_one_of, new_resource, snapshot, with_custodian};
use crate::handler::prelude::*;

/// Handles the kind `volume`.
pub struct Volume;

static TYPE: ResourceType =
    ResourceType::common(Kind { separable: true, ..Kind::new("volume", SERVICE, Class::Data) }, "ec2:volume")
        .in_use_codes(&["VolumeInUse", "IncorrectState"])
        .gone_codes(&["InvalidVolume.NotFound"]);

/// What a listing tells of a volume beside its links.
#[derive(PartialEq)]
pub struct VolumeDetails {
    /// Where an instance's termination would delete it.
    mounts: Vec<Mount>,
    /// The snapshot that it was made from, if any.
    source: String,
    /// Such as `gp3`.
    pub volume_type: String,
    pub gib: u64,
}

/// An attachment to an instance.
#[derive(PartialEq)]
struct Mount {
    instance: String,
    device: String,
}

#[async_trait]
impl Handler for Volume {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let filters = filters_for(query, "volume-id");
        describe!(
            client,
            describe_volumes().max_results(500).include_managed_resources(true).set_filters(filters.clone()),
            volumes,
            to_resource
        )
    }

    /// A volume that was restored from a backup has the backup's tags, whoever it now serves.
    fn relate(&self, scope: &mut ScopeListing) {
        let backups = scope.of(&snapshot::TYPE).filter_map(|backup| Some((backup.id.clone(), backup.custodian?)));
        let backups: HashMap<_, _> = backups.collect();
        let unlisted = snapshot::TYPE.gap_in(&scope.gaps).map(|gap| {
            let message = format!("it was made from a snapshot, which may be a backup: {}", gap.problem);
            Box::new(Problem { message, ..gap.problem.clone() })
        });
        for volume in scope.of_mut(&TYPE) {
            // One that goes with an instance is that instance's, whatever it was made from.
            let is_restored = |details: &&VolumeDetails| details.mounts.is_empty() && !details.source.is_empty();
            let Some(details) = volume.handle::<VolumeDetails>().filter(is_restored) else { continue };
            volume.custodian = volume.custodian.or(backups.get(&*details.source).copied());
            volume.obstacle.clone_from(&unlisted);
        }
    }

    async fn delete(&self, client: &DeleteClient<'_>, volume: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_volume().volume_id(&*volume.id)).map(done)
    }
}

fn to_resource(volume: types::Volume) -> Option<Resource> {
    // A volume that is being deleted blocks nothing, is not billed, and cannot come back.
    if is_one_of(volume.state(), &["deleting", "deleted"]) {
        return None;
    }
    let attachments = volume.attachments.into_iter().flatten();
    let mounts: Vec<_> = attachments
        .filter(|attachment| attachment.delete_on_termination == Some(true))
        .map(|attachment| Mount { instance: text(attachment.instance_id), device: text(attachment.device) })
        .collect();
    let resource = new_resource(&TYPE, volume.volume_id, volume.tags).created(time(volume.create_time));
    let resource = resource.link(GoesWith, mounts.iter().map(|mount| &mount.instance)).link(Uses, volume.kms_key_id);
    let details = VolumeDetails {
        mounts,
        source: text(volume.snapshot_id),
        volume_type: volume.volume_type.map(|name| name.to_string()).unwrap_or_default(),
        gib: volume.size.unwrap_or_default().unsigned_abs().into(),
    };
    Some(with_custodian(resource.with_handle(details)))
}

/// Lets a volume survive its instance.
pub async fn separate(client: &RegionClient, volume: &Resource) -> Result {
    for Mount { instance, device } in volume.handle::<VolumeDetails>().map_or(&[][..], |details| &details.mounts) {
        let ebs = EbsInstanceBlockDeviceSpecification::builder().volume_id(&*volume.id).delete_on_termination(false);
        let mapping = InstanceBlockDeviceMappingSpecification::builder().device_name(device).ebs(ebs.build());
        send!(client, ec2.modify_instance_attribute().instance_id(instance).block_device_mappings(mapping.build()))?;
    }
    Ok(())
}
