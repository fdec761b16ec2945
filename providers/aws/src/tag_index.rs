//! The tagging API, used as a hint: it lists the dead for hours and misses the new.

use std::collections::BTreeMap;

use aws_sdk_resourcegroupstagging::types::{ResourceTagMapping, TagFilter};
use tagsweep_api::{Gap, Listing, Problem};

use crate::fault::Category;
use crate::handler::prelude::*;
use crate::handler::tag_map;
use crate::session::Service;
use crate::{kinds, s3};

/// Types that go with their parent, and that the index goes on listing.
const VANISHING: [&str; 7] = [
    "elasticloadbalancing:listener",
    "elasticloadbalancing:listener-rule",
    "ec2:security-group-rule",
    "ec2:fleet",
    "ec2:vpc-endpoint-connection",
    "ec2:vpc-endpoint-service-permission",
    "ec2:subnet-cidr-reservation",
];

/// Whatever carries a cluster's tag and is of no kind that we know.
pub struct Other;

static OTHER: ResourceType = ResourceType::rare(Kind::new("other", "Other", Class::Other).untaggable(), "");

impl Handler for Other {
    fn resource_type(&self) -> &'static ResourceType {
        &OTHER
    }
}

struct Arn<'a> {
    arn_type: String,
    global: bool,
    name: &'a str,
}

fn parse(arn: &str) -> Option<Arn<'_>> {
    let [_, _, service, region, _, resource] = arn.splitn(6, ':').collect::<Vec<_>>()[..] else { return None };
    let (kind, name) = match resource.split_once(['/', ':']) {
        Some(parts) => parts,
        None if service == "s3" => ("bucket", resource),
        None => ("", resource),
    };
    Some(Arn { arn_type: format!("{service}:{kind}"), global: region.is_empty() && service != "s3", name })
}

/// The tagged resources of the region, or the global ones, by ARN.
pub async fn hints(client: &RegionClient, search: &Search, global: bool) -> Result<BTreeMap<String, Tags>> {
    if client.uses_fips_host(Service::Tagging) {
        return Err(Fault::without_reply(
            Category::NoRoute,
            "tag:GetResources",
            "it has no FIPS endpoint, so it was not asked",
        ));
    }
    // Filters are ANDed, so each mark takes a query of its own.
    let mut queries: Vec<_> = search.marks.iter().map(|mark| Some(vec![filter(mark)])).collect();
    if queries.is_empty() {
        queries.push(None);
    }
    let client = &client.with_fewer_attempts();
    let hint = move |entry: ResourceTagMapping| {
        let (arn, tags) = (entry.resource_arn?, tag_map(entry.tags?.into_iter().map(|tag| (tag.key, tag.value))));
        (search.wants(&tags) && parse(&arn)?.global == global).then_some((arn, tags))
    };
    let found = each(queries, |filters| async move {
        pages!(
            client,
            tagging.get_resources().resources_per_page(100).set_tag_filters(filters.clone()),
            set_pagination_token(pagination_token),
            |page| page.resource_tag_mapping_list.into_iter().flatten().filter_map(hint).collect::<Vec<_>>()
        )
    });
    Ok(found.await?.into_iter().flatten().collect())
}

fn filter((key, value): &(String, String)) -> TagFilter {
    let filter = TagFilter::builder().key(key);
    if value == "owned" { filter.values(value).values("shared") } else { filter.values(value) }.build()
}

/// Adds what the index points to and the owning service could not confirm or deny.
pub async fn add_unlisted(
    client: &RegionClient,
    search: &Search,
    hints: BTreeMap<String, Tags>,
    listing: &mut Listing,
) {
    let buckets = hints.keys().filter_map(|arn| parse(arn)).filter(|arn| arn.arn_type == s3::bucket::TYPE.arn_type);
    s3::bucket::fall_back(client, search, buckets.map(|arn| arn.name.to_owned()).collect(), listing).await;

    let mut unlisted = Vec::new();
    for (id, tags) in &hints {
        let Some(arn) = parse(id).filter(|arn| !VANISHING.contains(&arn.arn_type.as_str())) else { continue };
        let mut resource_types = kinds::handlers()
            .map(|h| h.resource_type())
            .filter(|resource_type| resource_type.arn_type == arn.arn_type)
            .peekable();
        let obstacle = if resource_types.peek().is_none() {
            Some(unsupported(&arn.arn_type))
        } else {
            let gap = resource_types
                .find_map(|resource_type| listing.gaps.iter().find(|gap| gap.what == resource_type.kind.name));
            gap.map(|gap| gap.problem.clone())
        };
        unlisted.extend(obstacle.map(|obstacle| other(id, tags, obstacle)));
    }
    // The service has the last word, so tags that it would not show are no licence to delete.
    let unreadable: BTreeMap<_, _> = listing
        .resources
        .iter()
        .filter(|r| r.tags.is_none())
        .map(|r| (&*r.id, r.obstacle.as_deref().cloned()))
        .collect();
    for (id, tags) in hints.iter().filter(|_| !unreadable.is_empty()) {
        let obstacle = unreadable.get(id.as_str()).or_else(|| unreadable.get(parse(id)?.name));
        unlisted.extend(obstacle.cloned().flatten().map(|obstacle| other(id, tags, obstacle)));
    }
    listing.resources.retain(|r| r.tags.is_some() || !unlisted.iter().any(|hint| hint.id == r.id));
    listing.resources.extend(unlisted);
}

/// Whether the index would have shown the tags of what could not be listed.
pub fn covers(gap: &Gap) -> bool {
    let mut resource_types = kinds::handlers().map(|handler| handler.resource_type());
    gap.what == s3::bucket::UNINDEXED
        || resource_types.any(|resource_type| resource_type.kind.name == gap.what && resource_type.indexed)
}

fn other(arn: &str, tags: &Tags, obstacle: Problem) -> Resource {
    let resource = Resource::new(&OTHER.kind, arn).tagged(tags.clone()).named("").obstructed(obstacle);
    let is_backup = parse(arn).is_some_and(|arn| arn.arn_type == "backup:recovery-point");
    Resource { custodian: is_backup.then_some("AWS Backup"), ..resource }
}

fn unsupported(arn_type: &str) -> Problem {
    Problem::new(Cause::Unsupported, format!("tagsweep cannot delete resources of the type {arn_type}")).with_remedy(
        "Delete it with its own service, or remove its tag. If it is gone already, the tag index is some hours behind.",
    )
}
