//! SQS queues. Calls name a queue by its URL, which only SQS can tell.

use std::time::Duration;

use crate::arn::name_in;
use crate::conventions::makers;
use crate::handler::prelude::*;
use crate::handler::tag_map;
use crate::lookup::{ArnPage, Lookup, QUICK_PAGE, SearchTerms};

/// Handles the kind `queue`.
pub struct Queue;

pub static TYPE: ResourceType = ResourceType::rare(Kind::new("queue", "SQS", Class::Other), "sqs:")
    .gone_codes(&["QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue"]);

/// For this long after its delete, a queue may still answer.
const DELETION_TIME: Duration = Duration::from_secs(60);

/// A queue's URL.
#[derive(PartialEq)]
struct Url(String);

#[async_trait]
impl Handler for Queue {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn delete(&self, client: &DeleteClient<'_>, queue: &Resource) -> Result<Outcome> {
        send!(client, sqs.delete_queue().queue_url(url_of(queue)))?;
        client.session.lookups.note_deleted(&queue.id, DELETION_TIME);
        Ok(Outcome::Done)
    }
}

#[async_trait]
impl Lookup for Queue {
    /// A queue's name cannot hold a dot, so kops and Cluster API write dashes.
    async fn search(&self, client: &RegionClient, terms: SearchTerms<'_>, token: Option<String>) -> Result<ArnPage> {
        let prefix = terms.name.map(makers::name_in_queues);
        let page = send!(
            client,
            sqs.list_queues().set_queue_name_prefix(prefix).max_results(QUICK_PAGE).set_next_token(token)
        )?;
        Ok(ArnPage { items: page.queue_urls().iter().map(|url| arn_of(client, url)).collect(), next: page.next_token })
    }

    /// Without a page size, SQS stops at 1,000 queues and gives no token.
    async fn list_all(&self, client: &RegionClient, _: &Search) -> Result<Vec<String>> {
        let urls = pages!(client, sqs.list_queues().max_results(1000), |page| page.queue_urls)?;
        Ok(urls.iter().map(|url| arn_of(client, url)).collect())
    }

    async fn read(&self, client: &RegionClient, arn: &str) -> Result<Option<Resource>> {
        let name = name_in(arn);
        let url = text(send!(client, sqs.get_queue_url().queue_name(name))?.queue_url);
        let tags = send!(client, sqs.list_queue_tags().queue_url(&url))?.tags;
        let queue = Resource::new(&TYPE.kind, arn).named(name).tagged(tag_map(tags.into_iter().flatten()));
        Ok(Some(queue.with_handle(Url(url))))
    }

    async fn change_tag(&self, client: &RegionClient, queue: &Resource, change: TagChange<'_>) -> Result {
        let url = url_of(queue);
        match change.action {
            TagAction::Add => send!(client, sqs.tag_queue().queue_url(url).tags(change.key, change.value)).map(drop),
            TagAction::Remove => send!(client, sqs.untag_queue().queue_url(url).tag_keys(change.key)).map(drop),
        }
    }
}

fn url_of(queue: &Resource) -> &str {
    &queue.handle::<Url>().expect("`read` made the queue").0
}

fn arn_of(client: &RegionClient, url: &str) -> String {
    client.arn("sqs", url.rsplit('/').next().unwrap_or_default())
}
