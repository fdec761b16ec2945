//! Placement groups, which instances and the delete call know by name.

use std::collections::HashMap;

use super::instance::{self, Placed};
use super::{SERVICE, is, resource};
use crate::handler::prelude::*;

pub struct PlacementGroup;

static SPEC: Spec = Spec::rare(Kind::new("placement-group", SERVICE, Class::Other), "ec2:placement-group")
    .in_use(&["InvalidPlacementGroup.InUse"])
    .gone(&["InvalidPlacementGroup.Unknown"]);

#[async_trait]
impl Handler for PlacementGroup {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        let groups = send!(cx, ec2.describe_placement_groups())?.placement_groups.into_iter().flatten();
        let groups = groups.filter(|group| !is(group.state(), &["deleting", "deleted"]));
        Ok(groups.map(|group| resource(&SPEC, group.group_id, group.tags).named(text(group.group_name))).collect())
    }

    fn relate(&self, scope: &mut Listed) {
        let ids: HashMap<_, _> = scope.of(&SPEC).map(|group| (group.name.clone(), group.id.clone())).collect();
        for instance in scope.of_mut(&instance::SPEC) {
            if let Some(id) = instance.handle().and_then(|Placed(name)| ids.get(name)) {
                instance.add_link(Uses, id);
            }
        }
    }

    async fn delete(&self, cx: &Deleter<'_>, group: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_placement_group().group_name(&group.name)).map(done)
    }
}
