//! What a request meets before its service: the check of its session, and of its privileges.

use std::time::Duration;

use crate::common::{Core, Failure, Simulated};
use crate::vsphere::wire::soap::{no_permission, not_authenticated};
use crate::vsphere::wire::{Reply, Request, VERSIONS_ACTION};
use crate::vsphere::world::Api;
use crate::vsphere::{Call, Service, World, services};

pub(super) const SOAP_TRIP: Duration = Duration::from_millis(20);
pub(super) const REST_TRIP: Duration = Duration::from_millis(50);
pub(super) const LOGIN_TRIP: Duration = Duration::from_millis(300);

/// What gets past the gate with no session. The property collector makes its own check.
const OPEN_ACTIONS: [&str; 6] = [
    "RetrieveServiceContent",
    "PbmRetrieveServiceContent",
    VERSIONS_ACTION,
    "Login",
    "session.create",
    "RetrievePropertiesEx",
];

impl Simulated for World {
    type Service = Service;
    type Caller = ();
    type Request = Request;
    type Reply = Reply;

    fn core(&self) -> &Core<World> {
        &self.core
    }

    fn core_mut(&mut self) -> &mut Core<World> {
        &mut self.core
    }

    fn round_trip(&self, request: &Request) -> Duration {
        match request.action.as_str() {
            "Login" | "session.create" => LOGIN_TRIP,
            _ if request.service == Service::Tags => REST_TRIP,
            _ => SOAP_TRIP,
        }
    }

    fn receive(&mut self, request: &mut Request) -> Call {
        let (to_read, to_write) = (privilege_to_read(request), privilege_to_write(request));
        Call {
            account: request.vcenter.into(),
            region: request.vcenter.into(),
            permissions: to_write.or(to_read).into_iter().map(String::from).collect(),
            resources: named_paths(request).iter().map(|path| format!("{}/{path}", request.vcenter)).collect(),
            write: to_write.is_some(),
            ..Call::new((), request.service, &request.action)
        }
    }

    fn authenticate(&self, request: &Request, _: &Call) -> Result<(), Failure> {
        if OPEN_ACTIONS.contains(&request.action.as_str()) { Ok(()) } else { self.session_of(request).map(drop) }
    }

    fn authorize(&self, call: &Call) -> Result<(), Failure> {
        let faults = self.core.injector.faults();
        let is_denied = |privilege: &&String| match call.resources.as_slice() {
            [] => faults.denies(privilege, &call.region, "*"),
            resources => resources.iter().any(|id| faults.denies(privilege, &call.region, id)),
        };
        call.permissions.iter().find(is_denied).map_or(Ok(()), |privilege| Err(no_permission(privilege)))
    }

    fn perform(&mut self, request: &Request) -> Result<Reply, Failure> {
        services::perform(self, request)
    }

    fn throttling(service: Service) -> Failure {
        Self::server_error(service)
    }

    fn server_error(_: Service) -> Failure {
        Failure::new("ServiceUnavailable", "no healthy upstream").status(503)
    }
}

impl World {
    /// The position of the open session that a request is made in.
    pub(super) fn session_of(&self, request: &Request) -> Result<usize, Failure> {
        let api = if request.service == Service::Tags { Api::Rest } else { Api::Soap };
        self.open_session(request.vcenter, api, &request.session_key).ok_or_else(not_authenticated)
    }
}

fn privilege_to_read(request: &Request) -> Option<&'static str> {
    match request.action.as_str() {
        "CnsQueryVolume" | "CnsQueryAllVolume" => Some("Cns.Searchable"),
        "FetchUserPrivilegeOnEntities" => Some("System.View"),
        "PbmQueryProfile" | "PbmRetrieveContent" => Some("StorageProfile.View"),
        _ => None,
    }
}

/// Every write needs one.
fn privilege_to_write(request: &Request) -> Option<&'static str> {
    Some(match request.action.as_str() {
        "PowerOffVM_Task" => "VirtualMachine.Interact.PowerOff",
        "Destroy_Task" if request.method.reference("_this").0 == "Folder" => "Folder.Delete",
        "Destroy_Task" => "VirtualMachine.Inventory.Delete",
        "ReconfigVM_Task" => "VirtualMachine.Config.RemoveDisk",
        "ReconfigureComputeResource_Task" => "Host.Inventory.EditCluster",
        "AddCustomFieldDef" => "Global.ManageCustomFields",
        "SetField" => "Global.SetCustomField",
        "CnsDeleteVolume" | "CnsUpdateVolumeMetadata" => "Datastore.FileManagement",
        "PbmDelete" => "StorageProfile.Update",
        "tag.update" => "InventoryService.Tagging.EditTag",
        "tag.delete" => "InventoryService.Tagging.DeleteTag",
        "category.delete" => "InventoryService.Tagging.DeleteCategory",
        _ => return None,
    })
}

/// The resources that a request is about, by their IDs in audits without the vCenter.
fn named_paths(request: &Request) -> Vec<String> {
    let under = |prefix: &str, path| request.method.texts(path).iter().map(|id| format!("{prefix}{id}")).collect();
    match request.action.as_str() {
        "SetField" => under("", "entity"),
        "CnsDeleteVolume" => under("volume/", "volumeIds/id"),
        "CnsUpdateVolumeMetadata" => under("volume/", "updateSpecs/volumeId/id"),
        "PbmDelete" => under("policy/", "profileId/uniqueId"),
        action if action.ends_with("_Task") => under("", "_this"),
        _ if request.id.is_empty() => Vec::new(),
        _ => vec![request.id.clone()],
    }
}
