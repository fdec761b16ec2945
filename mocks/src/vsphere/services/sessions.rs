//! The core service's content, logins and views.

use super::{AUTHORIZATION_MANAGER, COLLECTOR, FIELDS_MANAGER, SESSION_MANAGER, VIEW_MANAGER, object, returning};
use crate::common::{Failure, Xml, xml};
use crate::vsphere::wire::soap::object_not_found;
use crate::vsphere::wire::{Reply, Request};
use crate::vsphere::world::{Api, ROOT_FOLDER, View};
use crate::vsphere::{USER, World};

pub fn content(_: &mut World, request: &Request) -> Result<Reply, Failure> {
    let about = xml![
        "name" => "VMware vCenter Server",
        "version" => "8.0.2",
        "apiType" => "VirtualCenter",
        "apiVersion" => "8.0.2.0",
        "instanceUuid" => format!("7d3e5a10-64c2-4b8f-9a01-{:012x}", request.vcenter.len()),
    ];
    let named = |name, (object_type, id)| xml![].reference(name, object_type, id);
    let parts = [
        named("rootFolder", ("Folder", ROOT_FOLDER)),
        named("propertyCollector", COLLECTOR),
        named("viewManager", VIEW_MANAGER),
        xml![].node("about", about),
        named("sessionManager", SESSION_MANAGER),
        named("authorizationManager", AUTHORIZATION_MANAGER),
        named("customFieldsManager", FIELDS_MANAGER),
    ];
    Ok(returning(Xml::from_iter(parts)))
}

pub fn log_in(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    if world.session_of(request).is_ok() {
        return Err(Failure::violation("InvalidLogin", "This session is logged in already."));
    }
    let (user, password) = (request.method.text("userName"), request.method.text("password"));
    let Some(key) = world.log_in(request.vcenter, Api::Soap, user, password) else {
        return Err(Failure::new("InvalidLogin", "Cannot complete login due to an incorrect user name or password."));
    };
    let session = xml!["key" => world.uuid(), "userName" => USER, "loginTime" => world.core.clock.now()];
    Ok(Reply::LoggedIn(xml![].node("returnval", session), key))
}

pub fn log_out(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let session = world.session_of(request)?;
    world.sessions[session].is_open = false;
    Ok(Reply::Soap(xml![]))
}

pub fn create_view(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let (session, method) = (world.session_of(request)?, &request.method);
    let view = View {
        container: object(world, request, method.reference("container"))?,
        types: method.texts("type").into_iter().map(String::from).collect(),
        is_recursive: method.is_true("recursive"),
    };
    let id = format!("session[{session}]{}", world.uuid());
    let reply = Reply::Soap(xml![].reference("returnval", "ContainerView", &id));
    world.sessions[session].views.insert(id, view);
    Ok(reply)
}

pub fn destroy_view(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let (session, (object_type, id)) = (world.session_of(request)?, request.method.reference("_this"));
    world.sessions[session].views.remove(id).ok_or_else(|| object_not_found(object_type, id))?;
    Ok(Reply::Soap(xml![]))
}
