//! CloudFront: distributions, which must be disabled and deployed before their delete.

use roxmltree::{Document, Node};

use super::{add_tags, remove_tags};
use crate::aws::wire::{
    Failure, Outcome, Reply, Request, Xml, checked_batch, elements, page, text_of, unknown_action, xml,
};
use crate::aws::world::{Change, Key, Resource};
use crate::aws::{Kind, World};

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    match request.action.as_str() {
        "ListDistributions" => list(world, request),
        "GetDistribution" => Ok(in_full(world, named(world, request)?)),
        "UpdateDistribution" => update(world, request),
        "DeleteDistribution" => delete(world, request),
        "ListTagsForResource" => {
            Ok(Reply::document("Tags", xml![].tags("Items", "Tag", &world[by_arn(world, request)?].tags)))
        }
        "TagResource" => {
            let document = request.xml()?;
            let tags = elements(document.root(), "Tag").map(|tag| (text_of(tag, "Key"), Some(text_of(tag, "Value"))));
            add_tags(world, &[by_arn(world, request)?], &checked_batch(tags.collect(), "Tags", 50)?)
        }
        "UntagResource" => {
            let document = request.xml()?;
            let tags = elements(document.root(), "Key").filter_map(|key| key.text());
            remove_tags(world, &[by_arn(world, request)?], &checked_batch(tags.collect(), "TagKeys", 50)?)
        }
        action => Err(unknown_action(action)),
    }
}

fn named(world: &World, request: &Request) -> Outcome<Key> {
    let id = request.required("Id")?;
    let found = world.list(request.place, Kind::Distribution, 0).find(|&key| world[key].short_id() == id);
    found.ok_or_else(|| Failure::new("NoSuchDistribution", "The specified distribution does not exist.").status(404))
}

fn by_arn(world: &World, request: &Request) -> Outcome<Key> {
    let found = world.find(request.place, Kind::Distribution, request.required("Resource")?);
    found.ok_or_else(|| Failure::new("NoSuchResource", "The specified resource does not exist.").status(404))
}

/// The named distribution, if the request has the ETag of its latest version.
fn latest(world: &World, request: &Request) -> Outcome<Key> {
    let key = named(world, request)?;
    match request.get("IfMatch") {
        None => Err(Failure::violation("InvalidIfMatchVersion", "The If-Match version is missing.")),
        Some(given) if given == etag(&world[key]) => Ok(key),
        Some(_) => Err(Failure::new("PreconditionFailed", "The If-Match version is not the latest.").status(412)),
    }
}

fn etag(distribution: &Resource) -> &str {
    distribution.optional("ETag").unwrap_or("E0")
}

fn is_enabled(distribution: &Resource) -> bool {
    distribution.field("Enabled") != "false"
}

fn status(distribution: &Resource) -> &str {
    distribution.optional("Status").unwrap_or("Deployed")
}

/// What a summary and a whole distribution both start with.
fn head(it: &Resource) -> Xml {
    let host = format!("d{}.cloudfront.net", it.short_id().to_lowercase());
    xml!["Id" => it.short_id(), "ARN" => it.id, "Status" => status(it), "DomainName" => host]
        .text("LastModifiedTime", it.created)
}

/// The settings that a summary and a configuration both have.
fn settings(world: &World, it: &Resource) -> Xml {
    let origins = it.links.iter().map(|&bucket| {
        let host = format!("{}.s3.{}.amazonaws.com", world[bucket].id, world.location(bucket).region);
        xml!["Id" => world[bucket].id, "DomainName" => host]
    });
    let first_origin = it.links.first().map_or("", |&bucket| &world[bucket].id);
    xml!["Comment" => it.name, "Enabled" => is_enabled(it), "PriceClass" => "PriceClass_All", "HttpVersion" => "http2"]
        .node("Aliases", xml!["Quantity" => 0])
        .node("Origins", xml!["Quantity" => it.links.len()].list("Items", "Origin", origins))
        .node("DefaultCacheBehavior", xml!["TargetOriginId" => first_origin, "ViewerProtocolPolicy" => "https-only"])
        .node("ViewerCertificate", xml!["CloudFrontDefaultCertificate" => true])
}

fn configuration(world: &World, it: &Resource) -> Xml {
    xml![].node("DistributionConfig", settings(world, it).text("CallerReference", it.short_id()))
}

fn in_full(world: &World, key: Key) -> Reply {
    let it = &world[key];
    let members = head(it).text("InProgressInvalidationBatches", 0).and(configuration(world, it));
    Reply::Versioned(xml![].node("Distribution", members), etag(it).into())
}

fn list(world: &mut World, request: &Request) -> Outcome {
    let size = world.core.injector.nonempty_page_size(request.size("MaxItems", 100, usize::MAX)?.min(100));
    let (keys, next) = page(world.list(request.place, Kind::Distribution, request.start("Marker")?), size);
    let summary = |&key: &Key| head(&world[key]).text("ETag", etag(&world[key])).and(settings(world, &world[key]));
    let list = xml!["Marker" => "", "MaxItems" => 100, "IsTruncated" => next.is_some(), "Quantity" => keys.len()]
        .maybe("NextMarker", next)
        .list("Items", "DistributionSummary", keys.iter().map(summary));
    Ok(Reply::document("DistributionList", list))
}

/// Each element of a configuration that holds text, other than `Enabled`, with that text.
fn values<'a>(configuration: Node<'a, '_>) -> Vec<(&'a str, &'a str)> {
    let leaves = configuration.descendants().filter(|node| node.is_element() && node.first_element_child().is_none());
    let values = leaves.filter_map(|node| Some((node.tag_name().name(), node.text()?)));
    values.filter(|(name, _)| *name != "Enabled").collect()
}

/// An update replaces the whole configuration, so it must repeat every setting. Only `Enabled` may differ here.
fn update(world: &mut World, request: &Request) -> Outcome {
    let key = latest(world, request)?;
    let (sent, stored) = (request.xml()?, configuration(world, &world[key]));
    let stored = Document::parse(&stored.0).expect("the simulator writes well-formed XML");
    let sent_values = values(sent.root());
    if let Some((name, _)) = values(stored.root()).into_iter().find(|value| !sent_values.contains(value)) {
        return Err(Failure::violation("IllegalUpdate", format!("{name} is missing or has changed")));
    }

    let enabled = sent.root_element().children().find(|node| node.tag_name().name() == "Enabled");
    let enabled = enabled.and_then(|node| node.text()).unwrap_or("true");
    let version = format!("E{}", world.core.journal.changes().len() + 1);
    world[key].set("Enabled", enabled).set("Status", "InProgress").set("ETag", &version);
    world.core.journal.record(key, Change::Altered("its configuration"));
    world.after(world.config.waits.deployment, move |world| {
        // A later update starts the wait again.
        if etag(&world[key]) == version {
            world[key].set("Status", "Deployed");
        }
    });
    Ok(in_full(world, key))
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let key = latest(world, request)?;
    if is_enabled(&world[key]) || status(&world[key]) != "Deployed" {
        let message = "The distribution you are trying to delete has not been disabled.";
        return Err(Failure::new("DistributionNotDisabled", message).status(409));
    }
    world.delete(key);
    Ok(Reply::Empty)
}
