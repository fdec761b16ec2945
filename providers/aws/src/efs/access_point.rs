//! Access points. A cluster's own may well be on a file system of the user's.

use super::{SERVICE, in_state, tags};
use crate::handler::prelude::*;

pub struct AccessPoint;

static SPEC: Spec = Spec::rare(Kind::new("access-point", SERVICE, Class::Other), "elasticfilesystem:access-point")
    .gone(&["AccessPointNotFound"]);

#[async_trait]
impl Handler for AccessPoint {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        let points =
            pages!(cx, efs.describe_access_points(), |page| page.access_points)?.into_iter().filter_map(|point| {
                let made =
                    Resource::new(&SPEC.kind, text(point.access_point_id)).tagged(tags(point.tags.unwrap_or_default()));
                let made = made.link(PartOf, point.file_system_id.as_ref()).link(Uses, point.file_system_id);
                in_state(made, point.life_cycle_state.as_ref())
            });
        Ok(points.collect())
    }

    async fn delete(&self, cx: &Deleter<'_>, point: &Resource) -> Result<Outcome> {
        send!(cx, efs.delete_access_point().access_point_id(&*point.id)).map(pending)
    }
}
