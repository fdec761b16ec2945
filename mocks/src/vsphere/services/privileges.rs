//! The user's privileges on an object, which are all but what the faults deny.

use super::returning;
use crate::common::{Failure, xml};
use crate::vsphere::wire::{Reply, Request};
use crate::vsphere::{USER, World};

/// Those that any call to the simulator needs, and those of every role.
const PRIVILEGES: [&str; 17] = [
    "Cns.Searchable",
    "Datastore.FileManagement",
    "Folder.Delete",
    "Global.ManageCustomFields",
    "Global.SetCustomField",
    "Host.Inventory.EditCluster",
    "InventoryService.Tagging.DeleteCategory",
    "InventoryService.Tagging.DeleteTag",
    "InventoryService.Tagging.EditTag",
    "StorageProfile.Update",
    "StorageProfile.View",
    "System.Anonymous",
    "System.Read",
    "System.View",
    "VirtualMachine.Config.RemoveDisk",
    "VirtualMachine.Interact.PowerOff",
    "VirtualMachine.Inventory.Delete",
];

pub fn fetch(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let (object_type, id) = request.method.reference("entities");
    let is_the_user = request.method.text("userName") == USER;
    let faults = world.core.injector.faults();
    let granted = PRIVILEGES.iter().filter(|privilege| is_the_user && !faults.denies(privilege, request.vcenter, "*"));
    let entity = xml![].reference("entity", object_type, id);
    Ok(returning(granted.fold(entity, |result, privilege| result.text("privileges", privilege))))
}
