//! EKS: only whether a control plane exists.

use serde_json::json;

use super::json_reply;
use crate::aws::wire::{Failure, Outcome, Request, unknown_action};
use crate::aws::{Kind, World};

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    if request.action != "DescribeCluster" {
        return Err(unknown_action(&request.action));
    }
    let name = request.required("Id")?;
    let missing =
        || Failure::new("ResourceNotFoundException", format!("No cluster found for name: {name}.")).status(404);
    let cluster = &world[world.find(request.place, Kind::EksCluster, name).ok_or_else(missing)?];
    json_reply(json!({
        "cluster": {
            "name": cluster.name,
            "arn": cluster.id,
            "createdAt": cluster.created.as_second(),
            "status": cluster.optional("status").unwrap_or("ACTIVE"),
            "tags": cluster.tags,
        }
    }))
}
