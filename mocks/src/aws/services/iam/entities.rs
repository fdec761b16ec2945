//! IAM: lists and describes roles, users, groups, profiles, policies and OIDC providers.

use super::{named, paged};
use crate::aws::wire::{Outcome, Reply, Request, Xml, xml};
use crate::aws::world::Key;
use crate::aws::{Kind, World};

/// An entity as lists show it, which is without tags.
fn summary(world: &World, key: Key) -> Xml {
    let it = &world[key];
    let noun = format!("{:?}", it.kind);
    let common = xml!["Arn" => it.id, "CreateDate" => it.created]
        .text(&format!("{noun}Name"), &it.name)
        .text(&format!("{noun}Id"), format!("AIDA{key:017}"))
        .fields(&it.fields);
    match it.kind {
        Kind::InstanceProfile => common.members("Roles", world.used(key, Kind::Role).map(|it| summary(world, it))),
        Kind::Policy => common.text("DefaultVersionId", "v1").text("AttachmentCount", it.users.len()),
        _ => common,
    }
}

fn attachment(world: &World, policy: Key) -> Xml {
    xml!["PolicyName" => world[policy].name, "PolicyArn" => world[policy].id]
}

pub(super) fn get(world: &World, key: Key, noun: &str) -> Xml {
    let it = &world[key];
    match it.kind {
        Kind::OidcProvider => xml!["Url" => it.name, "CreateDate" => it.created].tags("Tags", "member", &it.tags),
        _ => xml![].node(noun, summary(world, key).tags("Tags", "member", &it.tags)),
    }
}

pub(super) fn list(world: &mut World, request: &Request, kind: Kind, element: &str) -> Outcome {
    let prefix = request.get("PathPrefix").unwrap_or("/");
    let (world, keys, head) = paged(world, request, |world, start| {
        world.list(request.place, kind, start).filter(|&key| world[key].field("Path").starts_with(prefix))
    })?;
    Ok(Reply::Xml(head.members(element, keys.into_iter().map(|key| summary(world, key)))))
}

/// Lists the entities of kind `other` that are attached to the named one.
pub(super) fn related(world: &mut World, request: &Request, kind: Kind, other: Kind, element: &str) -> Outcome {
    let key = named(world, request, kind)?;
    let mut keys: Vec<Key> = world.used(key, other).chain(world.users(key, other)).collect();
    keys.sort_unstable();
    let (world, keys, head) = paged(world, request, |_, _| keys.into_iter())?;
    let render = if other == Kind::Policy { attachment } else { summary };
    Ok(Reply::Xml(head.members(element, keys.into_iter().map(|key| render(world, key)))))
}

pub(super) fn holders_of_policy(world: &mut World, request: &Request) -> Outcome {
    let policy = named(world, request, Kind::Policy)?;
    let wants_boundaries = request.get("PolicyUsageFilter") == Some("PermissionsBoundary");
    let mut holders: Vec<Key> = world[policy].users.iter().map(|user| user.1).filter(|_| !wants_boundaries).collect();
    holders.sort_unstable();
    let (world, keys, mut reply) = paged(world, request, |_, _| holders.into_iter())?;
    for kind in [Kind::Role, Kind::User, Kind::Group] {
        let holders = keys.iter().filter(|&&key| world[key].kind == kind);
        let holders = holders.map(|&key| xml![&format!("{kind:?}Name") => world[key].name]);
        reply = reply.members(&format!("Policy{kind:?}s"), holders);
    }
    Ok(Reply::Xml(reply))
}

pub(super) fn authorization_details(world: &mut World, request: &Request) -> Outcome {
    let filter = request.list("Filter.member");
    let mut sections = vec![
        (Kind::Role, "Role", "RoleDetailList"),
        (Kind::User, "User", "UserDetailList"),
        (Kind::Group, "Group", "GroupDetailList"),
        (Kind::Policy, "LocalManagedPolicy", "Policies"),
    ];
    sections.retain(|section| filter.is_empty() || filter.contains(&section.1));
    let (world, keys, mut reply) = paged(world, request, |world, start| {
        (world.members(request.place, start))
            .filter(|&key| world[key].exists() && sections.iter().any(|section| section.0 == world[key].kind))
    })?;
    for &(kind, _, element) in &sections {
        let keys = keys.iter().filter(|&&key| world[key].kind == kind);
        reply = reply.members(element, keys.map(|&key| details(world, key)));
    }
    Ok(Reply::Xml(reply))
}

fn details(world: &World, key: Key) -> Xml {
    let it = &world[key];
    if it.kind == Kind::Policy {
        return summary(world, key);
    }
    let inline = world.children(key, Kind::IamPart).filter(|&part| world[part].field("part") == "PolicyName");
    let inline = inline.map(|part| xml!["PolicyName" => world[part].name, "PolicyDocument" => "%7B%7D"]);
    let common = summary(world, key)
        .members(&format!("{:?}PolicyList", it.kind), inline)
        .members("AttachedManagedPolicies", world.used(key, Kind::Policy).map(|policy| attachment(world, policy)))
        .tags("Tags", "member", &it.tags);
    match it.kind {
        Kind::Role => {
            common.members("InstanceProfileList", world.users(key, Kind::InstanceProfile).map(|it| summary(world, it)))
        }
        _ => common.members("GroupList", world.used(key, Kind::Group).map(|group| Xml::escaped(&world[group].name))),
    }
}
