//! File systems. Listing them also gives the mount targets of those that a cluster has tagged.

use super::{SERVICE, in_state, mount_target, tags};
use crate::handler::prelude::*;

pub struct FileSystem;

static SPEC: Spec = Spec::rare(Kind::new("file-system", SERVICE, Class::Data), "elasticfilesystem:file-system")
    .in_use(&["FileSystemInUse", "IncorrectFileSystemLifeCycleState"])
    .gone(&["FileSystemNotFound"]);

#[async_trait]
impl Handler for FileSystem {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        let systems = pages!(cx, efs.describe_file_systems(), set_marker(next_marker), |page| page.file_systems)?;
        let systems = systems.into_iter().filter_map(|system| {
            let made = Resource::new(&SPEC.kind, system.file_system_id).tagged(tags(system.tags));
            in_state(made.created(time(system.creation_time)), Some(&system.life_cycle_state))
        });
        let mut found: Vec<_> = systems.collect();
        let wanted = found.iter().filter(|system| ask.wants(system)).map(|system| system.id.clone()).collect();
        found.extend(each(wanted, |id| mount_target::of(cx, id)).await?.concat());
        Ok(found)
    }

    async fn delete(&self, cx: &Deleter<'_>, system: &Resource) -> Result<Outcome> {
        send!(cx, efs.delete_file_system().file_system_id(&*system.id)).map(pending)
    }
}
