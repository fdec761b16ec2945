//! CNS volumes and clusters' storage policies as resources.

use tagsweep_api::{Id, Relation, Resource, Size, Tags};

use super::Source;
use crate::conventions::{keys, names};
use crate::facts::Specifics;
use crate::kinds;
use crate::objects::volumes::Volume;

pub fn resources(source: &Source<'_>) -> Vec<Resource> {
    let volumes = source.snapshot.volumes.iter().map(|volume| {
        let (specifics, size) = (Specifics::Volume { id: volume.id.clone() }, Size::of_disk(volume.megabytes / 1024));
        let resource = source.resource(&kinds::VOLUME, source.volume_id(&volume.id), &volume.name, specifics, size);
        let policy = (!volume.policy.is_empty()).then(|| policy_id(source, &volume.policy));
        Resource { tags: Some(tags_of_volume(volume)), ..resource.link(Relation::Uses, policy) }
    });
    let of_clusters = source.snapshot.policies.iter().filter(|policy| names::cluster_of_policy(&policy.name).is_some());
    let policies = of_clusters.map(|policy| {
        let (id, specifics) = (policy_id(source, &policy.id), Specifics::Policy { id: policy.id.clone() });
        source.resource(&kinds::POLICY, id, &policy.name, specifics, Size::default()).created(policy.created)
    });
    volumes.chain(policies).collect()
}

/// Its container cluster IDs and its Kubernetes labels together.
pub fn tags_of_volume(volume: &Volume) -> Tags {
    keys::as_tags(volume.clusters.iter().map(|cluster| keys::volume_mark(cluster)), volume.labels.iter().cloned())
}

fn policy_id(source: &Source<'_>, id: &str) -> Id {
    source.id(&format!("policy/{id}"))
}
