//! IAM: finds the entity that a call is about, and routes the call.

mod entities;
mod parts;
mod simulation;

use super::{add_tags, remove_tags};
use crate::aws::wire::{Failure, Outcome, Reply, Request, Xml, page, unknown_action, xml};
use crate::aws::world::Key;
use crate::aws::{Kind, World};

/// Each kind of entity, with its noun in the names of actions and the parameter that names one.
const ENTITIES: [(Kind, &str, &str); 6] = [
    (Kind::Role, "Role", "RoleName"),
    (Kind::User, "User", "UserName"),
    (Kind::Group, "Group", "GroupName"),
    (Kind::InstanceProfile, "InstanceProfile", "InstanceProfileName"),
    (Kind::Policy, "Policy", "PolicyArn"),
    (Kind::OidcProvider, "OpenIDConnectProvider", "OpenIDConnectProviderArn"),
];

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    use Kind::*;
    match request.action.as_str() {
        "ListRoles" => entities::list(world, request, Role, "Roles"),
        "ListUsers" => entities::list(world, request, User, "Users"),
        "ListInstanceProfiles" => entities::list(world, request, InstanceProfile, "InstanceProfiles"),
        "ListPolicies" => entities::list(world, request, Policy, "Policies"),
        "ListOpenIDConnectProviders" => {
            let providers = world.list(request.place, OidcProvider, 0).map(|key| xml!["Arn" => world[key].id]);
            Ok(Reply::Xml(xml![].members("OpenIDConnectProviderList", providers)))
        }
        "GetAccountAuthorizationDetails" => entities::authorization_details(world, request),
        "SimulatePrincipalPolicy" => simulation::simulate(world, request),
        "ListEntitiesForPolicy" => entities::holders_of_policy(world, request),
        "ListAttachedRolePolicies" => entities::related(world, request, Role, Policy, "AttachedPolicies"),
        "ListAttachedUserPolicies" => entities::related(world, request, User, Policy, "AttachedPolicies"),
        "ListGroupsForUser" => entities::related(world, request, User, Group, "Groups"),
        "ListInstanceProfilesForRole" => entities::related(world, request, Role, InstanceProfile, "InstanceProfiles"),
        "DetachRolePolicy" => detach(world, request, Role, Policy),
        "DetachUserPolicy" => detach(world, request, User, Policy),
        "DetachGroupPolicy" => detach(world, request, Group, Policy),
        "RemoveUserFromGroup" => detach(world, request, User, Group),
        "RemoveRoleFromInstanceProfile" => detach(world, request, InstanceProfile, Role),
        action => (parts::handle(world, request))
            .or_else(|| about_one_entity(world, request))
            .unwrap_or_else(|| Err(unknown_action(action))),
    }
}

/// The calls that every kind of entity has under its own noun.
fn about_one_entity(world: &mut World, request: &Request) -> Option<Outcome> {
    let (kind, noun, verb) = ENTITIES.iter().find_map(|&(kind, noun, _)| {
        let (verb, rest) = request.action.split_once(noun)?;
        let is_known = matches!((verb, rest), ("Get" | "Delete" | "Tag" | "Untag", "") | ("List", "Tags"));
        is_known.then_some((kind, noun, verb))
    })?;
    Some(named(world, request, kind).and_then(|key| match verb {
        "Get" => Ok(Reply::Xml(entities::get(world, key, noun))),
        "List" => Ok(Reply::Xml(xml!["IsTruncated" => false].tags("Tags", "member", &world[key].tags))),
        "Tag" => add_tags(world, &[key], &request.tags("Tags.member")?),
        "Untag" => remove_tags(world, &[key], &request.batch("TagKeys.member", 50)?),
        _ => delete(world, key),
    }))
}

fn no_such_entity(what: &str) -> Failure {
    Failure::new("NoSuchEntity", format!("{what} cannot be found.")).status(404)
}

/// The entity of this kind that the request names.
fn named(world: &World, request: &Request, kind: Kind) -> Outcome<Key> {
    let parameter = ENTITIES.iter().find(|entity| entity.0 == kind).map_or("", |entity| entity.2);
    let name = request.required(parameter)?;
    if parameter.ends_with("Name") && name.contains(['/', ':']) {
        return Err(Failure::violation("ValidationError", format!("{name} is not a valid {parameter}")));
    }
    world.find(request.place, kind, name).ok_or_else(|| no_such_entity(&format!("The entity with name {name}")))
}

/// Pages what `keys` gives from the request's marker on, and starts the reply.
fn paged<'w, I: Iterator<Item = Key>>(
    world: &'w mut World,
    request: &Request,
    keys: impl FnOnce(&'w World, Key) -> I,
) -> Outcome<(&'w World, Vec<Key>, Xml)> {
    let size = world.core.injector.page_size(request.size("MaxItems", 100, 1000)?);
    let start = request.start("Marker")?;
    let (keys, next) = page(keys(world, start).filter(|&key| key >= start), size);
    Ok((world, keys, xml!["IsTruncated" => next.is_some()].maybe("Marker", next)))
}

fn detach(world: &mut World, request: &Request, from: Kind, to: Kind) -> Outcome {
    let (from, to) = (named(world, request, from)?, named(world, request, to)?);
    if world.unlink(from, to) { Ok(Reply::Empty) } else { Err(no_such_entity("The attachment")) }
}

fn delete(world: &mut World, key: Key) -> Outcome {
    let holds_something = world[key].links.iter().chain(&world[key].children).any(|&other| world[other].exists());
    if holds_something || world.is_blocked(key) {
        let message = "Cannot delete entity, must detach or delete all that belongs to it first.";
        return Err(Failure::new("DeleteConflict", message).status(409));
    }
    world.delete(key);
    Ok(Reply::Empty)
}
