//! SQS: queues, which calls address by their URLs.

use serde_json::json;

use super::{Paging, add_tags, json_reply, remove_tags};
use crate::aws::wire::{Failure, Outcome, Reply, Request, unknown_action};
use crate::aws::world::Key;
use crate::aws::{Kind, World};

const PAGING: Paging = Paging { token: "NextToken", size: "MaxResults", default: 1000, most: 1000 };

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    match request.action.as_str() {
        "ListQueues" => list(world, request),
        "GetQueueUrl" => {
            let queue = world.find(request.place, Kind::Queue, request.required("QueueName")?).ok_or_else(missing)?;
            json_reply(json!({ "QueueUrl": url(world, queue) }))
        }
        "ListQueueTags" => {
            let tags = &world[named(world, request)?].tags;
            json_reply(json!({ "Tags": (!tags.is_empty()).then_some(tags) }))
        }
        "DeleteQueue" => {
            world.delete(named(world, request)?);
            Ok(Reply::Empty)
        }
        "TagQueue" => add_tags(world, &[named(world, request)?], &request.tag_map("Tags")?),
        "UntagQueue" => remove_tags(world, &[named(world, request)?], &request.batch("TagKeys", 50)?),
        action => Err(unknown_action(action)),
    }
}

fn url(world: &World, queue: Key) -> String {
    let location = world.location(queue);
    format!("https://sqs.{}.amazonaws.com/{}/{}", location.region, location.account, world[queue].name)
}

fn missing() -> Failure {
    Failure::new("AWS.SimpleQueueService.NonExistentQueue", "The specified queue does not exist.")
}

/// The queue at the request's URL, of which only the path counts.
fn named(world: &World, request: &Request) -> Outcome<Key> {
    let url = request.required("QueueUrl")?;
    let invalid = || Failure::violation("InvalidAddress", format!("The address {url} is not valid.")).status(404);
    let (rest, name) = url.rsplit_once('/').ok_or_else(invalid)?;
    let is_callers = rest.ends_with(&world.places[request.place].account);
    world.find(request.place, Kind::Queue, name).filter(|_| is_callers).ok_or_else(missing)
}

/// Without a page size there is no token either, so the list silently ends at 1,000.
fn list(world: &mut World, request: &Request) -> Outcome {
    let prefix = request.get("QueueNamePrefix").unwrap_or_default();
    let (queues, next) = PAGING.list(world, request, Kind::Queue, |_, queue| queue.name.starts_with(prefix))?;
    let urls: Vec<String> = queues.into_iter().map(|queue| url(world, queue)).collect();
    let next = next.filter(|_| request.get(PAGING.size).is_some());
    json_reply(json!({ "QueueUrls": (!urls.is_empty()).then_some(urls), "NextToken": next }))
}
