//! Buckets. Every call names the expected owner, since anyone may take a freed name.

use std::collections::HashMap;
use std::sync::Mutex;

use tagsweep_api::{Id, Listing};

use super::{SERVICE, contents, read_tags, state_store};
use crate::cloudfront;
use crate::fault::Category;
use crate::handler::prelude::*;
use crate::tag_cache::read_in_batches;
use crate::tag_index::Hints;

/// Handles the kind `bucket`.
pub struct Bucket;

pub static TYPE: ResourceType =
    ResourceType::common(Kind { remade: true, ..Kind::new("bucket", SERVICE, Class::Data) }, "s3:bucket")
        .in_use_codes(&["BucketNotEmpty"])
        .gone_codes(&["NoSuchBucket"]);

/// What is still unlisted once the tag index has stood in for the list of buckets.
pub const UNINDEXED: &str = "buckets that the tag index does not list";

/// How the ids of other kinds begin.
const ID_PREFIXES: &str = "acl ami cagw dopt eigw eipalloc eni fl fs fsap fsmt h i igw key lt nat pcx pg rtb sg snap \
                           subnet tgw-attach vgw vol vpc vpce vpce-svc";

/// What a bucket is to others, where that bears on its delete.
#[derive(PartialEq)]
pub enum BucketUse {
    /// These CloudFront distributions serve it.
    OriginOf(Vec<Id>),
    /// kops keeps clusters' state in it.
    StateStore,
}

/// The regions of buckets whose listing did not tell them.
#[derive(Default)]
pub struct Regions(Mutex<HashMap<String, Option<String>>>);

#[async_trait]
impl Handler for Bucket {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        if let Query::Only(batch) = query {
            let unread = batch.iter().map(|bucket| to_resource(client, &bucket.name).created(bucket.created));
            return with_tags(client, query, unread.collect()).await;
        }
        with_tags(client, query, in_region(client).await?).await
    }

    async fn delete(&self, client: &DeleteClient<'_>, bucket: &Resource) -> Result<Outcome> {
        let (name, owner) = (&*bucket.name, client.session.account());
        match send!(client, s3.delete_bucket().bucket(name).expected_bucket_owner(owner)) {
            Err(fault) if fault.has_code(TYPE.in_use_codes) => {
                contents::empty(client, name).await?;
                send!(client, s3.delete_bucket().bucket(name).expected_bucket_owner(owner)).map(done)
            }
            result => result.map(done),
        }
    }
}

/// A region's buckets, of which only those that are named like the cluster have had their tags read. CloudFront is not
/// asked about any, so none can be emptied before it is listed again.
pub struct PartlyRead {
    named_like_cluster: Vec<Resource>,
    unread: Vec<Resource>,
}

impl PartlyRead {
    pub async fn list(client: &RegionClient, search: &Search) -> Result<PartlyRead> {
        let is_named_like_cluster = |bucket: &Resource| search.names.iter().any(|name| bucket.name.contains(name));
        let (named, unread) = in_region(client).await?.into_iter().partition(is_named_like_cluster);
        Ok(PartlyRead { named_like_cluster: with_tags_only(client, Query::All(search), named).await?, unread })
    }

    /// Those named like the cluster, and those that the tag index points to. With no index, all of them.
    pub async fn with_hinted(
        self,
        client: &RegionClient,
        search: &Search,
        hints: Option<&Hints>,
    ) -> Result<Vec<Resource>> {
        let PartlyRead { named_like_cluster: mut buckets, mut unread } = self;
        if let Some(hints) = hints {
            unread.retain(|bucket| hints.contains_key(&arn(client, &bucket.name)));
        }
        let query = Query::All(search);
        buckets.extend(with_tags_only(client, query, unread).await?);
        cloudfront::origins::mark_as_unchecked(wanted(query, &mut buckets));
        mark_state_stores(client, wanted(query, &mut buckets)).await?;
        Ok(buckets)
    }
}

/// Without their tags.
async fn in_region(client: &RegionClient) -> Result<Vec<Resource>> {
    let listed = pages!(
        client,
        s3_standard.list_buckets().bucket_region(&*client.region).max_buckets(10_000),
        set_continuation_token(continuation_token),
        |page| page.buckets
    )?;
    let here = each(listed, |bucket| async move {
        let name = text(bucket.name);
        let region = match bucket.bucket_region {
            Some(region) => Some(region),
            None => locate(client, &name).await?,
        };
        let resource = to_resource(client, &name).created(time(bucket.creation_date));
        Ok(region.is_none_or(|region| region == *client.region).then_some(resource))
    });
    Ok(here.await?.into_iter().flatten().collect())
}

fn to_resource(client: &RegionClient, name: &str) -> Resource {
    Resource::new(&TYPE.kind, id(client, name)).named(name)
}

/// A bucket's id is its name, or its ARN if it is named after another resource's id.
pub fn id(client: &RegionClient, name: &str) -> String {
    let is_an_id = name.rsplit_once('-').is_some_and(|(prefix, digits)| {
        let is_serial = [8, 17].contains(&digits.len()) && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        is_serial && ID_PREFIXES.split_whitespace().any(|known| known == prefix)
    });
    if is_an_id { arn(client, name) } else { name.to_owned() }
}

fn arn(client: &RegionClient, name: &str) -> String {
    format!("arn:{}:s3:::{name}", client.session.partition.name)
}

/// `None` when it will not say; reading its tags then shows whether it is here.
async fn locate(client: &RegionClient, name: &str) -> Result<Option<String>> {
    if let Some(known) = client.session.bucket_regions.0.lock().expect("no holder panics").get(name) {
        return Ok(known.clone());
    }
    let region = match send!(client, s3.get_bucket_location().bucket(name)) {
        Ok(reply) => Some(match reply.location_constraint().map(|constraint| constraint.as_str()) {
            None | Some("") => client.session.partition.iam_region.to_owned(),
            Some("EU") => "eu-west-1".to_owned(),
            Some(region) => region.to_owned(),
        }),
        Err(fault) if fault.concerns_an_item() => None,
        Err(fault) => return Err(fault),
    };
    client.session.bucket_regions.0.lock().expect("no holder panics").insert(name.to_owned(), region.clone());
    Ok(region)
}

/// With their tags, and with what those that the query wants are to others.
async fn with_tags(client: &RegionClient, query: Query<'_>, buckets: Vec<Resource>) -> Result<Vec<Resource>> {
    let mut buckets = with_tags_only(client, query, buckets).await?;
    cloudfront::origins::mark(client, wanted(query, &mut buckets)).await;
    mark_state_stores(client, wanted(query, &mut buckets)).await?;
    Ok(buckets)
}

fn wanted<'a>(query: Query<'_>, buckets: &'a mut [Resource]) -> Vec<&'a mut Resource> {
    buckets.iter_mut().filter(|bucket| query.wants(bucket)).collect()
}

async fn mark_state_stores(client: &RegionClient, buckets: Vec<&mut Resource>) -> Result {
    for bucket in buckets {
        state_store::mark(client, bucket).await?;
    }
    Ok(())
}

async fn with_tags_only(client: &RegionClient, query: Query<'_>, buckets: Vec<Resource>) -> Result<Vec<Resource>> {
    let read = |one: Batch| async move {
        match read_tags(client, &one.head().name).await {
            // It is another region's.
            Err(fault) if fault.has_code(&["PermanentRedirect"]) => {
                Err(Fault { code: "NoSuchBucket".into(), category: Category::Refused, ..fault })
            }
            read => Ok(vec![(one.head().id.to_string(), read?)]),
        }
    };
    read_in_batches(client, query, buckets, 1, read).await
}

/// `openshift-install` finds buckets through the tag index, so its permissions need not include listing them.
pub async fn fall_back(client: &RegionClient, search: &Search, hinted: Vec<String>, listing: &mut Listing) {
    let is_denied = |gap: &tagsweep_api::Gap| gap.what == TYPE.kind.name && gap.problem.cause == Cause::Denied;
    let Some(at) = listing.gaps.iter().position(is_denied) else { return };
    // With no creation time to tell a bucket from an earlier one of its name, the tags are read anew each time.
    hinted.iter().for_each(|name| client.session.tags.forget(&id(client, name)));
    let buckets = hinted.iter().map(|name| to_resource(client, name));
    if let Ok(found) = with_tags(client, Query::All(search), buckets.collect()).await {
        listing.resources.extend(found);
        listing.gaps[at].what = UNINDEXED;
        listing.gaps[at].essential = false;
    }
}
