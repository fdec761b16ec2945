//! STS: the caller's identity, and keys for a role in any account.

use std::time::Duration;

use crate::aws::World;
use crate::aws::gate::Session;
use crate::aws::wire::{Failure, Outcome, Reply, Request, unknown_action, xml};

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    match request.action.as_str() {
        "GetCallerIdentity" => {
            let place = &world.places[request.place];
            let arn = format!("arn:{}:iam::{}:user/{}", place.partition.name, place.account, request.access_key);
            let arn = world.caller_arn.clone().unwrap_or(arn);
            Ok(Reply::Xml(xml!["Account" => place.account, "Arn" => arn, "UserId" => "AIDASIMULATED"]))
        }
        "AssumeRole" | "AssumeRoleWithWebIdentity" => assume(world, request),
        action => Err(unknown_action(action)),
    }
}

fn assume(world: &mut World, request: &Request) -> Outcome {
    let role = request.required("RoleArn")?;
    let ["arn", partition, "iam", "", account, path] = role.split(':').collect::<Vec<_>>()[..] else {
        return Err(Failure::new("ValidationError", format!("{role} is not a role's ARN")));
    };
    let asked = Duration::from_secs(request.size("DurationSeconds", 3600, 43200)? as u64);
    let length = world.faults().session_length.unwrap_or(asked);
    let key = format!("ASIA{account}{:04}", world.sessions.len());
    world
        .sessions
        .insert(key.clone(), Session { account: account.into(), expires_at: world.core.clock.elapsed() + length });
    let credentials = xml!["AccessKeyId" => key, "SecretAccessKey" => "secret", "SessionToken" => "token"]
        .text("Expiration", world.now() + length);
    let user = format!("arn:{partition}:sts::{account}:assumed-{path}/{}", request.required("RoleSessionName")?);
    let user = xml!["Arn" => user, "AssumedRoleId" => "AROASIMULATED:session"];
    Ok(Reply::Xml(xml![].node("Credentials", credentials).node("AssumedRoleUser", user)))
}
