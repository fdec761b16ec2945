//! Access points. A cluster's own may well be on a file system of the user's.

use aws_sdk_efs::types::AccessPointDescription;

use super::{SERVICE, in_state, tags};
use crate::handler::prelude::*;

/// Handles the kind `access-point`.
pub struct AccessPoint;

static TYPE: ResourceType =
    ResourceType::rare(Kind::new("access-point", SERVICE, Class::Other), "elasticfilesystem:access-point")
        .gone_codes(&["AccessPointNotFound"]);

#[async_trait]
impl Handler for AccessPoint {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        let points = pages!(client, efs.describe_access_points(), |page| page.access_points)?;
        Ok(points.into_iter().filter_map(to_resource).collect())
    }

    async fn delete(&self, client: &DeleteClient<'_>, point: &Resource) -> Result<Outcome> {
        send!(client, efs.delete_access_point().access_point_id(&*point.id)).map(pending)
    }
}

fn to_resource(point: AccessPointDescription) -> Option<Resource> {
    let resource = Resource::new(&TYPE.kind, text(point.access_point_id))
        .tagged(tags(point.tags.unwrap_or_default()))
        .link(PartOf, point.file_system_id.as_ref())
        .link(Uses, point.file_system_id);
    in_state(resource, point.life_cycle_state.as_ref())
}
