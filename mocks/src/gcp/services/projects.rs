//! Resource Manager: a project and its IAM policy.

use md5::{Digest, Md5};
use serde_json::{Value, json};

use super::{Handler, Reply, Route, compact};
use crate::common::Failure;
use crate::gcp::wire::Request;
use crate::gcp::{Binding, Policy, Quota, Service, World};

/// The version of a policy that can hold conditions.
const WITH_CONDITIONS: u64 = 3;
const MOST_PERMISSIONS_TESTED: usize = 100;

pub fn route(method: &str, verb: &str) -> Option<Route> {
    if (method, verb) == ("POST", "testIamPermissions") {
        // It needs no permission.
        let action = "projects.testIamPermissions";
        return Some(Route::new(Service::ResourceManager, action, Quota::Reads, Some(test_permissions)));
    }
    let (permission, quota, handler): (_, _, Handler) = match (method, verb) {
        ("GET", "") => ("resourcemanager.projects.get", Quota::Reads, get),
        ("POST", "getIamPolicy") => ("resourcemanager.projects.getIamPolicy", Quota::Reads, get_policy),
        ("POST", "setIamPolicy") => ("resourcemanager.projects.setIamPolicy", Quota::Writes, set_policy),
        _ => return None,
    };
    Some(Route::to(Service::ResourceManager, permission, quota, handler))
}

fn get(world: &mut World, request: &Request) -> Reply {
    let id = &request.route.project;
    let number = world.projects[id].number.to_string();
    Ok(json!({"projectNumber": number, "projectId": id, "lifecycleState": "ACTIVE", "name": id}))
}

fn test_permissions(world: &mut World, request: &Request) -> Reply {
    let asked = list(request.field("permissions"));
    if asked.len() > MOST_PERMISSIONS_TESTED {
        return Err(Failure::violation("INVALID_ARGUMENT", "At most 100 permissions can be tested at once."));
    }
    let faults = world.core.injector.faults();
    let granted: Vec<_> = asked.iter().filter_map(Value::as_str).filter(|name| !faults.denies(name, "", "*")).collect();
    Ok(compact(json!({"permissions": granted})))
}

fn etag(world: &World, project: &str) -> String {
    format!("BwY{:08x}=", world.projects[project].policy_revision)
}

fn get_policy(world: &mut World, request: &Request) -> Reply {
    let shows_conditions = request.field("options")["requestedPolicyVersion"] == WITH_CONDITIONS;
    Ok(render(world, &request.route.project, shows_conditions))
}

/// At version 1, a binding with a condition shows as another role, without the condition.
fn render(world: &World, project: &str, shows_conditions: bool) -> Value {
    let policy = world.policy(project);
    let render_binding = |Binding { role, members, condition }: &Binding| match condition {
        Some(condition) if !shows_conditions => {
            let hash = Md5::digest(condition.to_string()).iter().map(|byte| format!("{byte:02x}")).collect::<String>();
            json!({"role": format!("{role}_withcond_{hash:.20}"), "members": members})
        }
        _ => compact(json!({"role": role, "members": members, "condition": condition})),
    };
    compact(json!({
        "version": if shows_conditions && policy.has_conditions() { WITH_CONDITIONS } else { 1 },
        "etag": etag(world, project),
        "bindings": policy.bindings.iter().map(render_binding).collect::<Value>(),
        "auditConfigs": policy.audit_configs,
    }))
}

fn set_policy(world: &mut World, request: &Request) -> Reply {
    let (project, given) = (&request.route.project, request.field("policy"));
    let Some(given_etag) = given["etag"].as_str() else {
        return Err(Failure::violation("invalid", "A policy without an etag would overwrite others' changes."));
    };
    if given_etag != etag(world, project) {
        let message = "There were concurrent policy changes. Please retry the whole read-modify-write.";
        return Err(Failure::new("ABORTED", message).status(409));
    }
    let old = world.policy(project);
    let bindings = list(&given["bindings"]).iter().map(parse_binding).collect::<Result<_, _>>()?;
    let new = Policy { bindings, audit_configs: old.audit_configs.clone() };
    let is_too_old = (old.has_conditions() || new.has_conditions()) && given["version"] != WITH_CONDITIONS;
    if is_too_old || drops_a_condition(old, &new) {
        return Err(Failure::violation("invalid", "The policy would lose a condition."));
    }
    // The usual mask leaves the audit configuration as it is.
    let writes_audit_configs = request.field("updateMask").as_str().is_some_and(|mask| mask.contains("auditConfigs"));
    if writes_audit_configs && list(&given["auditConfigs"]) != old.audit_configs {
        return Err(Failure::violation("invalid", "The policy would change its audit configuration."));
    }
    for (member, change) in world.replace_policy(project, new) {
        world.core.journal.record(member, change);
    }
    Ok(render(world, project, true))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn parse_binding(given: &Value) -> Result<Binding, Failure> {
    let Some(role) = given["role"].as_str().filter(|role| !role.contains("_withcond_")) else {
        return Err(Failure::violation("invalid", format!("The role {} does not exist.", given["role"])));
    };
    let members = list(&given["members"]).iter().filter_map(Value::as_str).map(String::from).collect();
    let condition = Some(&given["condition"]).filter(|condition| !condition.is_null()).cloned();
    Ok(Binding { role: role.into(), members, condition })
}

/// Whether a member gets a role outright that it had only under a condition.
fn drops_a_condition(old: &Policy, new: &Policy) -> bool {
    let before = old.grants();
    new.grants().iter().any(|(member, has)| {
        before.get(member).is_some_and(|had| {
            let was_conditional = |role: &String| had.iter().any(|(old_role, _)| old_role == role);
            has.difference(had).any(|(role, condition)| condition.is_none() && was_conditional(role))
        })
    })
}
