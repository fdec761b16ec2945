//! EC2: terminating instances, and their attributes.

use super::render::instance_state;
use super::{find_all, named};
use crate::aws::wire::{Failure, Outcome, Reply, Request, unknown_action, xml};
use crate::aws::world::{Change, Key};
use crate::aws::{Kind, Protection, World};

const PROTECTIONS: [(Protection, &str, &str); 2] = [
    (Protection::Deletion, "disableApiTermination", "DisableApiTermination.Value"),
    (Protection::Stop, "disableApiStop", "DisableApiStop.Value"),
];

impl World {
    pub(super) fn device_name(&self, instance: Key, volume: Key) -> String {
        let mut volumes = self[instance].links.iter().filter(|&&to| self[to].kind == Kind::Volume);
        match volumes.position(|&other| other == volume).unwrap_or_default() {
            0 => "/dev/xvda".into(),
            index => format!("/dev/xvdb{index}"),
        }
    }
}

pub(super) fn terminate(world: &mut World, request: &Request) -> Outcome {
    let instances = find_all(world, request, Kind::Instance, &request.batch("InstanceId", 1000)?)?;
    let zone = |world: &World, instance| {
        world.used(instance, Kind::Subnet).next().map(|subnet| world[subnet].field("availabilityZone").to_owned())
    };
    let protected: Vec<Key> =
        instances.iter().copied().filter(|&key| world[key].is_alive() && world[key].is_protected()).collect();
    // One protected instance fails the call, but saves only the instances of its own zone.
    let saved_zones: Vec<_> = protected.iter().map(|&instance| zone(world, instance)).collect();
    let mut changes = Vec::new();
    for instance in instances {
        if !saved_zones.contains(&zone(world, instance)) {
            let state = |(code, name): (u8, &str)| xml!["code" => code, "name" => name];
            let before =
                xml!["instanceId" => world[instance].id].node("previousState", state(instance_state(&world[instance])));
            world.delete(instance);
            changes.push(before.node("currentState", state(instance_state(&world[instance]))));
        }
    }
    let Some(instance) = protected.first().map(|&key| &world[key]) else {
        return Ok(Reply::Xml(xml![].items("instancesSet", changes)));
    };
    let attribute = PROTECTIONS.iter().find(|it| instance.is.protections.contains(&it.0)).map_or("", |it| it.1);
    let advice = format!("Modify its '{attribute}' instance attribute and try again.");
    Err(Failure::new(
        "OperationNotPermitted",
        format!("The instance '{}' may not be terminated. {advice}", instance.id),
    ))
}

pub(super) fn describe_attribute(world: &World, request: &Request) -> Outcome {
    let instance = &world[named(world, request, Kind::Instance, "InstanceId")?];
    let name = request.required("Attribute")?;
    let (protection, ..) = PROTECTIONS.iter().find(|it| it.1 == name).ok_or_else(|| unknown_action(name))?;
    let value = xml!["value" => instance.is.protections.contains(protection)];
    Ok(Reply::Xml(xml!["instanceId" => instance.id].node(name, value)))
}

pub(super) fn modify_attribute(world: &mut World, request: &Request) -> Outcome {
    let instance = named(world, request, Kind::Instance, "InstanceId")?;
    let value = |name, parameter| {
        request.get(parameter).or(request.get("Value").filter(|_| request.get("Attribute") == Some(name)))
    };
    let protections: Vec<_> = PROTECTIONS.iter().filter_map(|it| Some((it.0, value(it.1, it.2)? == "true"))).collect();
    let mappings = request.structures("BlockDeviceMapping");
    if protections.len() + usize::from(!mappings.is_empty()) != 1 {
        return Err(Failure::violation("InvalidParameterCombination", "Exactly one attribute must be specified"));
    }
    if !world[instance].is_alive() {
        return Err(Failure::new("IncorrectInstanceState", "The instance is not in a valid state for this operation"));
    }
    protections.into_iter().for_each(|(protection, on)| world.write_protection(instance, protection, on));
    let resolve = |mapping: &String| {
        let device = request.required(&format!("{mapping}.DeviceName"))?;
        let volume = world.used(instance, Kind::Volume).find(|&volume| world.device_name(instance, volume) == device);
        let missing = || Failure::new("InvalidInstanceAttributeValue", format!("No device is mapped at {device}"));
        Ok((volume.ok_or_else(missing)?, request.required(&format!("{mapping}.Ebs.DeleteOnTermination"))? == "true"))
    };
    for (volume, on) in mappings.iter().map(resolve).collect::<Outcome<Vec<_>>>()? {
        if std::mem::replace(&mut world[volume].is.goes_with_holder, on) != on {
            world.core.journal.record(volume, Change::Altered("DeleteOnTermination"));
        }
    }
    Ok(Reply::Empty)
}
