//! EC2: tags, and the calls that take one resource off another.

use super::delete::each_item;
use super::{named, not_found};
use crate::aws::services::add_tags;
use crate::aws::wire::{Failure, Outcome, Reply, Request};
use crate::aws::world::Key;
use crate::aws::{Kind, Protection, World};

pub(super) fn tags(world: &mut World, request: &Request) -> Outcome {
    let resolve = |id: &str| {
        let key = world.lookup(id).filter(|&key| world[key].kind.ec2_names().is_some());
        let kind = key.map_or(Kind::Other, |key| world[key].kind);
        world.find(request.place, kind, id).ok_or_else(|| not_found(kind, id))
    };
    let keys = request.batch("ResourceId", 1000)?.into_iter().map(resolve).collect::<Outcome<Vec<Key>>>()?;
    let tags = request.tags("Tag")?;
    if request.action == "CreateTags" {
        return add_tags(world, &keys, &tags);
    }
    for key in keys {
        for &(tag, value) in &tags {
            if value.is_none() || world[key].tags.get(tag).map(String::as_str) == value {
                world.write_tag(key, tag, None);
            }
        }
    }
    Ok(Reply::Empty)
}

pub(super) fn unprotect_image(world: &mut World, request: &Request) -> Outcome {
    world.write_protection(named(world, request, Kind::Image, "ImageId")?, Protection::Deletion, false);
    Ok(Reply::Empty)
}

pub(super) fn reject_connections(world: &mut World, request: &Request) -> Outcome {
    let service = named(world, request, Kind::EndpointService, "ServiceId")?;
    Ok(each_item(world, request.batch("VpcEndpointId", 1000)?, |world, id| {
        let was_connected = world.lookup(id).is_some_and(|endpoint| world.unlink(endpoint, service));
        if was_connected { Ok(()) } else { Err(not_found(Kind::Endpoint, id)) }
    }))
}

fn no_association() -> Failure {
    Failure::new("InvalidAssociationID.NotFound", "The association ID does not exist")
}

/// The resource of a kind that the request's association id was derived from.
fn associated(world: &World, request: &Request, kind: Kind) -> Outcome<Key> {
    let digits = request.required("AssociationId")?.rsplit('-').next().unwrap_or_default();
    let (prefix, _) = kind.ec2_names().unwrap_or_default();
    world.find(request.place, kind, &format!("{prefix}-{digits}")).ok_or_else(no_association)
}

pub(super) fn disassociate_address(world: &mut World, request: &Request) -> Outcome {
    let address = associated(world, request, Kind::Address)?;
    let interface = world.users(address, Kind::Interface).next().ok_or_else(no_association)?;
    if world[interface].is.managed {
        return Err(Failure::new("AuthFailure", "You do not have permission to access the specified resource."));
    }
    world.unlink(interface, address);
    Ok(Reply::Empty)
}

pub(super) fn disassociate_table(world: &mut World, request: &Request) -> Outcome {
    if associated(world, request, Kind::Vpc).is_ok() {
        return Err(Failure::new("InvalidParameterValue", "cannot disassociate the main route table association"));
    }
    let subnet = associated(world, request, Kind::Subnet)?;
    let table = world.used(subnet, Kind::RouteTable).next().ok_or_else(no_association)?;
    world.unlink(subnet, table);
    Ok(Reply::Empty)
}

pub(super) fn delete_route(world: &mut World, request: &Request) -> Outcome {
    let table = named(world, request, Kind::RouteTable, "RouteTableId")?;
    if request.get("DestinationPrefixListId").is_some() {
        return Err(Failure::new("InvalidParameterValue", "cannot remove a VPC endpoint's route"));
    }
    let destination = request.required("DestinationIpv6CidrBlock").or(request.required("DestinationCidrBlock"))?;
    let route = world.children(table, Kind::Route).find(|&route| world[route].name == destination);
    world.delete(route.ok_or_else(|| Failure::new("InvalidRoute.NotFound", format!("no route to {destination}")))?);
    Ok(Reply::Empty)
}

pub(super) fn detach_gateway(world: &mut World, request: &Request) -> Outcome {
    let gateway = named(world, request, Kind::InternetGateway, "InternetGatewayId")?;
    let id = request.required("VpcId")?;
    let vpc = (world.used(gateway, Kind::Vpc).find(|&vpc| world[vpc].id == id))
        .ok_or_else(|| Failure::new("Gateway.NotAttached", format!("The gateway is not attached to network {id}")))?;
    if world.public_interfaces(vpc).next().is_some() {
        return Err(Failure::new("DependencyViolation", format!("Network {id} has some mapped public address(es).")));
    }
    world.unlink(gateway, vpc);
    Ok(Reply::Empty)
}
