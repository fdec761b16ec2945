//! RDS: finds the instance, cluster or subnet group that a call is about, and routes the call.

mod changes;
mod describe;

use super::{add_tags, remove_tags};
use crate::aws::wire::{Failure, Outcome, Reply, Request, unknown_action, xml};
use crate::aws::world::Key;
use crate::aws::{Kind, World};

/// The words that RDS has for one of its kinds.
struct Words {
    kind: Kind,
    /// The element that holds one in a reply.
    noun: &'static str,
    /// The parameter that names one.
    parameter: &'static str,
    in_arn: &'static str,
    not_found: &'static str,
    /// The code for a call that its state does not allow.
    wrong_state: &'static str,
}

const INSTANCE: Words = Words {
    kind: Kind::Database,
    noun: "DBInstance",
    parameter: "DBInstanceIdentifier",
    in_arn: "db",
    not_found: "DBInstanceNotFound",
    wrong_state: "InvalidDBInstanceState",
};

const CLUSTER: Words = Words {
    kind: Kind::DatabaseCluster,
    noun: "DBCluster",
    parameter: "DBClusterIdentifier",
    in_arn: "cluster",
    not_found: "DBClusterNotFoundFault",
    wrong_state: "InvalidDBClusterStateFault",
};

const SUBNET_GROUP: Words = Words {
    kind: Kind::DatabaseSubnetGroup,
    noun: "DBSubnetGroup",
    parameter: "DBSubnetGroupName",
    in_arn: "subgrp",
    not_found: "DBSubnetGroupNotFoundFault",
    wrong_state: "InvalidDBSubnetGroupStateFault",
};

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    match request.action.as_str() {
        "DescribeDBInstances" => describe::list(world, request, &INSTANCE),
        "DescribeDBClusters" => describe::list(world, request, &CLUSTER),
        "DescribeDBSubnetGroups" => describe::list(world, request, &SUBNET_GROUP),
        "DescribeDBSnapshots" => describe::snapshots(world, request, "DBSnapshot", ":snapshot:"),
        "DescribeDBClusterSnapshots" => describe::snapshots(world, request, "DBClusterSnapshot", ":cluster-snapshot:"),
        "DeleteDBInstance" => changes::delete_instance(world, request),
        "DeleteDBCluster" => changes::delete_cluster(world, request),
        "DeleteDBSubnetGroup" => changes::delete_subnet_group(world, request),
        "ModifyDBInstance" => changes::set_protection(world, request, &INSTANCE),
        "ModifyDBCluster" => changes::set_protection(world, request, &CLUSTER),
        "ListTagsForResource" => Ok(Reply::Xml(xml![].tags("TagList", "Tag", &world[by_arn(world, request)?].tags))),
        "AddTagsToResource" => add_tags(world, &[by_arn(world, request)?], &request.tags("Tags.Tag")?),
        "RemoveTagsFromResource" => {
            remove_tags(world, &[by_arn(world, request)?], &request.batch("TagKeys.member", 50)?)
        }
        action => Err(unknown_action(action)),
    }
}

impl Words {
    fn find(&self, world: &World, request: &Request, name_or_arn: &str) -> Outcome<Key> {
        let missing = || Failure::new(self.not_found, format!("{} {name_or_arn} not found.", self.noun)).status(404);
        world.find(request.place, self.kind, name_or_arn).ok_or_else(missing)
    }

    /// The one that a change is meant for. Only reads take an ARN in place of the name.
    fn named(&self, world: &World, request: &Request) -> Outcome<Key> {
        let name = request.required(self.parameter)?;
        if name.contains(':') {
            return Err(Failure::violation("InvalidParameterValue", format!("{name} is not a valid identifier")));
        }
        self.find(world, request, name)
    }
}

fn by_arn(world: &World, request: &Request) -> Outcome<Key> {
    let arn = request.required("ResourceName")?;
    let words = [INSTANCE, CLUSTER, SUBNET_GROUP].into_iter().find(|words| arn.split(':').nth(5) == Some(words.in_arn));
    let invalid = || Failure::violation("InvalidParameterValue", format!("Invalid resource name: {arn}"));
    words.ok_or_else(invalid)?.find(world, request, arn)
}

/// An instance has its cluster's engine. A cluster is Aurora unless its field `Engine` says otherwise.
fn engine(world: &World, key: Key) -> &str {
    let it = &world[world.used(key, Kind::DatabaseCluster).next().unwrap_or(key)];
    it.optional("Engine").unwrap_or(if it.kind == Kind::DatabaseCluster { "aurora-postgresql" } else { "postgres" })
}

/// A cluster of any other engine is a Multi-AZ one.
fn is_aurora(world: &World, key: Key) -> bool {
    engine(world, key).starts_with("aurora")
}
