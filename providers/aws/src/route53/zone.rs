//! Hosted zones.

use aws_sdk_route53::types::{HostedZone, ResourceTagSet, TagResourceType, VpcRegion};
use tagsweep_api::{Detail, Id, Problem};

use super::{DnsDetails, SERVICE, normalized};
use crate::handler::prelude::*;
use crate::handler::tag_map;
use crate::tag_cache::read_in_batches;

/// Handles the kind `zone`.
pub struct Zone;

static TYPE: ResourceType = ResourceType::common(Kind::new("zone", SERVICE, Class::Dns), "route53:hostedzone")
    .in_use_codes(&["HostedZoneNotEmpty"])
    .gone_codes(&["NoSuchHostedZone"]);

#[async_trait]
impl Handler for Zone {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let listed = pages!(client, route53.list_hosted_zones(), set_marker(next_marker), |page| page.hosted_zones)?;
        read_in_batches(client, query, listed.into_iter().map(to_resource).collect(), 10, |zones| {
            read_tags(client, zones)
        })
        .await
    }

    async fn delete(&self, client: &DeleteClient<'_>, zone: &Resource) -> Result<Outcome> {
        send!(client, route53.delete_hosted_zone().id(&*zone.id)).map(done)
    }
}

/// The private zones that are associated with a VPC, in any account.
pub async fn bound_to(client: &RegionClient, vpc: &Resource) -> Result<Vec<Id>> {
    let region = vpc.region.as_deref().map(VpcRegion::from);
    let zones =
        pages!(client, route53.list_hosted_zones_by_vpc().vpc_id(&*vpc.id).set_vpc_region(region.clone()), |page| {
            page.hosted_zone_summaries
        })?;
    Ok(zones.iter().map(|zone| bare(&zone.hosted_zone_id).into()).collect())
}

/// A zone's ID without the `/hostedzone/` in front.
fn bare(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}

fn to_resource(zone: HostedZone) -> Resource {
    let private = zone.config.is_some_and(|config| config.private_zone);
    let obstacle = zone.linked_service.and_then(|service| service.service_principal).map(|service| {
        Problem::new(Cause::Unsupported, format!("{service} made it, and alone may delete it"))
            .with_remedy("Delete it through that service, then run this command again.")
    });
    let details = DnsDetails { record_count: zone.resource_record_set_count, ..DnsDetails::default() };
    let resource = Resource::new(&TYPE.kind, bare(&zone.id)).named(normalized(&zone.name)).with_handle(details);
    Resource {
        detail: Detail::Zone { private, reference: zone.caller_reference },
        obstacle: obstacle.map(Box::new),
        ..resource
    }
}

/// The call for one zone has a permission of its own, the one that `openshift-install` asks for.
async fn read_tags(client: &RegionClient, zones: Batch) -> Result<Vec<(String, Tags)>> {
    let kind = TagResourceType::Hostedzone;
    let tags = |set: ResourceTagSet| tag_map(set.tags.into_iter().flatten().map(|tag| (tag.key, tag.value)));
    if let [zone] = &*zones {
        let reply = send!(client, route53.list_tags_for_resource().resource_type(kind).resource_id(&*zone.id))?;
        return Ok(vec![(zone.id.to_string(), reply.resource_tag_set.map(tags).unwrap_or_default())]);
    }
    let reply =
        send!(client, route53.list_tags_for_resources().resource_type(kind).set_resource_ids(Some(zones.ids())))?;
    Ok(reply
        .resource_tag_sets
        .into_iter()
        .map(|set| (bare(set.resource_id().unwrap_or_default()).to_owned(), tags(set)))
        .collect())
}
