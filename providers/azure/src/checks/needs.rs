//! What each action of the custom role is needed for.

use tagsweep_api::{Kind, Need};

use crate::kinds;
use crate::types::{CHILDREN, LISTED, PRIVATE_ZONE, PUBLIC_ZONE, ROLE_ASSIGNMENT};

/// The kinds that few clusters have.
static RARE: [&Kind; 4] = [&kinds::AVAILABILITY_SET, &kinds::SNAPSHOT, &kinds::NAT_GATEWAY, &kinds::ROUTE_TABLE];

pub fn of(action: &str) -> Need {
    let mut types = LISTED.iter().chain(&CHILDREN).chain([&PUBLIC_ZONE, &PRIVATE_ZONE, &ROLE_ASSIGNMENT]);
    if let Some(deleted) = types.find(|known| action.strip_suffix("/delete") == Some(known.name)) {
        return match deleted.kind {
            kind if RARE.contains(&kind) => Need::DeleteRare(kind.name),
            // One in its identity's own group goes with the group.
            kind if *kind == kinds::ROLE_ASSIGNMENT => Need::DeleteSome(kind.name),
            kind => Need::Delete(kind.name),
        };
    }
    match action.split('/').collect::<Vec<_>>()[..] {
        [.., "read"] => Need::SeeEverything,
        [.., "tags", "write"] => Need::Tag,
        ["Microsoft.Compute", _, "write"] => Need::Separate,
        [.., "subnets", "write"] | [.., "join", "action"] => Need::DeleteSome(kinds::NAT_GATEWAY.name),
        [.., "resourceGroups", "delete"] => Need::Delete(kinds::GROUP.name),
        [.., "A" | "CNAME", "delete"] => Need::Delete(kinds::RECORD.name),
        [.., "AAAA", "delete"] => Need::DeleteSome(kinds::RECORD.name),
        _ => Need::Delete(Kind::OTHER),
    }
}
