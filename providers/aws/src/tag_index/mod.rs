//! The tag index, which is the Resource Groups Tagging API. It gives only hints: it lists deleted resources for hours,
//! and misses new ones.

mod every_cluster;
mod one_cluster;

use std::collections::BTreeMap;

use aws_sdk_resourcegroupstagging::types::{ResourceTagMapping, TagFilter};
pub use every_cluster::{KnownIndexes, note_keys};
pub use one_cluster::{IndexSearches, preliminary_hints, search_ahead};
use tagsweep_api::{Gap, Listing, Problem};
use tagsweep_kit::paging::{Page, all_pages};

use crate::arn::{Location, is_of_type, parse};
use crate::call::endless;
use crate::fault::Category;
use crate::handler::prelude::*;
use crate::handler::tag_map;
use crate::session::Service;
use crate::{kinds, s3};

/// Types that go with their parent, and that the index goes on listing.
const GOES_WITH_PARENT: [&str; 7] = [
    "elasticloadbalancing:listener",
    "elasticloadbalancing:listener-rule",
    "ec2:security-group-rule",
    "ec2:fleet",
    "ec2:vpc-endpoint-connection",
    "ec2:vpc-endpoint-service-permission",
    "ec2:subnet-cidr-reservation",
];

/// The backups that a service makes with the tags of their source, and what makes them.
const BACKUPS: [(&str, &str); 3] =
    [("backup:recovery-point", "AWS Backup"), ("rds:snapshot", "RDS"), ("rds:cluster-snapshot", "RDS")];

/// The tags that the index shows, by ARN.
pub type Hints = BTreeMap<String, Tags>;

/// Whatever carries a cluster's tag and is of no kind that we know.
pub struct Other;

static OTHER: ResourceType = ResourceType::rare(Kind::new("other", "Other", Class::Other).untaggable(), "");

impl Handler for Other {
    fn resource_type(&self) -> &'static ResourceType {
        &OTHER
    }
}

/// The tagged resources of the region, or the global ones.
pub async fn hints(client: &RegionClient, search: &Search, location: Location) -> Result<Hints> {
    if !search.marks.is_empty() {
        return one_cluster::hints(client, search, location).await;
    }
    let is_wanted =
        |arn: &str, tags: &Tags| search.wants(tags) && parse(arn).is_some_and(|arn| arn.location == location);
    every_cluster::hints(client, search, &is_wanted).await
}

/// Every tagged resource of one kind.
pub async fn all_of_type(client: &RegionClient, resource_type: &ResourceType) -> Result<Hints> {
    let types = Some(vec![resource_type.arn_type.to_owned()]);
    Ok(query(client, None, types, &|arn, _| is_of_type(arn, resource_type)).await?.into_iter().collect())
}

/// Takes a resource's ARN and tags. It is applied page by page, since an account may have far more than is wanted.
type IsWanted<'a> = &'a (dyn Fn(&str, &Tags) -> bool + Sync);

async fn query(
    client: &RegionClient,
    filters: Option<Vec<TagFilter>>,
    types: Option<Vec<String>>,
    is_wanted: IsWanted<'_>,
) -> Result<Vec<(String, Tags)>> {
    let fetch = |token| page(client, filters.clone(), types.clone(), token, is_wanted);
    all_pages(fetch, || endless("get_resources")).await
}

async fn page(
    client: &RegionClient,
    filters: Option<Vec<TagFilter>>,
    types: Option<Vec<String>>,
    token: Option<String>,
    is_wanted: IsWanted<'_>,
) -> Result<Page<(String, Tags), String>> {
    if client.uses_fips_host(Service::Tagging) {
        let why = "it has no FIPS endpoint, so it was not asked";
        return Err(Fault::without_reply(Category::NoRoute, "tag:GetResources", why));
    }
    let hint = |entry: ResourceTagMapping| {
        // A log group's ARN is written both with and without this ending.
        let arn = entry.resource_arn?.trim_end_matches(":*").to_owned();
        let tags = tag_map(entry.tags?.into_iter().map(|tag| (tag.key, tag.value)));
        is_wanted(&arn, &tags).then_some((arn, tags))
    };
    let client = &client.with_fewer_attempts();
    let reply = send!(
        client,
        tagging
            .get_resources()
            .resources_per_page(100)
            .set_tag_filters(filters)
            .set_resource_type_filters(types)
            .set_pagination_token(token)
    )?;
    let items = reply.resource_tag_mapping_list.into_iter().flatten().filter_map(hint).collect();
    // The last token is an empty string.
    Ok(Page { items, next: reply.pagination_token.filter(|next| !next.is_empty()) })
}

/// Adds what the index points to and the owning service could not confirm or deny.
pub async fn add_unlisted(client: &RegionClient, search: &Search, hints: Hints, listing: &mut Listing) {
    let buckets = hints.keys().filter_map(|arn| parse(arn)).filter(|arn| arn.arn_type == s3::bucket::TYPE.arn_type);
    s3::bucket::fall_back(client, search, buckets.map(|arn| arn.name.to_owned()).collect(), listing).await;

    let mut unlisted = of_unlisted_kinds(&hints, &listing.gaps);
    unlisted.extend(with_unreadable_tags(&hints, &listing.resources));
    let is_replaced = |listed: &Resource| listed.tags.is_none() && unlisted.iter().any(|hint| hint.id == listed.id);
    listing.resources.retain(|listed| !is_replaced(listed));
    listing.resources.extend(unlisted);
}

/// The hints whose type we do not know, or could not list.
fn of_unlisted_kinds(hints: &Hints, gaps: &[Gap]) -> Vec<Resource> {
    let mut found = Vec::new();
    for (id, tags) in hints {
        let Some(arn) = parse(id).filter(|arn| !GOES_WITH_PARENT.contains(&arn.arn_type.as_str())) else { continue };
        let all_types = kinds::handlers().map(|handler| handler.resource_type());
        let mut matching = all_types.filter(|known| known.arn_type == arn.arn_type).peekable();
        if matching.peek().is_none() {
            found.push(other(id, tags, unsupported(&arn.arn_type)));
        } else if let Some(gap) = matching.find_map(|known| known.gap_in(gaps)) {
            found.push(other(id, tags, gap.problem.clone()));
        }
    }
    found
}

/// The hints whose service listed them but would not show their tags. The service has the last word, so the index's
/// tags are no licence to delete.
fn with_unreadable_tags(hints: &Hints, listed: &[Resource]) -> Vec<Resource> {
    let unreadable = listed.iter().filter(|resource| resource.tags.is_none());
    let obstacles: BTreeMap<_, _> = unreadable.map(|resource| (&*resource.id, resource.obstacle.as_deref())).collect();
    if obstacles.is_empty() {
        return Vec::new();
    }
    let obstructed = |(arn, tags): (&String, &Tags)| {
        // A resource's id is its ARN, or the name in it.
        let obstacle = obstacles.get(arn.as_str()).or_else(|| obstacles.get(parse(arn)?.name));
        obstacle.copied().flatten().map(|obstacle| other(arn, tags, obstacle.clone()))
    };
    hints.iter().filter_map(obstructed).collect()
}

/// Whether the index would have shown the tags of what could not be listed.
pub fn covers(gap: &Gap) -> bool {
    let mut resource_types = kinds::handlers().map(|handler| handler.resource_type());
    gap.what == s3::bucket::UNINDEXED
        || resource_types.any(|resource_type| resource_type.kind.name == gap.what && resource_type.indexed)
}

fn other(arn: &str, tags: &Tags, obstacle: Problem) -> Resource {
    let resource = Resource::new(&OTHER.kind, arn).tagged(tags.clone()).named("").obstructed(obstacle);
    let backup = BACKUPS.iter().find(|(arn_type, _)| parse(arn).is_some_and(|arn| arn.arn_type == *arn_type));
    Resource { custodian: backup.map(|(_, maker)| *maker), ..resource }
}

fn unsupported(arn_type: &str) -> Problem {
    Problem::new(Cause::Unsupported, format!("tagsweep cannot delete resources of the type {arn_type}")).with_remedy(
        "Delete it with its own service, or remove its tag. If it is gone already, the tag index is some hours behind.",
    )
}
