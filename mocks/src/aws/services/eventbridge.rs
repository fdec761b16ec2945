//! EventBridge: rules and their targets. Besides the default bus, a bus exists if a rule was ever built on it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::tagging::tag_list;
use super::{Paging, add_tags, json_reply, remove_tags};
use crate::aws::wire::{Failure, Outcome, Reply, Request, page, unknown_action};
use crate::aws::world::{Key, Resource};
use crate::aws::{Kind, World};

const DEFAULT_BUS: &str = "default";
const PAGING: Paging = Paging { token: "NextToken", size: "Limit", default: 100, most: 100 };

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    match request.action.as_str() {
        "ListEventBuses" => list_buses(world, request),
        "ListRules" => list_rules(world, request),
        "DescribeRule" => json_reply(render(&world[named(world, request, "Name")?])),
        "ListTargetsByRule" => list_targets(world, request),
        "RemoveTargets" => remove_targets(world, request),
        "DeleteRule" => delete(world, request),
        "ListTagsForResource" => json_reply(json!({ "Tags": tag_list(&world[by_arn(world, request)?].tags) })),
        "TagResource" => add_tags(world, &[by_arn(world, request)?], &request.tags("Tags")?),
        "UntagResource" => remove_tags(world, &[by_arn(world, request)?], &request.batch("TagKeys", 50)?),
        action => Err(unknown_action(action)),
    }
}

fn bus_and_name(rule: &Resource) -> (&str, &str) {
    rule.name.rsplit_once('/').unwrap_or((DEFAULT_BUS, &rule.name))
}

fn buses<'w>(world: &'w World, request: &Request) -> BTreeSet<&'w str> {
    let rules = world.members(request.place, 0).filter(|&key| world[key].kind == Kind::EventRule);
    rules.map(|rule| bus_and_name(&world[rule]).0).chain([DEFAULT_BUS]).collect()
}

fn missing(what: &str) -> Failure {
    Failure::new("ResourceNotFoundException", format!("{what} does not exist."))
}

/// The name of the bus that the request gives by name or by ARN.
fn bus<'r>(world: &World, request: &'r Request) -> Outcome<&'r str> {
    let given = request.get("EventBusName").unwrap_or(DEFAULT_BUS);
    let name = given.split_once(":event-bus/").map_or(given, |(_, name)| name);
    if buses(world, request).contains(name) { Ok(name) } else { Err(missing(&format!("Event bus {name}"))) }
}

/// The rule that `parameter` names, on the request's bus.
fn named(world: &World, request: &Request, parameter: &str) -> Outcome<Key> {
    let name = request.required(parameter)?;
    if name.contains(['/', ':']) {
        return Err(Failure::violation("ValidationException", format!("{name} is not the name of a rule")));
    }
    let full_name = match bus(world, request)? {
        DEFAULT_BUS => name.to_owned(),
        bus => format!("{bus}/{name}"),
    };
    world.find(request.place, Kind::EventRule, &full_name).ok_or_else(|| missing(&format!("Rule {name}")))
}

fn by_arn(world: &World, request: &Request) -> Outcome<Key> {
    let arn = request.required("ResourceARN")?;
    let rule = world.find(request.place, Kind::EventRule, arn).filter(|&rule| world[rule].id == arn);
    rule.ok_or_else(|| missing(&format!("Rule {arn}")))
}

fn render(rule: &Resource) -> Value {
    let (bus, name) = bus_and_name(rule);
    json!({ "Name": name, "Arn": rule.id, "EventBusName": bus, "State": "ENABLED", "ManagedBy": rule.optional("ManagedBy") })
}

fn list_buses(world: &mut World, request: &Request) -> Outcome {
    let size = world.core.injector.page_size(request.size(PAGING.size, PAGING.default, PAGING.most)?);
    let numbered = buses(world, request).into_iter().enumerate().skip(request.start(PAGING.token)?);
    let (buses, next) = page(numbered, size);
    let location = &world.places[request.place];
    let prefix = format!("arn:{}:events:{}:{}:event-bus", location.partition.name, location.region, location.account);
    let buses: Value =
        buses.iter().map(|(_, name)| json!({ "Name": name, "Arn": format!("{prefix}/{name}") })).collect();
    json_reply(json!({ "EventBuses": buses, "NextToken": next.map(|(number, _)| number.to_string()) }))
}

fn list_rules(world: &mut World, request: &Request) -> Outcome {
    let (wanted_bus, prefix) = (bus(world, request)?, request.get("NamePrefix").unwrap_or_default());
    let (rules, next) = PAGING.list(world, request, Kind::EventRule, |_, rule| {
        let (bus, name) = bus_and_name(rule);
        bus == wanted_bus && name.starts_with(prefix)
    })?;
    let rules: Value = rules.into_iter().map(|rule| render(&world[rule])).collect();
    json_reply(json!({ "Rules": rules, "NextToken": next }))
}

fn list_targets(world: &mut World, request: &Request) -> Outcome {
    let rule = named(world, request, "Rule")?;
    let (targets, next) = PAGING.list(world, request, Kind::EventTarget, |_, target| target.parent == Some(rule))?;
    let render = |target: Key| json!({ "Id": world[target].name, "Arn": world.arn(world[target].links[0]) });
    json_reply(json!({ "Targets": targets.into_iter().map(render).collect::<Value>(), "NextToken": next }))
}

/// Only force changes a rule that another service manages.
fn check_unmanaged(rule: &Resource, request: &Request) -> Outcome<()> {
    match rule.optional("ManagedBy") {
        Some(service) if !request.is_set("Force") => {
            Err(Failure::new("ManagedRuleException", format!("Rule {} is managed by {service}.", rule.name)))
        }
        _ => Ok(()),
    }
}

/// A target that the rule does not have is no failure. One that cannot be removed fails alone, inside a 200.
fn remove_targets(world: &mut World, request: &Request) -> Outcome {
    const BUSY: &str = "ConcurrentModificationException";
    let ids = request.batch("Ids", 10)?;
    let rule = named(world, request, "Rule")?;
    check_unmanaged(&world[rule], request)?;
    let targets = world.children(rule, Kind::EventTarget).filter(|&target| ids.contains(&world[target].name.as_str()));
    let mut failed = Vec::new();
    for target in targets.collect::<Vec<_>>() {
        if world.core.injector.fails_item() {
            world.core.fail_item(BUSY);
            failed.push(json!({ "TargetId": world[target].name, "ErrorCode": BUSY, "ErrorMessage": "Try again." }));
        } else {
            world.delete(target);
        }
    }
    json_reply(json!({ "FailedEntryCount": failed.len(), "FailedEntries": failed }))
}

/// Deleting a rule that does not exist succeeds, as long as its bus exists.
fn delete(world: &mut World, request: &Request) -> Outcome {
    bus(world, request)?;
    let rule = match named(world, request, "Name") {
        Err(failure) if !failure.violation => return Ok(Reply::Empty),
        found => found?,
    };
    check_unmanaged(&world[rule], request)?;
    if world.children(rule, Kind::EventTarget).next().is_some() {
        return Err(Failure::new("ValidationException", "Rule can't be deleted since it has targets."));
    }
    world.delete(rule);
    Ok(Reply::Empty)
}
