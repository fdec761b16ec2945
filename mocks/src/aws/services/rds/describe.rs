//! RDS: lists instances, clusters and subnet groups.

use super::{Words, engine, is_aurora};
use crate::aws::services::{Paging, encryption_key};
use crate::aws::wire::{Failure, Outcome, Reply, Request, Xml, xml};
use crate::aws::world::Key;
use crate::aws::{Kind, World};

const PAGING: Paging = Paging { token: "Marker", size: "MaxRecords", default: 100, most: 100 };

pub(super) fn list(world: &mut World, request: &Request, words: &Words) -> Outcome {
    if request.size(PAGING.size, PAGING.default, PAGING.most)? < 20 {
        return Err(Failure::violation("InvalidParameterValue", "MaxRecords must be 20 to 100"));
    }
    if !request.structures("Filters.Filter").is_empty() {
        return Err(Failure::violation("InvalidParameterValue", "Filters are not simulated"));
    }
    let (keys, next) = match request.get(words.parameter) {
        Some(name) => (vec![words.find(world, request, name)?], None),
        None => PAGING.list(world, request, words.kind, |_, _| true)?,
    };
    let items = keys.into_iter().map(|key| render(world, key));
    Ok(Reply::Xml(xml![].list(&format!("{}s", words.noun), words.noun, items).maybe("Marker", next)))
}

/// Snapshots are modelled as resources of `Kind::Other`, and told apart by the type in their ARNs.
pub(super) fn snapshots(world: &mut World, request: &Request, noun: &str, in_arn: &str) -> Outcome {
    let (keys, next) = PAGING.list(world, request, Kind::Other, |_, found| found.id.contains(in_arn))?;
    let items = keys.into_iter().map(|key| {
        let name = world[key].id.rsplit(':').next().unwrap_or_default();
        xml![].text(&format!("{noun}Identifier"), name).maybe("KmsKeyId", encryption_key(world, &world[key]))
    });
    Ok(Reply::Xml(xml![].list(&format!("{noun}s"), noun, items).maybe("Marker", next)))
}

pub(super) fn render(world: &World, key: Key) -> Xml {
    match world[key].kind {
        Kind::Database => instance(world, key),
        Kind::DatabaseCluster => cluster(world, key),
        _ => subnet_group(world, key),
    }
}

fn status(world: &World, key: Key) -> &'static str {
    world[key].phase("available", "deleting", "deleting")
}

/// What instances and clusters both have.
fn database(world: &World, key: Key) -> Xml {
    let it = &world[key];
    let groups =
        world.used_ids(key, Kind::SecurityGroup).map(|id| xml!["VpcSecurityGroupId" => id, "Status" => "active"]);
    xml!["Engine" => engine(world, key), "DeletionProtection" => it.is_protected()]
        .maybe("KmsKeyId", encryption_key(world, it))
        .list("VpcSecurityGroups", "VpcSecurityGroupMembership", groups)
        .tags("TagList", "Tag", &it.tags)
}

fn instance(world: &World, key: Key) -> Xml {
    let it = &world[key];
    let group = world.used(key, Kind::DatabaseSubnetGroup).next();
    xml!["DBInstanceIdentifier" => it.name, "DBInstanceArn" => it.id, "InstanceCreateTime" => it.created]
        .text("DBInstanceStatus", status(world, key))
        .maybe("DBClusterIdentifier", world.used(key, Kind::DatabaseCluster).next().map(|cluster| &world[cluster].name))
        .maybe_node("DBSubnetGroup", group.map(|group| subnet_group_in_brief(world, group)))
        .and(database(world, key))
}

fn cluster(world: &World, key: Key) -> Xml {
    let it = &world[key];
    let members = world.users(key, Kind::Database).map(|member| xml!["DBInstanceIdentifier" => world[member].name]);
    xml!["DBClusterIdentifier" => it.name, "DBClusterArn" => it.id, "ClusterCreateTime" => it.created]
        .text("Status", status(world, key))
        .maybe("DBSubnetGroup", world.used(key, Kind::DatabaseSubnetGroup).next().map(|group| &world[group].name))
        .maybe("DBClusterInstanceClass", (!is_aurora(world, key)).then_some("db.m6gd.large"))
        .list("DBClusterMembers", "DBClusterMember", members)
        .and(database(world, key))
}

fn subnet_group(world: &World, key: Key) -> Xml {
    subnet_group_in_brief(world, key).text("DBSubnetGroupArn", &world[key].id)
}

/// A subnet group as an instance shows it, without its ARN. It goes on naming its subnets and VPC after their end.
fn subnet_group_in_brief(world: &World, key: Key) -> Xml {
    let linked = |kind| world[key].links.iter().map(|&to| &world[to]).filter(move |to| to.kind == kind);
    let subnets = linked(Kind::Subnet).map(|subnet| xml!["SubnetIdentifier" => subnet.id, "SubnetStatus" => "Active"]);
    xml!["DBSubnetGroupName" => world[key].name, "SubnetGroupStatus" => "Complete"]
        .maybe("VpcId", linked(Kind::Vpc).next().map(|vpc| &vpc.id))
        .list("Subnets", "Subnet", subnets)
}
