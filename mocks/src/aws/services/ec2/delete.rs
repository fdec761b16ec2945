//! EC2: the delete calls, and why each can be refused.

use super::{Row, find, find_all, not_found};
use crate::aws::wire::{Failure, Outcome, Reply, Request, Xml, xml};
use crate::aws::world::Key;
use crate::aws::{Kind, World};

pub(super) fn handle(world: &mut World, request: &Request, row: &Row) -> Outcome {
    match row.kind {
        Kind::SpotRequest => {
            let ids = request.batch(row.delete_parameter, 1000)?;
            find_all(world, request, row.kind, &ids)?.into_iter().for_each(|key| world.delete(key));
            let items = ids.iter().map(|id| xml![row.id_element => id, "state" => "cancelled"]);
            Ok(Reply::Xml(xml![].items(row.list_element, items)))
        }
        Kind::Host | Kind::Endpoint | Kind::EndpointService | Kind::FlowLog => {
            let ids = request.batch(row.delete_parameter, if row.kind == Kind::Endpoint { 25 } else { 1000 })?;
            Ok(each_item(world, ids, |world, id| delete(world, request, row.kind, id)))
        }
        Kind::NatGateway if world.config.idempotent_nat_delete => {
            world.delete(find(world, request, row.kind, request.required(row.delete_parameter)?)?);
            Ok(Reply::Empty)
        }
        Kind::KeyPair if let Some(name) = request.get("KeyName") => {
            world.find(request.place, row.kind, name).into_iter().for_each(|key| world.delete(key));
            Ok(Reply::Empty)
        }
        Kind::Image if request.get("DeleteAssociatedSnapshots") == Some("true") => {
            let id = request.required(row.delete_parameter)?;
            let snapshots = world.used(find(world, request, row.kind, id)?, Kind::Snapshot);
            let snapshots: Vec<String> = snapshots.map(|key| world[key].id.clone()).collect();
            delete(world, request, row.kind, id)?;
            let results = snapshots.iter().map(|id| {
                let code = delete(world, request, Kind::Snapshot, id).map_or("skipped", |()| "success");
                xml!["snapshotId" => id, "returnCode" => code]
            });
            Ok(Reply::Xml(xml!["return" => true].items("deleteSnapshotResultSet", results)))
        }
        kind => delete(world, request, kind, request.required(row.delete_parameter)?).map(|()| Reply::Empty),
    }
}

/// Runs a batch whose failures are reported inside a 200.
pub(super) fn each_item(world: &mut World, ids: Vec<&str>, action: impl Fn(&mut World, &str) -> Outcome<()>) -> Reply {
    let (mut successes, mut failures) = (Vec::new(), Vec::new());
    for id in ids {
        match action(world, id) {
            Ok(()) => successes.push(Xml::escaped(id)),
            Err(Failure { code, message, .. }) => {
                world.core.fail_item(code);
                failures.push(xml!["resourceId" => id].node("error", xml!["code" => code, "message" => message]));
            }
        }
    }
    Reply::Xml(xml![].items("successful", successes).items("unsuccessful", failures))
}

fn delete(world: &mut World, request: &Request, kind: Kind, id: &str) -> Outcome<()> {
    let key = find(world, request, kind, id)?;
    if !world[key].exists() || (kind == Kind::PlacementGroup && world[key].name != id) {
        return Err(not_found(kind, id));
    }
    if let Some((code, reason)) = refusal(world, key) {
        return Err(Failure::new(code, format!("The resource '{id}' {reason}")));
    }
    world.delete(key);
    Ok(())
}

fn refusal(world: &World, key: Key) -> Option<(&'static str, &'static str)> {
    const IN_USE: &str = "is currently in use";
    const DEPENDENCY: (&str, &str) = ("DependencyViolation", "has dependencies and cannot be deleted.");
    const BACKUP: &str = "is managed by the AWS Backup service and cannot be deleted via EC2 APIs.";
    let it = &world[key];
    let is_backup = it.tags.contains_key("aws:backup:source-resource");
    let is_default = it.parent.is_some();
    Some(match it.kind {
        Kind::Snapshot if is_backup => ("InvalidParameterValue", BACKUP),
        Kind::Image if is_backup => ("AuthFailure", BACKUP),
        Kind::Image if it.is_protected() => {
            ("OperationNotPermitted", "cannot be deregistered while deregistration protection is enabled")
        }
        Kind::Endpoint if it.field("requesterManaged") == "true" => {
            ("InvalidParameter", "is managed by the service that requested it")
        }
        Kind::Volume | Kind::TransitAttachment if !it.is_alive() => ("IncorrectState", "is being deleted"),
        Kind::SecurityGroup if is_default => ("CannotDelete", "is a default group and cannot be deleted by a user"),
        Kind::NetworkAcl if is_default => ("InvalidParameterValue", "is a default network ACL and cannot be deleted"),
        Kind::RouteTable if is_default => DEPENDENCY,
        Kind::InternetGateway if world.used(key, Kind::Vpc).next().is_some() => DEPENDENCY,
        Kind::Interface if it.is.managed => ("InvalidParameterValue", IN_USE),
        _ if !world.is_blocked(key) => return None,
        Kind::Address if world.blockers(key).any(|interface| world[interface].is.managed) => {
            ("AuthFailure", "cannot be released. You do not have permission to access the specified resource.")
        }
        Kind::Address => ("InvalidIPAddress.InUse", IN_USE),
        Kind::Interface => ("InvalidNetworkInterface.InUse", IN_USE),
        Kind::Volume => ("VolumeInUse", IN_USE),
        Kind::Snapshot => ("InvalidSnapshot.InUse", IN_USE),
        Kind::PlacementGroup => ("InvalidPlacementGroup.InUse", IN_USE),
        Kind::Host => ("Client.InvalidHost.Occupied", IN_USE),
        Kind::EndpointService => ("ExistingVpcEndpointConnections", "has existing active VPC endpoint connections"),
        _ => DEPENDENCY,
    })
}
