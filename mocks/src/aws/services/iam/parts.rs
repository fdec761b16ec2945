//! IAM: the inline policies, credentials and versions that must go before their entity.

use super::{named, no_such_entity, paged};
use crate::aws::Kind::{self, Policy, Role, User};
use crate::aws::World;
use crate::aws::wire::{Failure, Outcome, Reply, Request, Xml, xml};
use crate::aws::world::Key;

/// The holder's kind, the list action, its element, the delete action, and the parameter that names a part. A part's
/// field `part` holds that parameter.
type Part = (Kind, &'static str, &'static str, &'static str, &'static str);

const PARTS: [Part; 9] = [
    (Role, "ListRolePolicies", "PolicyNames", "DeleteRolePolicy", "PolicyName"),
    (User, "ListUserPolicies", "PolicyNames", "DeleteUserPolicy", "PolicyName"),
    (User, "ListAccessKeys", "AccessKeyMetadata", "DeleteAccessKey", "AccessKeyId"),
    (User, "ListMFADevices", "MFADevices", "DeactivateMFADevice", "SerialNumber"),
    (User, "ListSSHPublicKeys", "SSHPublicKeys", "DeleteSSHPublicKey", "SSHPublicKeyId"),
    (User, "ListSigningCertificates", "Certificates", "DeleteSigningCertificate", "CertificateId"),
    (
        User,
        "ListServiceSpecificCredentials",
        "ServiceSpecificCredentials",
        "DeleteServiceSpecificCredential",
        "ServiceSpecificCredentialId",
    ),
    (User, "GetLoginProfile", "LoginProfile", "DeleteLoginProfile", "UserName"),
    (Policy, "ListPolicyVersions", "Versions", "DeletePolicyVersion", "VersionId"),
];

pub(super) fn handle(world: &mut World, request: &Request) -> Option<Outcome> {
    let &(kind, list_action, element, _, parameter) =
        PARTS.iter().find(|part| part.1 == request.action || part.3 == request.action)?;
    Some(named(world, request, kind).and_then(|holder| {
        let parts = world.children(holder, Kind::IamPart).filter(|&part| world[part].field("part") == parameter);
        let parts: Vec<Key> = parts.collect();
        if request.action == list_action {
            list(world, request, parts, element, parameter)
        } else {
            delete(world, &parts, request.required(parameter)?)
        }
    }))
}

fn list(world: &mut World, request: &Request, parts: Vec<Key>, element: &str, parameter: &str) -> Outcome {
    let render = |world: &World, part: Key| match parameter {
        "PolicyName" => Xml::escaped(&world[part].name),
        "VersionId" => xml![parameter => world[part].name, "IsDefaultVersion" => false],
        _ => {
            xml![parameter => world[part].name, "Status" => "Active", "CreateDate" => world[part].created]
        }
    };
    if element == "LoginProfile" {
        let &profile = parts.first().ok_or_else(|| no_such_entity("The login profile"))?;
        return Ok(Reply::Xml(xml![].node(element, render(world, profile))));
    }
    // A policy's default version is not a part: it goes with the policy.
    let has_default = parameter == "VersionId" && request.get("Marker").is_none();
    let default = has_default.then(|| xml![parameter => "v1", "IsDefaultVersion" => true]);
    // A user has too few of these for AWS to page them.
    let (world, parts, head) = match element {
        "ServiceSpecificCredentials" => (&*world, parts, xml![]),
        _ => paged(world, request, |_, _| parts.into_iter())?,
    };
    Ok(Reply::Xml(head.members(element, parts.into_iter().map(|part| render(world, part)).chain(default))))
}

fn delete(world: &mut World, parts: &[Key], name: &str) -> Outcome {
    match parts.iter().find(|&&part| world[part].name == name) {
        Some(&part) => world.delete(part),
        None if name == "v1" => {
            return Err(Failure::new("DeleteConflict", "Cannot delete the default version of a policy.").status(409));
        }
        None => return Err(no_such_entity(name)),
    }
    Ok(Reply::Empty)
}
