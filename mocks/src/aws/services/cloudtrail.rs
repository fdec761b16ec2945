//! CloudTrail's event history: only the call that created an instance or a VPC, after one that changed it.

use serde_json::json;

use super::json_reply;
use crate::aws::wire::{Outcome, Request, unknown_action};
use crate::aws::{Kind, World};

pub(super) fn handle(world: &World, request: &Request) -> Outcome {
    if request.action != "LookupEvents" {
        return Err(unknown_action(&request.action));
    }
    let body = request.json();
    let id = body["LookupAttributes"][0]["AttributeValue"].as_str().unwrap_or_default();
    let calls = [(Kind::Instance, "RunInstances"), (Kind::Vpc, "CreateVpc")];
    let found = calls.into_iter().find_map(|(kind, call)| Some((&world[world.find(request.place, kind, id)?], call)));
    // The newest event comes first, and has a page to itself.
    json_reply(match (found, request.get("NextToken")) {
        (None, _) => json!({"Events": []}),
        (Some(_), None) => json!({"Events": [{"EventName": "CreateTags", "Username": "operator"}], "NextToken": "2"}),
        (Some((resource, call)), Some(_)) => {
            json!({"Events": [{"EventName": call, "Username": resource.optional("createdBy").unwrap_or("installer")}]})
        }
    })
}
