//! The caller's permissions on a subscription, which are all but what the faults deny.

use serde_json::json;

use crate::azure::World;
use crate::azure::kind::TYPES;
use crate::azure::wire::Reply;

/// What has actions, beside the types of resource.
const OTHER_TYPES: [&str; 8] = [
    "Microsoft.Network/dnszones/A",
    "Microsoft.Network/dnszones/AAAA",
    "Microsoft.Network/dnszones/CNAME",
    "Microsoft.Network/privateDnsZones/A",
    "Microsoft.Network/privateDnsZones/AAAA",
    "Microsoft.Network/privateDnsZones/CNAME",
    "Microsoft.Resources/subscriptions/resourceGroups",
    "Microsoft.Resources/tags",
];
/// As in the role Contributor, with its wildcards and its capitals.
const NOT_FOR_CONTRIBUTORS: [&str; 2] = ["Microsoft.Authorization/*/Delete", "Microsoft.Authorization/*/Write"];

/// Two roles, as the installer has: one for all but access, and one for access.
pub fn list(world: &World) -> Reply {
    let types = TYPES.iter().map(|(_, name, _)| *name).chain(OTHER_TYPES);
    let actions =
        types.flat_map(|name| ["read", "write", "delete", "join/action"].map(|verb| format!("{name}/{verb}")));
    let denied: Vec<String> = actions.filter(|action| world.core.injector.faults().denies(action, "", "*")).collect();
    let excluded: Vec<&str> = denied.iter().map(String::as_str).chain(NOT_FOR_CONTRIBUTORS).collect();
    Reply::ok(json!({"value": [
        {"actions": ["*"], "notActions": excluded, "dataActions": [], "notDataActions": []},
        {"actions": ["*/read", "Microsoft.Authorization/*"], "notActions": denied, "dataActions": [], "notDataActions": []},
    ]}))
}
