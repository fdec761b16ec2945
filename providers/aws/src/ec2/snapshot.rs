//! EBS snapshots. An account may hold a great many, so only tagged ones and those of images are listed.

use aws_sdk_ec2::types::Filter;

use super::{SERVICE, any_cluster, image, resource, with_custodian};
use crate::handler::prelude::*;

pub struct Snapshot;

static SPEC: Spec =
    Spec::rare(Kind::new("snapshot", SERVICE, Class::Data), "ec2:snapshot").in_use(&["InvalidSnapshot.InUse"]);

#[async_trait]
impl Handler for Snapshot {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        matching(cx, ask.search().and_then(any_cluster)).await
    }

    fn relate(&self, scope: &mut Listed) {
        let images = scope.users(&[&image::SPEC], Uses);
        for snapshot in scope.of_mut(&SPEC) {
            images.get(&snapshot.id).into_iter().flatten().for_each(|image| snapshot.add_link(PartOf, image));
        }
    }

    async fn delete(&self, cx: &Deleter<'_>, snapshot: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_snapshot().snapshot_id(&*snapshot.id)).map(done)
    }
}

pub async fn matching(cx: &Cx, filter: Option<Filter>) -> Result<Vec<Resource>> {
    let Some(filter) = filter else { return Ok(Vec::new()) };
    describe!(cx, describe_snapshots().owner_ids("self").filters(filter.clone()).max_results(1000), snapshots, |s| {
        Some(with_custodian(resource(&SPEC, s.snapshot_id, s.tags).created(time(s.start_time))))
    })
}
