//! EC2: security group rules, which the wire groups into permissions by protocol and port.

use std::collections::BTreeMap;

use super::named;
use crate::aws::wire::{Failure, Outcome, Reply, Request, Xml, checked_batch, xml};
use crate::aws::world::Key;
use crate::aws::{Kind, World};

fn rules(world: &World, group: Key, direction: &str) -> impl Iterator<Item = Key> {
    world.children(group, Kind::Rule).filter(move |&rule| world[rule].field("direction") == direction)
}

/// A rule without a port allows all protocols.
fn protocol(port: &str) -> &'static str {
    if port.is_empty() { "-1" } else { "tcp" }
}

pub(super) fn permissions(world: &World, group: Key, direction: &str) -> Vec<Xml> {
    let mut by_port: BTreeMap<&str, (Vec<Xml>, Vec<Xml>)> = BTreeMap::new();
    for key in rules(world, group, direction) {
        let rule = &world[key];
        let (groups, ranges) = by_port.entry(rule.field("port")).or_default();
        let described = xml![].maybe("description", Some(&rule.name).filter(|text| !text.is_empty()));
        match rule.links.first() {
            Some(&source_group) => groups.push(
                described
                    .text("groupId", &world[source_group].id)
                    .text("userId", &world.location(source_group).account),
            ),
            None => ranges.push(described.text("cidrIp", rule.field("source"))),
        }
    }
    let permission = |(port, (groups, ranges)): (&str, (Vec<Xml>, Vec<Xml>))| {
        let ports = if port.is_empty() { xml![] } else { xml!["fromPort" => port, "toPort" => port] };
        ports.text("ipProtocol", protocol(port)).items("groups", groups).items("ipRanges", ranges)
    };
    by_port.into_iter().map(permission).collect()
}

/// One rule that does not match fails the call, and nothing is revoked.
pub(super) fn revoke(world: &mut World, request: &Request, direction: &str) -> Outcome {
    let group = named(world, request, Kind::SecurityGroup, "GroupId")?;
    let mut to_delete = Vec::new();
    for permission in request.structures("IpPermissions") {
        let given = |name| request.member(&permission, name).filter(|value| *value != "-1").unwrap_or_default();
        let port = given("FromPort");
        let is_exact = given("ToPort") == port && request.member(&permission, "IpProtocol") == Some(protocol(port));
        for (list, name) in [("Groups", "GroupId"), ("IpRanges", "CidrIp"), ("Ipv6Ranges", "CidrIpv6")] {
            for item in request.structures(&format!("{permission}.{list}")) {
                let source = request.member(&item, name);
                let rule = rules(world, group, direction).find(|&rule| {
                    is_exact && world[rule].field("port") == port && Some(world[rule].field("source")) == source
                });
                let message = "The specified rule does not exist in this security group.";
                to_delete.push(rule.ok_or(Failure::new("InvalidPermission.NotFound", message))?);
            }
        }
    }
    checked_batch(to_delete, "IpPermissions", 1000)?.into_iter().for_each(|rule| world.delete(rule));
    Ok(Reply::Empty)
}
