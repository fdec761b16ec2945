//! What each permission of the custom role is needed for.

use tagsweep_api::{Kind, Need};

use crate::compute::COLLECTIONS;
use crate::kinds;
use crate::permissions::OTHER_NAMES;
use crate::project::Project;

/// `only_looks` says that the read-only role has the permission.
pub fn of(project: &Project, permission: &str, only_looks: bool) -> Need {
    match permission.split('.').collect::<Vec<_>>()[..] {
        ["dns", "resourceRecordSets", "list"] => Need::Plan,
        _ if only_looks => Need::Read,
        [.., "get"] => Need::Follow,
        ["compute", _, "setDeletionProtection"] => Need::LiftProtection,
        ["compute", _, "setDiskAutoDelete"] | ["compute", "disks", "update"] => Need::Separate,
        ["compute", _, "deleteInternal"] => Need::DeleteSome(kinds::ADDRESS.name),
        ["compute", _, "updatePolicy"] => to_delete(project, "firewalls"),
        ["compute", collection, "delete"] => to_delete(project, collection),
        [.., "setLabels" | "update" | "bindPrivateDNSZone"] => Need::Tag,
        ["dns", "managedZones", _] => Need::Delete(kinds::ZONE.name),
        ["dns", ..] => Need::Delete(kinds::RECORD.name),
        ["file", ..] => Need::DeleteRare(kinds::FILESTORE.name),
        ["iam", ..] => Need::Delete(kinds::SERVICE_ACCOUNT.name),
        ["resourcemanager", ..] => Need::Delete(kinds::ROLE_BINDING.name),
        ["storage", ..] => Need::Delete(kinds::BUCKET.name),
        _ => Need::Delete(Kind::OTHER),
    }
}

/// The need to delete in the collection that permissions know by this name.
fn to_delete(project: &Project, name: &str) -> Need {
    let own_name = OTHER_NAMES.iter().find(|(_, other)| *other == name).map_or(name, |(own, _)| *own);
    let Some(collection) = COLLECTIONS.iter().find(|collection| collection.name == own_name) else {
        return Need::Delete(Kind::OTHER);
    };
    let kind = collection.kind;
    let is_left_to_others = *kind == kinds::FIREWALL_RULE && !project.manages_firewall_rules();
    if is_left_to_others || name == "regionTargetTcpProxies" {
        Need::DeleteSome(kind.name)
    } else if collection.is_essential {
        Need::Delete(kind.name)
    } else {
        Need::DeleteRare(kind.name)
    }
}
