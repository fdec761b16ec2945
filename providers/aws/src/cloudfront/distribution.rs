//! Distributions. One is deleted in two calls, minutes apart: it must first be disabled, and that change deployed.

use aws_sdk_cloudfront::types::{self, DistributionSummary, Tag, TagKeys};

use super::{all_distributions, buckets_in, global_client, page_of_distributions};
use crate::arn::name_in;
use crate::handler::prelude::*;
use crate::handler::{built, tag_map};
use crate::lookup::{ArnPage, EMPTY_PAGE, Lookup, SearchTerms};
use crate::s3;

/// Handles the kind `distribution`.
pub struct Distribution;

pub static TYPE: ResourceType = ResourceType::rare(
    Kind::new("distribution", "CloudFront", Class::Other).taking_seconds(180),
    "cloudfront:distribution",
)
// The last two mean that somebody has changed it since it was read.
.in_use_codes(&["DistributionNotDisabled", "PreconditionFailed", "InvalidIfMatchVersion"])
.gone_codes(&["NoSuchDistribution", "NoSuchResource"]);

/// Whether its latest change has reached every edge location.
#[derive(PartialEq)]
enum Deployment {
    InProgress,
    Deployed,
}

#[async_trait]
impl Handler for Distribution {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    /// Takes it one stage further, from wherever an earlier call or run has left it.
    async fn delete(&self, client: &DeleteClient<'_>, distribution: &Resource) -> Result<Outcome> {
        let (client, id) = (&client_of_existing(client), name_in(&distribution.id));
        let reply = send!(client, cloudfront.get_distribution().id(id))?;
        let Some(found) = reply.distribution else { return Ok(Outcome::Pending) };
        let deployment = deployment_of(&found);
        match found.distribution_config {
            Some(mut config) if config.enabled => {
                config.enabled = false;
                send!(
                    client,
                    cloudfront.update_distribution().id(id).set_if_match(reply.e_tag).distribution_config(config)
                )
                .map(pending)
            }
            _ if deployment == Deployment::InProgress => Ok(Outcome::Pending),
            _ => send!(client, cloudfront.delete_distribution().id(id).set_if_match(reply.e_tag)).map(done),
        }
    }

    fn progress(&self, listed: &Resource) -> Outcome {
        if listed.handle() == Some(&Deployment::InProgress) { Outcome::Pending } else { Outcome::Present }
    }
}

#[async_trait]
impl Lookup for Distribution {
    /// `ccoctl` has the set's name in the comment, and in the name of the bucket. An ARN has no name to pick one by.
    async fn search(&self, client: &RegionClient, terms: SearchTerms<'_>, token: Option<String>) -> Result<ArnPage> {
        let Some((client, name)) = global_client(client).zip(terms.name) else { return Ok(EMPTY_PAGE) };
        let page = page_of_distributions(&client, token).await?;
        let has_the_name = |listed: &DistributionSummary| {
            buckets_in(listed.origins()).chain([listed.comment()]).any(|text| text.contains(name))
        };
        Ok(ArnPage {
            items: page.items.into_iter().filter(has_the_name).map(|listed| listed.arn).collect(),
            next: page.next,
        })
    }

    async fn list_all(&self, client: &RegionClient, _: &Search) -> Result<Vec<String>> {
        let Some(client) = global_client(client) else { return Ok(Vec::new()) };
        Ok(all_distributions(&client).await?.into_iter().map(|listed| listed.arn).collect())
    }

    async fn read(&self, client: &RegionClient, arn: &str) -> Result<Option<Resource>> {
        let (client, id) = (&client_of_existing(client), name_in(arn));
        let Some(found) = send!(client, cloudfront.get_distribution().id(id))?.distribution else { return Ok(None) };
        let tags = send!(client, cloudfront.list_tags_for_resource().resource(arn))?.tags.and_then(|tags| tags.items);
        let origins = found.distribution_config().and_then(|config| config.origins());
        let distribution = Resource::new(&TYPE.kind, arn)
            .named(id)
            .tagged(tag_map(tags.into_iter().flatten().map(|tag| (tag.key, tag.value))))
            .link(Uses, buckets_in(origins).map(|name| s3::bucket::id(client, name)))
            .with_handle(deployment_of(&found));
        Ok(Some(distribution))
    }

    async fn change_tag(&self, client: &RegionClient, distribution: &Resource, change: TagChange<'_>) -> Result {
        let (client, arn) = (&client_of_existing(client), &*distribution.id);
        match change.action {
            TagAction::Add => {
                let tag = built(Tag::builder().key(change.key).value(change.value).build());
                let tags = types::Tags::builder().items(tag).build();
                send!(client, cloudfront.tag_resource().resource(arn).tags(tags)).map(drop)
            }
            TagAction::Remove => {
                let keys = TagKeys::builder().items(change.key).build();
                send!(client, cloudfront.untag_resource().resource(arn).tag_keys(keys)).map(drop)
            }
        }
    }
}

/// A partition in which a distribution was found has CloudFront, even if our table of partitions does not say so.
fn client_of_existing(client: &RegionClient) -> RegionClient {
    global_client(client).unwrap_or_else(|| client.clone())
}

fn deployment_of(distribution: &types::Distribution) -> Deployment {
    if distribution.status == "Deployed" { Deployment::Deployed } else { Deployment::InProgress }
}
