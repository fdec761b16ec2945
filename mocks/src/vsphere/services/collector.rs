//! The property collector: which objects a request means, and their pages.

use super::{FIELDS_MANAGER, fields, object, properties, returning};
use crate::common::{Failure, Key, Xml, xml};
use crate::vsphere::World;
use crate::vsphere::wire::soap::{invalid_request, object_not_found};
use crate::vsphere::wire::{Element, Reply, Request};

pub fn retrieve(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let session = match world.session_of(request) {
        Ok(session) => session,
        Err(failure) => return without_session(world, request, failure),
    };
    let mut objects = Vec::new();
    for spec in request.method.all("specSet") {
        for start in spec.all("objectSet") {
            match contents(world, request, spec, start) {
                Err(fault)
                    if fault.code == "ManagedObjectNotFound" && spec.is_true("reportMissingObjectsInResults") =>
                {
                    objects.push(missing(start.reference("obj"), &[""], &fault));
                }
                found => objects.extend(found?),
            }
        }
    }
    let asked = request.method.text("options/maxObjects").parse().unwrap_or(usize::MAX);
    Ok(page(world, session, objects, asked.clamp(1, world.page_size)))
}

pub fn next_page(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let session = world.session_of(request)?;
    let rest = world.sessions[session].pages.remove(request.method.text("token"));
    let (objects, size) = rest.ok_or_else(|| Failure::new("InvalidArgument", "The token is unknown."))?;
    Ok(page(world, session, objects, size))
}

fn page(world: &mut World, session: usize, mut objects: Vec<Xml>, size: usize) -> Reply {
    if objects.is_empty() {
        return Reply::Soap(xml![]);
    }
    let rest = objects.split_off(world.core.injector.nonempty_page_size(size).min(objects.len()));
    let token = (!rest.is_empty()).then(|| world.uuid());
    if let Some(token) = &token {
        world.sessions[session].pages.insert(token.clone(), (rest, size));
    }
    returning(xml![].maybe("token", token).repeat("objects", objects))
}

/// Objects that are named directly come back in a 200, with the fault for each property. A view fails the call.
fn without_session(world: &mut World, request: &Request, fault: Failure) -> Result<Reply, Failure> {
    let mut objects = Vec::new();
    for spec in request.method.all("specSet") {
        for start in spec.all("objectSet") {
            let reference = start.reference("obj");
            if reference.0 == "ContainerView" {
                return Err(fault);
            }
            objects.push(missing(reference, &paths_for(spec, reference.0).unwrap_or_default(), &fault));
        }
    }
    world.core.fail_item(fault.code);
    Ok(returning(xml![].repeat("objects", objects)))
}

fn missing((object_type, id): (&str, &str), paths: &[&str], fault: &Failure) -> Xml {
    let entries = paths.iter().map(|path| xml!["path" => path].fault("fault", fault));
    xml![].reference("obj", object_type, id).repeat("missingSet", entries)
}

/// The objects that one `objectSet` leads to, with their properties.
fn contents(world: &World, request: &Request, spec: &Element, start: &Element) -> Result<Vec<Xml>, Failure> {
    let reference = start.reference("obj");
    let found = match reference {
        ("ContainerView", _) => {
            let seen = in_view(world, request, start)?.into_iter().map(|key| entity(world, spec, key));
            return seen.filter_map(Result::transpose).collect();
        }
        _ if start.first("selectSet").is_some() => return Err(invalid_request("Only a view can be traversed.")),
        ("Task", id) => {
            let task = world.task(request.vcenter, id).ok_or_else(|| object_not_found("Task", id))?;
            if task.volume.is_some() && !request.speaks_cns() {
                return Err(invalid_request("A CNS task must be read with the SOAPAction of CNS."));
            }
            content(spec, reference, |path| properties::of_task(task, id, path))?
        }
        FIELDS_MANAGER => content(spec, reference, |path| fields::property(world, request.vcenter, path))?,
        _ => entity(world, spec, object(world, request, reference)?)?,
    };
    Ok(Vec::from_iter(found.filter(|_| !start.is_true("skip"))))
}

fn in_view(world: &World, request: &Request, start: &Element) -> Result<Vec<Key>, Failure> {
    let (session, id) = (world.session_of(request)?, start.text("obj"));
    let view = world.sessions[session].views.get(id).ok_or_else(|| object_not_found("ContainerView", id))?;
    if (start.text("selectSet/type"), start.text("selectSet/path")) != ("ContainerView", "view") {
        return Err(invalid_request("A view must be traversed by its property 'view'."));
    }
    let is_wanted = |actual| view.types.is_empty() || view.types.iter().any(|wanted| is_a(actual, wanted));
    let mut seen = world.select(|it| it.kind.object_type().is_some_and(is_wanted));
    seen.retain(|&key| world.is_within(key, view.container));
    seen.retain(|&key| view.is_recursive || world[key].parent == Some(view.container));
    Ok(seen)
}

fn entity(world: &World, spec: &Element, key: Key) -> Result<Option<Xml>, Failure> {
    let reference = (world[key].kind.object_type().unwrap_or_default(), world[key].wire_id.as_str());
    content(spec, reference, |path| properties::of_entity(world, key, path))
}

/// An object with those of the wanted properties that are set. There is none if no `propSet` has its type.
fn content(
    spec: &Element,
    (object_type, id): (&str, &str),
    value: impl Fn(&str) -> Result<Option<Xml>, Failure>,
) -> Result<Option<Xml>, Failure> {
    let Some(paths) = paths_for(spec, object_type) else {
        return Ok(None);
    };
    let mut content = xml![].reference("obj", object_type, id);
    for path in paths {
        content = content.maybe_node("propSet", value(path)?.map(|value| xml!["name" => path].and(value)));
    }
    Ok(Some(content))
}

fn paths_for<'s>(spec: &'s Element, object_type: &str) -> Option<Vec<&'s str>> {
    let mut sets = spec.all("propSet");
    sets.retain(|set| is_a(object_type, set.text("type")));
    (!sets.is_empty()).then(|| sets.into_iter().flat_map(|set| set.texts("pathSet")).collect())
}

fn is_a(actual: &str, wanted: &str) -> bool {
    match wanted {
        "ManagedEntity" => !matches!(actual, "Task" | "CustomFieldsManager"),
        "ComputeResource" => actual == "ClusterComputeResource",
        _ => actual == wanted,
    }
}
