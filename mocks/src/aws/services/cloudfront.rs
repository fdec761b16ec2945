//! CloudFront: only the list of distributions, with their origins.

use crate::aws::wire::{Outcome, Reply, Request, Xml, page, unknown_action, xml};
use crate::aws::world::Key;
use crate::aws::{Kind, World};

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    if request.action != "ListDistributions" {
        return Err(unknown_action(&request.action));
    }
    let size = world.core.injector.nonempty_page_size(request.size("MaxItems", 100, usize::MAX)?.min(100));
    let listed = world.list(request.place, Kind::Distribution, request.start("Marker")?);
    let (keys, next) = page(listed, size);
    let list = xml!["Marker" => "", "MaxItems" => 100, "IsTruncated" => next.is_some(), "Quantity" => keys.len()]
        .maybe("NextMarker", next)
        .list("Items", "DistributionSummary", keys.into_iter().map(|key| render(world, key)));
    Ok(Reply::document("DistributionList", list))
}

fn render(world: &World, key: Key) -> Xml {
    let it = &world[key];
    let host = |&bucket: &Key| format!("{}.s3.{}.amazonaws.com", world[bucket].id, world.location(bucket).region);
    let origin = xml!["Id" => "bucket", "DomainName" => it.links.first().map(host).unwrap_or_default()];
    xml!["Id" => it.id.rsplit('/').next().unwrap_or_default(), "ARN" => it.id, "Enabled" => true]
        .node("Origins", xml!["Quantity" => 1].list("Items", "Origin", [origin]))
}
