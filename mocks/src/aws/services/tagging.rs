//! The Resource Groups Tagging API: an index that lists the dead and misses the new.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::aws::wire::{Failure, Outcome, Reply, Request, checked_batch, page, parse_token, unknown_action};
use crate::aws::world::{Key, State, Tags};
use crate::aws::{Kind, World};

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    match request.action.as_str() {
        "GetResources" => search(world, request),
        "GetTagKeys" => keys(world, request),
        "UntagResources" => untag(world, request),
        action => Err(unknown_action(action)),
    }
}

/// An ARN that names nothing in the caller's account and region fails alone, inside a 200.
fn untag(world: &mut World, request: &Request) -> Outcome {
    const INVALID: &str = "InvalidParameterException";
    let input = request.json();
    let tags = checked_batch(strings(&input["TagKeys"]), "TagKeys", 50)?;
    let mut failures = Map::new();
    for arn in checked_batch(strings(&input["ResourceARNList"]), "ResourceARNList", 20)? {
        let key = world.lookup(arn).or_else(|| world.lookup(arn.rsplit(['/', ':']).next()?));
        match key.filter(|&key| world[key].place == request.place && world[key].exists() && world.arn(key) == arn) {
            Some(key) => tags.iter().for_each(|tag| world.write_tag(key, tag, None)),
            None => {
                world.core.fail_item(INVALID);
                let failure = json!({ "StatusCode": 400, "ErrorCode": INVALID, "ErrorMessage": "No such resource" });
                failures.insert(arn.into(), failure);
            }
        }
    }
    Ok(Reply::Json(json!({ "FailedResourcesMap": failures })))
}

/// The keys on all that the index lists, in pages whose size the caller cannot set.
fn keys(world: &mut World, request: &Request) -> Outcome {
    let start = parse_token(request.json()["PaginationToken"].as_str().filter(|token| !token.is_empty()))?;
    let size = world.core.injector.page_size(100);
    let listed = world.members(request.place, 0).filter_map(|key| indexed_tags(world, key));
    let is_listed = |key: &&String| !world.faults().unlisted_tag_keys.contains(key);
    let all: BTreeSet<&String> = listed.flat_map(Tags::keys).filter(is_listed).collect();
    let (found, next) = page(all.into_iter().enumerate().skip(start), size);
    let token = next.map(|(position, _)| position.to_string()).unwrap_or_default();
    Ok(Reply::Json(json!({ "PaginationToken": token, "TagKeys": Vec::from_iter(found.iter().map(|it| it.1)) })))
}

fn search(world: &mut World, request: &Request) -> Outcome {
    let input = request.json();
    let filters: Vec<(&str, Vec<&str>)> = (input["TagFilters"].as_array().into_iter().flatten())
        .map(|filter| (filter["Key"].as_str().unwrap_or_default(), strings(&filter["Values"])))
        .collect();
    let size = input["ResourcesPerPage"].as_u64().unwrap_or(50) as usize;
    if !(1..=100).contains(&size) || filters.iter().any(|(key, values)| key.is_empty() || values.len() > 20) {
        return Err(Failure::violation("InvalidParameterException", "A page size or a tag filter is out of bounds"));
    }
    let (types, arns) = (strings(&input["ResourceTypeFilters"]), strings(&input["ResourceARNList"]));
    let start = parse_token(input["PaginationToken"].as_str().filter(|token| !token.is_empty()))?;
    let size = world.core.injector.page_size(size);
    let has = |tags: &Tags, (key, values): &(&str, Vec<&str>)| {
        tags.get(*key).is_some_and(|value| values.is_empty() || values.contains(&value.as_str()))
    };
    let found = (world.members(request.place, start))
        .filter_map(|key| Some((key, indexed_tags(world, key)?)))
        .filter(|(_, tags)| filters.iter().all(|filter| has(tags, filter)))
        .map(|(key, tags)| (key, world.arn(key), tags))
        .filter(|(_, arn, _)| types.is_empty() || types.iter().any(|wanted| is_of_type(arn, wanted)))
        .filter(|(_, arn, _)| arns.is_empty() || arns.contains(&arn.as_str()));
    let (found, next) = page(found, size);
    let mappings: Vec<Value> =
        found.iter().map(|(_, arn, tags)| json!({ "ResourceARN": arn, "Tags": tag_list(tags) })).collect();
    let token = next.map(|next| next.0.to_string()).unwrap_or_default();
    Ok(Reply::Json(json!({ "PaginationToken": token, "ResourceTagMappingList": Value::Array(mappings) })))
}

pub(super) fn tag_list(tags: &Tags) -> Value {
    tags.iter().map(|(key, value)| json!({ "Key": key, "Value": value })).collect()
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// Whether an ARN matches `service` or `service:type`.
fn is_of_type(arn: &str, wanted: &str) -> bool {
    let parts: Vec<&str> = arn.splitn(6, ':').collect();
    let ["arn", _, service, _, _, resource] = parts[..] else {
        return false;
    };
    let resource_type = if service == "s3" { Some("bucket") } else { resource.split(['/', ':']).next() };
    wanted == service || wanted.split_once(':') == resource_type.map(|name| (service, name))
}

/// The tags that the index shows for a resource, if it lists it.
fn indexed_tags(world: &World, key: Key) -> Option<&Tags> {
    let (resource, faults) = (&world[key], world.faults());
    let tags = match &resource.stale_tags {
        Some((until, stale)) if world.core.clock.elapsed() < *until => stale,
        _ => &resource.tags,
    };
    if tags.is_empty() || matches!(resource.kind, Kind::Role | Kind::User | Kind::AutoScalingGroup) {
        return None;
    }
    if resource.kind == Kind::Other {
        return resource.exists().then_some(tags);
    }
    if resource.is.recoverable {
        return Some(tags);
    }
    let listed_for = world.scaled(world.config.waits.dead_listed);
    let is_forgotten =
        matches!(resource.is.state, State::Dead(since) if world.core.clock.elapsed() >= since + listed_for);
    let is_new = !faults.index_lag.is_zero() && resource.created + world.scaled(faults.index_lag) > world.now();
    let is_missed = faults.index_misses > 0.0
        && fastrand::Rng::with_seed(faults.seed.rotate_left(32) ^ key as u64).f64() < faults.index_misses;
    (!is_forgotten && !is_new && !is_missed).then_some(tags)
}
