//! The privileges that the provider's calls need, as a role.

use serde_json::{Value, json};
use tagsweep_api::Rights;

/// Beside these, every role can read the inventory and the tags.
const READ: [&str; 2] = ["Cns.Searchable", "StorageProfile.View"];
const WRITE: [&str; 12] = [
    // CNS deletes a volume's file on the caller's behalf.
    "Datastore.FileManagement",
    "Folder.Delete",
    "Global.ManageCustomFields",
    "Global.SetCustomField",
    "Host.Inventory.EditCluster",
    "InventoryService.Tagging.DeleteCategory",
    "InventoryService.Tagging.DeleteTag",
    "InventoryService.Tagging.EditTag",
    "StorageProfile.Update",
    "VirtualMachine.Config.RemoveDisk",
    "VirtualMachine.Interact.PowerOff",
    "VirtualMachine.Inventory.Delete",
];

/// The name and the privileges that `govc role.create` takes.
pub fn role(rights: Rights) -> Value {
    let (name, write) = if rights == Rights::Full { ("tagsweep", &WRITE[..]) } else { ("tagsweep-read-only", &[][..]) };
    let mut privileges = [&READ[..], write].concat();
    privileges.sort_unstable();
    json!({"name": name, "privileges": privileges})
}
