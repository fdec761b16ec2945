//! EC2: the filters and paging that all Describe calls share.

use std::collections::BTreeSet;

use super::{Row, find_all, render};
use crate::aws::services::encryption_key;
use crate::aws::wire::{Failure, Outcome, Reply, Request, page, xml};
use crate::aws::world::Key;
use crate::aws::{Kind, World};

/// EC2's limits for one request. The values are counted over all its filters.
const MOST_FILTERS: usize = 50;
const MOST_FILTER_VALUES: usize = 200;

/// One filter of a Describe call, with its values split into exact ones and those with wildcards.
struct Filter<'a> {
    name: &'a str,
    exact: BTreeSet<&'a str>,
    patterns: Vec<&'a str>,
}

impl Filter<'_> {
    fn accepts(&self, value: &str) -> bool {
        self.exact.contains(value) || self.patterns.iter().any(|pattern| glob(pattern.as_bytes(), value.as_bytes()))
    }
}

fn glob(pattern: &[u8], text: &[u8]) -> bool {
    match (pattern, text) {
        ([], _) => text.is_empty(),
        ([b'*'], _) => true,
        ([b'*', rest @ ..], _) => (0..=text.len()).any(|skipped| glob(rest, &text[skipped..])),
        ([b'?', rest @ ..], [_, tail @ ..]) => glob(rest, tail),
        ([b'\\', wanted, rest @ ..] | [wanted, rest @ ..], [first, tail @ ..]) => wanted == first && glob(rest, tail),
        _ => false,
    }
}

fn filters(request: &Request, is_known: impl Fn(&str) -> bool) -> Outcome<Vec<Filter<'_>>> {
    let parse = |item: String| {
        let name = request.member(&item, "Name").unwrap_or_default();
        let values = request.list(&format!("{item}.Value"));
        let invalid = |why| Err(Failure::violation("InvalidParameterValue", format!("The filter '{name}' {why}")));
        match values.len() {
            _ if !is_known(name) => invalid("is invalid"),
            0 => invalid("has no values"),
            _ => {
                let (patterns, exact): (Vec<_>, _) = values.into_iter().partition(|it| it.contains(['*', '?', '\\']));
                Ok(Filter { name, exact: exact.into_iter().collect(), patterns })
            }
        }
    };
    let items = request.structures("Filter");
    let values: usize = items.iter().map(|item| request.list(&format!("{item}.Value")).len()).sum();
    if items.len() > MOST_FILTERS || values > MOST_FILTER_VALUES {
        let message = format!("{} filters with {values} values in all are too many", items.len());
        return Err(Failure::violation("FilterLimitExceeded", message));
    }
    items.into_iter().map(parse).collect()
}

/// The kind of linked resource whose id a filter compares.
fn linked_kind(kind: Kind, filter: &str) -> Option<Kind> {
    use Kind::*;
    match (filter, kind) {
        ("vpc-id", Instance | Interface | NatGateway | RouteTable | Subnet | NetworkAcl | SecurityGroup)
        | ("vpc-id", Endpoint | CarrierGateway | TransitAttachment)
        | ("attachment.vpc-id", InternetGateway | VpnGateway)
        | ("resource-id", FlowLog) => Some(Vpc),
        ("subnet-id", Instance | Interface | NatGateway) => Some(Subnet),
        ("group-id", Interface) | ("instance.group-id", Instance) => Some(SecurityGroup),
        _ => None,
    }
}

fn is_known(row: &Row, name: &str) -> bool {
    name.starts_with("tag:")
        || ["tag-key", row.id_filter].contains(&name)
        || (name, row.kind) == ("instance-state-name", Kind::Instance)
        || (name == "encrypted" && matches!(row.kind, Kind::Volume | Kind::Snapshot))
        || linked_kind(row.kind, name).is_some()
}

fn passes(world: &World, key: Key, filter: &Filter) -> bool {
    let it = &world[key];
    match (filter.name, filter.name.strip_prefix("tag:"), linked_kind(it.kind, filter.name)) {
        (_, Some(tag), _) => it.tags.get(tag).is_some_and(|value| filter.accepts(value)),
        (_, _, Some(Kind::Vpc | Kind::Subnet)) if it.kind == Kind::Instance && !it.exists() => false,
        (_, _, Some(kind)) => it.links.iter().any(|&to| world[to].kind == kind && filter.accepts(&world[to].id)),
        ("tag-key", ..) => it.tags.keys().any(|tag| filter.accepts(tag)),
        ("encrypted", ..) => filter.accepts(&encryption_key(world, it).is_some().to_string()),
        ("instance-state-name", ..) => filter.accepts(render::instance_state(it).1),
        _ => filter.accepts(&it.id),
    }
}

/// A call without `MaxResults` gets everything at once.
fn page_size(world: &mut World, request: &Request, limit: usize) -> Outcome<usize> {
    match request.size("MaxResults", usize::MAX, limit)? {
        usize::MAX => Ok(usize::MAX),
        size => Ok(world.core.injector.page_size(size)),
    }
}

pub(super) fn handle(world: &mut World, request: &Request, row: &Row) -> Outcome {
    let filters = filters(request, |name| is_known(row, name))?;
    let ids = match row.kind {
        Kind::TransitAttachment => request.list("TransitGatewayAttachmentIds"),
        _ => request.list(row.delete_parameter),
    };
    if !ids.is_empty() && request.get("MaxResults").is_some() && matches!(row.kind, Kind::Instance | Kind::Interface) {
        return Err(Failure::violation("InvalidParameterCombination", "Ids cannot be used with MaxResults"));
    }
    let (size, start) = (page_size(world, request, row.page_limit)?, request.start("NextToken")?);
    let world = &*world;
    let by_id = filters.iter().find(|filter| filter.name == row.id_filter && filter.patterns.is_empty());
    let named: Option<BTreeSet<Key>> = match by_id {
        _ if !ids.is_empty() => Some(find_all(world, request, row.kind, &ids)?.into_iter().collect()),
        Some(by_id) => Some(by_id.exact.iter().filter_map(|id| world.find(request.place, row.kind, id)).collect()),
        None => None,
    };
    let candidates: Box<dyn Iterator<Item = Key>> = match &named {
        Some(keys) => Box::new(keys.range(start..).copied()),
        None => Box::new(world.list(request.place, row.kind, start)),
    };
    let (keys, next) = page(candidates.filter(|&key| filters.iter().all(|it| passes(world, key, it))), size);
    let items = keys.into_iter().map(|key| render::item(world, key, row));
    Ok(Reply::Xml(xml![].items(row.list_element, items).maybe("nextToken", next)))
}

pub(super) fn connections(world: &mut World, request: &Request) -> Outcome {
    let filters = filters(request, |name| name == "service-id")?;
    let (size, start) = (page_size(world, request, 1000)?, request.start("NextToken")?);
    let connections: BTreeSet<(Key, Key)> = (world.list(request.place, Kind::EndpointService, 0))
        .filter(|&service| filters.iter().all(|filter| filter.accepts(&world[service].id)))
        .flat_map(|service| world.users(service, Kind::Endpoint).map(move |endpoint| (endpoint, service)))
        .collect();
    let (connections, next) = page(connections.range((start, 0)..), size);
    let items = connections.into_iter().map(|&(endpoint, service)| {
        xml!["serviceId" => world[service].id, "vpcEndpointId" => world[endpoint].id]
            .text("vpcEndpointOwner", &world.location(endpoint).account)
            .text("vpcEndpointState", world[endpoint].phase("available", "deleting", "deleted"))
            .text("creationTimestamp", world[endpoint].created)
    });
    Ok(Reply::Xml(xml![].items("vpcEndpointConnectionSet", items).maybe("nextToken", next.map(|next| next.0))))
}

/// One item for each tag that passes the filters. A resource's tags all come on one page.
pub(super) fn tags(world: &mut World, request: &Request) -> Outcome {
    let filters = filters(request, |name| ["resource-type", "resource-id", "key"].contains(&name))?;
    let (size, start) = (page_size(world, request, 1000)?, request.start("NextToken")?);
    let accepts = |name: &str, value: &str| filters.iter().all(|it| it.name != name || it.accepts(value));
    let passing = world.members(request.place, start).filter_map(|key| {
        let (it, (_, resource_type)) = (&world[key], world[key].kind.ec2_names()?);
        let is_wanted = it.exists() && accepts("resource-type", resource_type) && accepts("resource-id", &it.id);
        is_wanted.then_some((key, resource_type))
    });
    let (resources, next) = page(passing, size);
    let mut items = Vec::new();
    for (key, resource_type) in resources {
        for (tag, value) in world[key].tags.iter().filter(|(tag, _)| accepts("key", tag)) {
            items.push(
                xml!["resourceId" => world[key].id, "resourceType" => resource_type, "key" => tag, "value" => value],
            );
        }
    }
    Ok(Reply::Xml(xml![].items("tagSet", items).maybe("nextToken", next.map(|next| next.0))))
}
