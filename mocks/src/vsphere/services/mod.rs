//! Checks a request's form, and hands it to the code that carries it out.

mod cns;
mod collector;
mod compute;
mod fields;
mod machines;
mod pbm;
mod privileges;
mod properties;
mod sessions;
mod tags;

use crate::common::{Failure, Key, Xml, xml};
use crate::vsphere::wire::soap::{invalid_request, object_not_found};
use crate::vsphere::wire::{Reply, Request, VERSIONS_ACTION, schema};
use crate::vsphere::{Service, World};

/// The type and ID of a managed object.
type Object = (&'static str, &'static str);
/// Carries out one method.
type Handler = fn(&mut World, &Request) -> Result<Reply, Failure>;

const SESSION_MANAGER: Object = ("SessionManager", "SessionManager");
const COLLECTOR: Object = ("PropertyCollector", "propertyCollector");
const VIEW_MANAGER: Object = ("ViewManager", "ViewManager");
const FIELDS_MANAGER: Object = ("CustomFieldsManager", "CustomFieldsManager");
const AUTHORIZATION_MANAGER: Object = ("AuthorizationManager", "AuthorizationManager");
const VOLUME_MANAGER: Object = ("CnsVolumeManager", "cns-volume-manager");
const PROFILE_MANAGER: Object = ("PbmProfileProfileManager", "ProfileManager");

pub fn perform(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    if request.service == Service::Tags {
        return tags::perform(world, request);
    }
    if request.action == VERSIONS_ACTION {
        return Ok(cns::versions());
    }
    let Some((manager, handler)) = method(request) else {
        return Err(Failure::violation("MethodNotFound", format!("There is no method '{}'.", request.action)));
    };
    check_headers(request)?;
    schema::check(&request.method).map_err(invalid_request)?;
    let (object_type, id) = request.method.reference("_this");
    if manager.is_some_and(|manager| manager != (object_type, id)) {
        return Err(Failure { violation: true, ..object_not_found(object_type, id) });
    }
    handler(world, request)
}

/// A method's handler, after the object that it must be called on if there is only one.
fn method(request: &Request) -> Option<(Option<Object>, Handler)> {
    Some(match (request.service, request.action.as_str()) {
        (Service::Core, "RetrieveServiceContent") => (Some(("ServiceInstance", "ServiceInstance")), sessions::content),
        (Service::Core, "Login") => (Some(SESSION_MANAGER), sessions::log_in),
        (Service::Core, "Logout") => (Some(SESSION_MANAGER), sessions::log_out),
        (Service::Core, "CreateContainerView") => (Some(VIEW_MANAGER), sessions::create_view),
        (Service::Core, "DestroyView") => (None, sessions::destroy_view),
        (Service::Core, "RetrievePropertiesEx") => (Some(COLLECTOR), collector::retrieve),
        (Service::Core, "ContinueRetrievePropertiesEx") => (Some(COLLECTOR), collector::next_page),
        (Service::Core, "PowerOffVM_Task") => (None, machines::power_off),
        (Service::Core, "Destroy_Task") => (None, machines::destroy),
        (Service::Core, "ReconfigVM_Task") => (None, machines::detach),
        (Service::Core, "ReconfigureComputeResource_Task") => (None, compute::reconfigure),
        (Service::Core, "AddCustomFieldDef") => (Some(FIELDS_MANAGER), fields::define),
        (Service::Core, "SetField") => (Some(FIELDS_MANAGER), fields::set),
        (Service::Core, "FetchUserPrivilegeOnEntities") => (Some(AUTHORIZATION_MANAGER), privileges::fetch),
        (Service::Cns, "CnsQueryVolume") => (Some(VOLUME_MANAGER), cns::query),
        (Service::Cns, "CnsQueryAllVolume") => (Some(VOLUME_MANAGER), cns::query_all),
        (Service::Cns, "CnsUpdateVolumeMetadata") => (Some(VOLUME_MANAGER), cns::update),
        (Service::Cns, "CnsDeleteVolume") => (Some(VOLUME_MANAGER), cns::delete),
        (Service::Pbm, "PbmRetrieveServiceContent") => (Some(("PbmServiceInstance", "ServiceInstance")), pbm::content),
        (Service::Pbm, "PbmQueryProfile") => (Some(PROFILE_MANAGER), pbm::query),
        (Service::Pbm, "PbmRetrieveContent") => (Some(PROFILE_MANAGER), pbm::read),
        (Service::Pbm, "PbmDelete") => (Some(PROFILE_MANAGER), pbm::delete),
        _ => return None,
    })
}

fn check_headers(request: &Request) -> Result<(), Failure> {
    let Request { service, soap_action, action, .. } = request;
    let is_action_right = match service {
        Service::Cns => request.speaks_cns(),
        Service::Pbm => soap_action == "urn:pbm" || soap_action.starts_with("urn:pbm/"),
        // CNS tasks are read from the core service, in the version of CNS.
        _ if request.speaks_cns() => action.ends_with("RetrievePropertiesEx"),
        _ => soap_action.strip_prefix("urn:vim25/").is_some_and(|version| !version.is_empty()),
    };
    if !is_action_right {
        return Err(invalid_request(format!("The SOAPAction '{soap_action}' does not fit this service.")));
    }
    if request.method.namespace != service.namespace() || !request.content_type.starts_with("text/xml") {
        return Err(invalid_request(format!("The body must be text/xml in the namespace {}.", service.namespace())));
    }
    Ok(())
}

/// The existing managed object of this type and ID.
fn object(world: &World, request: &Request, (object_type, id): (&str, &str)) -> Result<Key, Failure> {
    let found = world.find(request.vcenter, id).filter(|&key| world[key].kind.object_type() == Some(object_type));
    found.ok_or_else(|| object_not_found(object_type, id))
}

/// The object that a method is called on, which must be of one of these types.
fn this(world: &World, request: &Request, types: &[&str]) -> Result<Key, Failure> {
    let (object_type, id) = request.method.reference("_this");
    if !types.contains(&object_type) {
        return Err(Failure::violation("MethodNotFound", format!("{object_type} has no such method.")));
    }
    object(world, request, (object_type, id))
}

fn returning(value: Xml) -> Reply {
    Reply::Soap(xml![].node("returnval", value))
}

fn returning_task(id: &str) -> Reply {
    Reply::Soap(xml![].reference("returnval", "Task", id))
}
