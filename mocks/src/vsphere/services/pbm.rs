//! Storage policies.

use super::{PROFILE_MANAGER, returning};
use crate::common::{Failure, Key, Xml, xml};
use crate::vsphere::wire::soap::invalid_request;
use crate::vsphere::wire::{Reply, Request};
use crate::vsphere::{Kind, World};

pub fn content(_: &mut World, _: &Request) -> Result<Reply, Failure> {
    let (object_type, id) = PROFILE_MANAGER;
    Ok(returning(xml![].reference("profileManager", object_type, id)))
}

pub fn query(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    if request.method.text("resourceType/resourceType") != "STORAGE" {
        return Err(invalid_request("The only resource type is STORAGE."));
    }
    let policies = world.of_kind(request.vcenter, Kind::Policy);
    let ids = policies.into_iter().map(|key| xml!["uniqueId" => world[key].wire_id]);
    Ok(Reply::Soap(xml![].repeat("returnval", ids)))
}

pub fn read(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let profile = |id| {
        let it = &world[find(world, request, id)?];
        let fields = xml!["name" => it.name, "creationTime" => it.created, "lastUpdatedTime" => world.core.clock.now()];
        Ok(xml![].typed("returnval", "PbmCapabilityProfile", profile_id(id).and(fields)))
    };
    let profiles: Result<Xml, Failure> = request.method.texts("profileIds/uniqueId").into_iter().map(profile).collect();
    profiles.map(Reply::Soap)
}

/// The reply is a 200, and holds a fault for each policy that has not gone.
pub fn delete(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let mut outcomes = Vec::new();
    for id in request.method.texts("profileId/uniqueId") {
        if let Err(fault) = delete_one(world, request, id) {
            world.core.fail_item(fault.code);
            outcomes.push(profile_id(id).fault("fault", &fault));
        }
    }
    Ok(Reply::Soap(xml![].repeat("returnval", outcomes)))
}

fn delete_one(world: &mut World, request: &Request, id: &str) -> Result<(), Failure> {
    let policy = find(world, request, id).map_err(|fault| Failure { code: "PbmFaultNotFound", ..fault })?;
    if !world.select(|it| it.uses == Some(policy)).is_empty() {
        return Err(Failure::new("PbmResourceInUse", "The profile is in use."));
    }
    world.delete_at_once(policy);
    Ok(())
}

fn find(world: &World, request: &Request, id: &str) -> Result<Key, Failure> {
    let found = world.find(request.vcenter, &format!("policy/{id}"));
    found.ok_or_else(|| Failure::new("InvalidArgument", format!("Profile not found. Id: {id}")))
}

fn profile_id(id: &str) -> Xml {
    xml![].node("profileId", xml!["uniqueId" => id])
}
