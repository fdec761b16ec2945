//! The IAM permissions that the provider's calls need, as a custom role.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tagsweep_api::Rights;

use crate::compute::COLLECTIONS;

/// The collections whose global or regional resources have permissions under another name.
pub const OTHER_NAMES: [(&str, &str); 7] = [
    ("addresses", "globalAddresses"),
    ("forwardingRules", "globalForwardingRules"),
    ("backendServices", "regionBackendServices"),
    ("healthChecks", "regionHealthChecks"),
    ("targetTcpProxies", "regionTargetTcpProxies"),
    ("networkEndpointGroups", "regionNetworkEndpointGroups"),
    ("networkEndpointGroups", "globalNetworkEndpointGroups"),
];

/// Beside the listing of each of Compute Engine's collections.
const READ: [&str; 9] = [
    "compute.projects.get",
    "compute.regions.list",
    "dns.managedZones.list",
    "dns.resourceRecordSets.list",
    "file.instances.list",
    "iam.serviceAccountKeys.list",
    "iam.serviceAccounts.list",
    "resourcemanager.projects.getIamPolicy",
    "storage.buckets.list",
];

/// Beside getting, deleting and labelling in each of those collections.
const WRITE: [&str; 27] = [
    "compute.addresses.deleteInternal",
    "compute.disks.update",
    "compute.globalAddresses.deleteInternal",
    "compute.globalOperations.get",
    "compute.instances.setDeletionProtection",
    "compute.instances.setDiskAutoDelete",
    "compute.networks.updatePolicy",
    "compute.regionOperations.get",
    "compute.zoneOperations.get",
    "dns.changes.create",
    "dns.managedZoneOperations.get",
    "dns.managedZones.delete",
    "dns.managedZones.get",
    "dns.managedZones.update",
    "dns.networks.bindPrivateDNSZone",
    "dns.resourceRecordSets.delete",
    "file.instances.delete",
    "file.instances.get",
    "file.instances.update",
    "file.operations.get",
    "iam.serviceAccounts.delete",
    "resourcemanager.projects.setIamPolicy",
    "storage.buckets.delete",
    "storage.buckets.get",
    "storage.buckets.update",
    "storage.objects.delete",
    "storage.objects.list",
];

/// What `gcloud iam roles create --file` takes.
pub fn custom_role(rights: Rights) -> Value {
    let may_write = rights == Rights::Full;
    let mut permissions: BTreeSet<String> = READ.map(String::from).into();
    for collection in COLLECTIONS {
        let verbs = [
            ("list", true),
            ("get", may_write),
            ("delete", may_write),
            ("setLabels", may_write && collection.kind.taggable),
        ];
        let other_names = OTHER_NAMES.iter().filter(|(name, _)| *name == collection.name).map(|(_, other)| *other);
        for name in other_names.chain([collection.name]) {
            permissions.extend(
                verbs.iter().filter(|(_, is_needed)| *is_needed).map(|(verb, _)| format!("compute.{name}.{verb}")),
            );
        }
    }
    let (title, description) = if may_write {
        permissions.extend(WRITE.map(String::from));
        ("tagsweep", "Lets tagsweep find, label and delete the resources of clusters")
    } else {
        ("tagsweep (read only)", "Lets tagsweep list clusters and make plans")
    };
    json!({"title": title, "description": description, "stage": "GA", "includedPermissions": permissions})
}
