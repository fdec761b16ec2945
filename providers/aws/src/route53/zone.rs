//! Hosted zones.

use aws_sdk_route53::types::{HostedZone, ResourceTagSet, TagResourceType};
use tagsweep_api::{Detail, Problem};

use super::{SERVICE, plain};
use crate::cache::read_in_batches;
use crate::handler::prelude::*;
use crate::handler::tag_map;

pub struct Zone;

static SPEC: Spec = Spec::common(Kind::new("zone", SERVICE, Class::Dns), "route53:hostedzone")
    .in_use(&["HostedZoneNotEmpty"])
    .gone(&["NoSuchHostedZone"]);

#[async_trait]
impl Handler for Zone {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        let listed = pages!(cx, route53.list_hosted_zones(), set_marker(next_marker), |page| page.hosted_zones)?;
        read_in_batches(cx, ask, listed.into_iter().map(make).collect(), 10, |zones| read_tags(cx, zones)).await
    }

    async fn delete(&self, cx: &Deleter<'_>, zone: &Resource) -> Result<Outcome> {
        send!(cx, route53.delete_hosted_zone().id(&*zone.id)).map(done)
    }
}

fn bare(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}

fn make(zone: HostedZone) -> Resource {
    let private = zone.config.is_some_and(|config| config.private_zone);
    let obstacle = zone.linked_service.and_then(|service| service.service_principal).map(|service| {
        Problem::new(Cause::Unsupported, format!("{service} made it, and alone may delete it"))
            .with_remedy("Delete it through that service, then run this command again.")
    });
    let made = Resource::new(&SPEC.kind, bare(&zone.id)).named(plain(&zone.name));
    Resource {
        detail: Detail::Zone { private, reference: zone.caller_reference },
        obstacle: obstacle.map(Box::new),
        ..made
    }
}

/// The call for one zone has a permission of its own, the one that `openshift-install` asks for.
async fn read_tags(cx: &Cx, zones: Batch) -> Result<Vec<(String, Tags)>> {
    let kind = TagResourceType::Hostedzone;
    let tags = |set: ResourceTagSet| tag_map(set.tags.into_iter().flatten().map(|tag| (tag.key, tag.value)));
    if let [zone] = &*zones {
        let reply = send!(cx, route53.list_tags_for_resource().resource_type(kind).resource_id(&*zone.id))?;
        return Ok(vec![(zone.id.to_string(), reply.resource_tag_set.map(tags).unwrap_or_default())]);
    }
    let reply = send!(cx, route53.list_tags_for_resources().resource_type(kind).set_resource_ids(Some(zones.ids())))?;
    Ok(reply
        .resource_tag_sets
        .into_iter()
        .map(|set| (bare(set.resource_id().unwrap_or_default()).to_owned(), tags(set)))
        .collect())
}
