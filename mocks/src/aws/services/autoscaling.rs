//! Auto Scaling groups.

use super::{add_tags, remove_tags};
use crate::aws::wire::{Failure, Outcome, Reply, Request, Xml, checked_batch, page, unknown_action, xml};
use crate::aws::world::Key;
use crate::aws::{Kind, Protection, World};

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    match request.action.as_str() {
        "DescribeAutoScalingGroups" => describe(world, request),
        "DeleteAutoScalingGroup" => delete(world, request),
        "UpdateAutoScalingGroup" => {
            let group = find(world, request, request.required("AutoScalingGroupName")?)?;
            world.write_protection(group, Protection::Deletion, request.required("DeletionProtection")? != "none");
            Ok(Reply::Empty)
        }
        action @ ("CreateOrUpdateTags" | "DeleteTags") => {
            for tag in checked_batch(request.structures("Tags.member"), "Tags", 50)? {
                let group = [find(world, request, request.required(&format!("{tag}.ResourceId"))?)?];
                let key = request.required(&format!("{tag}.Key"))?;
                match action {
                    "DeleteTags" => remove_tags(world, &group, &[key])?,
                    _ => add_tags(world, &group, &[(key, request.member(&tag, "Value"))])?,
                };
            }
            Ok(Reply::Empty)
        }
        action => Err(unknown_action(action)),
    }
}

fn find(world: &World, request: &Request, name: &str) -> Outcome<Key> {
    let message = format!("AutoScalingGroup name not found - AutoScalingGroup '{name}' not found");
    world.find(request.place, Kind::AutoScalingGroup, name).ok_or(Failure::new("ValidationError", message))
}

fn describe(world: &mut World, request: &Request) -> Outcome {
    let names = request.list("AutoScalingGroupNames.member");
    let size = world.core.injector.page_size(request.size("MaxRecords", 50, 100)?);
    let groups = (world.list(request.place, Kind::AutoScalingGroup, request.start("NextToken")?))
        .filter(|&group| names.is_empty() || names.contains(&world[group].name.as_str()));
    let (groups, next) = page(groups, size);
    let groups = groups.into_iter().map(|group| render(world, group));
    Ok(Reply::Xml(xml![].members("AutoScalingGroups", groups).maybe("NextToken", next)))
}

fn render(world: &World, key: Key) -> Xml {
    let group = &world[key];
    let instances = world.users(key, Kind::Instance).map(|instance| {
        let state = world[instance].phase("InService", "Terminating", "Terminated");
        xml!["InstanceId" => world[instance].id, "LifecycleState" => state, "HealthStatus" => "Healthy"]
    });
    let tags = group.tags.iter().map(|(key, value)| {
        xml!["ResourceId" => group.name, "ResourceType" => "auto-scaling-group", "Key" => key, "Value" => value]
    });
    let template = world.used(key, Kind::LaunchTemplate).next().map(|template| &world[template]);
    xml!["AutoScalingGroupName" => group.name, "AutoScalingGroupARN" => group.id, "CreatedTime" => group.created]
        .text("VPCZoneIdentifier", world.used_ids(key, Kind::Subnet).collect::<Vec<_>>().join(","))
        .text("DeletionProtection", if group.is_protected() { "prevent-all-deletion" } else { "none" })
        .maybe("Status", (!group.is_alive()).then_some("Delete in progress"))
        .maybe_node(
            "LaunchTemplate",
            template.map(|it| xml!["LaunchTemplateId" => it.id, "LaunchTemplateName" => it.name]),
        )
        .members("Instances", instances)
        .members("Tags", tags)
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let group = find(world, request, request.required("AutoScalingGroupName")?)?;
    if world[group].is_protected() {
        return Err(Failure::new(
            "ValidationError",
            "The group cannot be deleted while deletion protection is enabled",
        ));
    }
    let instances: Vec<Key> = world.users(group, Kind::Instance).collect();
    if !instances.is_empty() && request.get("ForceDelete") != Some("true") {
        let message = "You cannot delete an AutoScalingGroup while there are instances still in the group.";
        return Err(Failure::new("ResourceInUse", message));
    }
    // Termination protection does not stop Auto Scaling.
    instances.into_iter().chain([group]).for_each(|key| world.delete(key));
    Ok(Reply::Empty)
}
