//! Placement groups, which instances and the delete call know by name.

use std::collections::HashMap;

use super::instance::{self, InstanceDetails};
use super::{SERVICE, is_one_of, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `placement-group`.
pub struct PlacementGroup;

static TYPE: ResourceType =
    ResourceType::rare(Kind::new("placement-group", SERVICE, Class::Other), "ec2:placement-group")
        .in_use_codes(&["InvalidPlacementGroup.InUse"])
        .gone_codes(&["InvalidPlacementGroup.Unknown"]);

#[async_trait]
impl Handler for PlacementGroup {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        let groups = send!(client, ec2.describe_placement_groups())?.placement_groups.into_iter().flatten();
        let groups = groups.filter(|group| !is_one_of(group.state(), &["deleting", "deleted"]));
        Ok(groups.map(|group| new_resource(&TYPE, group.group_id, group.tags).named(text(group.group_name))).collect())
    }

    fn relate(&self, scope: &mut ScopeListing) {
        let ids: HashMap<_, _> = scope.of(&TYPE).map(|group| (group.name.clone(), group.id.clone())).collect();
        for instance in scope.of_mut(&instance::TYPE) {
            if let Some(id) = instance.handle::<InstanceDetails>().and_then(|details| ids.get(&details.placement_group))
            {
                instance.add_link(Uses, id);
            }
        }
    }

    async fn delete(&self, client: &DeleteClient<'_>, group: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_placement_group().group_name(&group.name)).map(done)
    }
}
