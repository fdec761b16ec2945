//! File systems. Listing them also gives the mount targets of those that a cluster has tagged.

use super::{SERVICE, in_state, mount_target, tags};
use crate::handler::prelude::*;

/// Handles the kind `file-system`.
pub struct FileSystem;

static TYPE: ResourceType =
    ResourceType::rare(Kind::new("file-system", SERVICE, Class::Data), "elasticfilesystem:file-system")
        .in_use_codes(&["FileSystemInUse", "IncorrectFileSystemLifeCycleState"])
        .gone_codes(&["FileSystemNotFound"]);

#[async_trait]
impl Handler for FileSystem {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let systems = pages!(client, efs.describe_file_systems(), set_marker(next_marker), |page| page.file_systems)?;
        let systems = systems.into_iter().filter_map(|system| {
            let resource = Resource::new(&TYPE.kind, system.file_system_id).tagged(tags(system.tags));
            let resource = resource.link(Uses, system.kms_key_id);
            in_state(resource.created(time(system.creation_time)), Some(&system.life_cycle_state))
        });
        let mut found: Vec<_> = systems.collect();
        let wanted = found.iter().filter(|system| query.wants(system)).map(|system| system.id.clone()).collect();
        found.extend(each(wanted, |id| mount_target::of(client, id)).await?.concat());
        Ok(found)
    }

    async fn delete(&self, client: &DeleteClient<'_>, system: &Resource) -> Result<Outcome> {
        send!(client, efs.delete_file_system().file_system_id(&*system.id)).map(pending)
    }
}
