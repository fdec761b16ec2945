//! IAM's policy simulator, which answers as the faults would deny.

use super::no_such_entity;
use crate::aws::wire::{Failure, Outcome, Reply, Request, page, xml};
use crate::aws::{Kind, World};

pub(super) fn simulate(world: &mut World, request: &Request) -> Outcome {
    check_principal(world, request)?;
    let actions = request.batch("ActionNames.member", usize::MAX)?;
    let size = world.core.injector.page_size(request.size("MaxItems", 100, 1000)?);
    let (positions, next) = page(request.start("Marker")?..actions.len(), size);

    let entries = request.structures("ContextEntries.member");
    let of_region = entries.iter().find(|entry| request.member(entry, "ContextKeyName") == Some("aws:RequestedRegion"));
    let region = of_region.and_then(|entry| request.member(entry, "ContextKeyValues.member.1")).unwrap_or_default();
    let results = positions.into_iter().map(|position| {
        let decision = if world.faults().denies(actions[position], region, "*") { "implicitDeny" } else { "allowed" };
        xml!["EvalActionName" => actions[position], "EvalResourceName" => "*", "EvalDecision" => decision]
    });
    Ok(Reply::Xml(xml!["IsTruncated" => next.is_some()].maybe("Marker", next).members("EvaluationResults", results)))
}

/// Any user will do, since a caller's user is in no listing. A role must exist under this very ARN.
fn check_principal(world: &World, request: &Request) -> Outcome<()> {
    let arn = request.required("PolicySourceArn")?;
    if arn.contains(":user/") {
        return Ok(());
    }
    if !arn.contains(":role/") {
        return Err(Failure::violation("InvalidInput", format!("{arn} is not a user, a group or a role")));
    }
    let mut roles = world.list(request.place, Kind::Role, 0);
    if roles.any(|key| world[key].id == arn) { Ok(()) } else { Err(no_such_entity(arn)) }
}
