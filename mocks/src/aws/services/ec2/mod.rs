//! EC2: routes each action.

mod delete;
mod describe;
mod instances;
mod modify;
mod render;
mod rules;
mod table;

use table::{ROWS, Row, not_found};

use crate::aws::wire::{Failure, Outcome, Reply, Request, unknown_action, xml};
use crate::aws::world::Key;
use crate::aws::{Kind, World, partition::Partition};

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    if request.get("DryRun") == Some("true") {
        return Err(Failure::new("DryRunOperation", "Request would have succeeded").status(412));
    }
    match request.action.as_str() {
        "DescribeRegions" => {
            let regions = world.config.regions.iter().filter(|it| Partition::of(it) == Partition::of(&request.region));
            let regions = regions.map(|name| xml!["regionName" => name, "optInStatus" => "opt-in-not-required"]);
            Ok(Reply::Xml(xml![].items("regionInfo", regions)))
        }
        "DescribeVpcEndpointConnections" => describe::connections(world, request),
        "DescribeTags" => describe::tags(world, request),
        "DescribeInstanceAttribute" => instances::describe_attribute(world, request),
        "ModifyInstanceAttribute" => instances::modify_attribute(world, request),
        "TerminateInstances" => instances::terminate(world, request),
        "RevokeSecurityGroupIngress" => rules::revoke(world, request, "ingress"),
        "RevokeSecurityGroupEgress" => rules::revoke(world, request, "egress"),
        "CreateTags" | "DeleteTags" => modify::tags(world, request),
        "DisableImageDeregistrationProtection" => modify::unprotect_image(world, request),
        "RejectVpcEndpointConnections" => modify::reject_connections(world, request),
        "DisassociateAddress" => modify::disassociate_address(world, request),
        "DisassociateRouteTable" => modify::disassociate_table(world, request),
        "DeleteRoute" => modify::delete_route(world, request),
        "DetachInternetGateway" => modify::detach_gateway(world, request),
        action => {
            match ROWS.iter().find(|it| action == it.delete_action || action.strip_prefix("Describe") == Some(it.noun))
            {
                Some(row) if request.is_write() => delete::handle(world, request, row),
                Some(row) => describe::handle(world, request, row),
                None => Err(unknown_action(action)),
            }
        }
    }
}

/// The EC2 action that deletes a kind.
pub(crate) fn delete_action(kind: Kind) -> Option<&'static str> {
    Row::of(kind).map(|row| row.delete_action)
}

fn find(world: &World, request: &Request, kind: Kind, id: &str) -> Outcome<Key> {
    world.find(request.place, kind, id).ok_or_else(|| not_found(kind, id))
}

fn find_all(world: &World, request: &Request, kind: Kind, ids: &[&str]) -> Outcome<Vec<Key>> {
    ids.iter().map(|id| find(world, request, kind, id)).collect()
}

/// The resource that one of the request's parameters names.
fn named(world: &World, request: &Request, kind: Kind, parameter: &str) -> Outcome<Key> {
    find(world, request, kind, request.required(parameter)?)
}
