//! Both generations of Elastic Load Balancing.

use super::{add_tags, remove_tags};
use crate::aws::wire::{Failure, Outcome, Reply, Request, Service, Xml, page, unknown_action, xml};
use crate::aws::world::Key;
use crate::aws::{Kind, Protection, World};

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    let classic = request.service == Service::Elb;
    let (balancer, many, one) = match classic {
        true => (Kind::ClassicLoadBalancer, "LoadBalancerNames.member", "LoadBalancerName"),
        false => (Kind::LoadBalancer, "ResourceArns.member", "LoadBalancerArn"),
    };
    let named = |world: &World| find_all(world, request, request.batch(many, 20)?);
    match (request.action.as_str(), classic) {
        ("DescribeLoadBalancers", true) => describe(world, request, balancer, many, "LoadBalancerDescriptions"),
        ("DescribeLoadBalancers", _) => describe(world, request, balancer, "LoadBalancerArns.member", "LoadBalancers"),
        ("DescribeTargetGroups", false) => {
            describe(world, request, Kind::TargetGroup, "TargetGroupArns.member", "TargetGroups")
        }
        ("DescribeTags", _) => {
            let descriptions = named(world)?.into_iter().map(|key| &world[key]).map(|it| {
                let name = if classic { xml![one => it.name] } else { xml!["ResourceArn" => it.id] };
                name.tags("Tags", "member", &it.tags)
            });
            Ok(Reply::Xml(xml![].members("TagDescriptions", descriptions)))
        }
        ("AddTags", _) => add_tags(world, &named(world)?, &request.tags("Tags.member")?),
        ("RemoveTags", true) => {
            let tags: Vec<&str> = request.tags("Tags.member")?.into_iter().map(|tag| tag.0).collect();
            remove_tags(world, &named(world)?, &tags)
        }
        ("RemoveTags", _) => remove_tags(world, &named(world)?, &request.batch("TagKeys.member", 128)?),
        ("DeleteLoadBalancer", _) => delete(world, request, balancer, one),
        ("DeleteTargetGroup", false) => delete(world, request, Kind::TargetGroup, "TargetGroupArn"),
        ("DeleteListener", false) => {
            let id = request.required("ListenerArn")?;
            let missing = || Failure::new("ListenerNotFound", format!("'{id}' not found"));
            world.delete(world.find(request.place, Kind::Listener, id).ok_or_else(missing)?);
            Ok(Reply::Empty)
        }
        ("DescribeLoadBalancerAttributes", false) => {
            let is_protected = world[find(world, request, request.required(one)?)?].is_protected();
            let attribute = xml!["Key" => "deletion_protection.enabled", "Value" => is_protected];
            Ok(Reply::Xml(xml![].members("Attributes", [attribute])))
        }
        ("ModifyLoadBalancerAttributes", false) => {
            let key = find(world, request, request.required(one)?)?;
            for (name, value) in request.tags("Attributes.member")? {
                if name == "deletion_protection.enabled" {
                    world.write_protection(key, Protection::Deletion, value == Some("true"));
                }
            }
            Ok(Reply::Empty)
        }
        (action, _) => Err(unknown_action(action)),
    }
}

fn find(world: &World, request: &Request, id: &str) -> Outcome<Key> {
    let (kind, code) = match request.service {
        Service::Elb => (Kind::ClassicLoadBalancer, "LoadBalancerNotFound"),
        _ if id.contains(":targetgroup/") => (Kind::TargetGroup, "TargetGroupNotFound"),
        _ if id.contains(":listener/") => (Kind::Listener, "ListenerNotFound"),
        _ => (Kind::LoadBalancer, "LoadBalancerNotFound"),
    };
    world.find(request.place, kind, id).ok_or_else(|| Failure::new(code, format!("'{id}' not found")))
}

fn find_all(world: &World, request: &Request, ids: Vec<&str>) -> Outcome<Vec<Key>> {
    ids.into_iter().map(|id| find(world, request, id)).collect()
}

fn describe(world: &mut World, request: &Request, kind: Kind, ids: &str, element: &str) -> Outcome {
    let (keys, next) = if request.list(ids).is_empty() {
        let size = world.core.injector.page_size(request.size("PageSize", 400, 400)?);
        page(world.list(request.place, kind, request.start("Marker")?), size)
    } else {
        (find_all(world, request, request.batch(ids, 20)?)?, None)
    };
    let items = keys.into_iter().map(|key| render(world, key));
    Ok(Reply::Xml(xml![].members(element, items).maybe("NextMarker", next)))
}

fn render(world: &World, key: Key) -> Xml {
    let it = &world[key];
    // A target group outlives its VPC, and goes on naming it.
    let vpc = it.links.iter().map(|&to| &world[to]).find(|to| to.kind == Kind::Vpc).map(|vpc| &vpc.id);
    let ids = |kind| world.used_ids(key, kind).map(Xml::escaped);
    if it.kind == Kind::TargetGroup {
        let balancers = world.users(key, Kind::Listener).filter_map(|listener| world[listener].parent);
        let balancers = balancers.filter(|&it| world[it].exists()).map(|it| Xml::escaped(&world[it].id));
        let group = xml!["TargetGroupArn" => it.id, "TargetGroupName" => it.name];
        return group.maybe("VpcId", vpc).members("LoadBalancerArns", balancers);
    }
    let common = xml!["LoadBalancerName" => it.name, "CreatedTime" => it.created]
        .fields(&it.fields)
        .members("SecurityGroups", ids(Kind::SecurityGroup));
    if it.kind == Kind::ClassicLoadBalancer {
        return common.maybe("VPCId", vpc).members("Subnets", ids(Kind::Subnet));
    }
    let zones = (world.used(key, Kind::Subnet))
        .map(|subnet| xml!["SubnetId" => world[subnet].id, "ZoneName" => world[subnet].field("availabilityZone")]);
    let balancer = common.text("LoadBalancerArn", &it.id).maybe("VpcId", vpc);
    balancer.node("State", xml!["Code" => "active"]).members("AvailabilityZones", zones)
}

/// Deleting what does not exist succeeds.
fn delete(world: &mut World, request: &Request, kind: Kind, parameter: &str) -> Outcome {
    let id = request.required(parameter)?;
    let Some(key) = world.find(request.place, kind, id) else {
        return Ok(Reply::Empty);
    };
    if world[key].is_protected() {
        let message = format!("Load balancer '{id}' cannot be deleted because deletion protection is enabled");
        return Err(Failure::new("OperationNotPermitted", message));
    }
    if world.is_blocked(key) {
        return Err(Failure::new("ResourceInUse", format!("'{id}' is currently in use by a listener or a service")));
    }
    world.delete(key);
    Ok(Reply::Empty)
}
