//! Secrets Manager: secrets, which can be restored for some days after their delete.

use serde_json::{Value, json};

use super::tagging::tag_list;
use super::{Paging, add_tags, encryption_key, json_reply, remove_tags};
use crate::aws::wire::{Failure, Outcome, Request, checked_batch, unknown_action};
use crate::aws::world::{Change, Key, Resource};
use crate::aws::{Kind, World};

const PAGING: Paging = Paging { token: "NextToken", size: "MaxResults", default: 100, most: 100 };

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    match request.action.as_str() {
        "ListSecrets" => list(world, request),
        "DescribeSecret" => json_reply(render(world, named(world, request)?)),
        "DeleteSecret" if request.is_set("ForceDeleteWithoutRecovery") => erase(world, request),
        "DeleteSecret" => schedule_delete(world, request),
        "TagResource" => add_tags(world, &[changeable(world, request)?], &request.tags("Tags")?),
        "UntagResource" => remove_tags(world, &[changeable(world, request)?], &request.batch("TagKeys", 50)?),
        action => Err(unknown_action(action)),
    }
}

/// The secret that the request gives by name or by ARN.
fn named(world: &World, request: &Request) -> Outcome<Key> {
    let missing = || Failure::new("ResourceNotFoundException", "Secrets Manager can't find the specified secret.");
    world.find(request.place, Kind::Secret, request.required("SecretId")?).ok_or_else(missing)
}

/// The same, unless its delete is scheduled.
fn changeable(world: &World, request: &Request) -> Outcome<Key> {
    let secret = named(world, request)?;
    if !world[secret].exists() {
        let message = "You can't perform this operation on the secret because it was marked for deletion.";
        return Err(Failure::new("InvalidRequestException", message));
    }
    Ok(secret)
}

fn deletion_date(secret: &Resource) -> Option<i64> {
    secret.field("DeletionDate").parse().ok()
}

fn render(world: &World, key: Key) -> Value {
    let secret = &world[key];
    json!({
        "ARN": secret.id,
        "Name": secret.name,
        "CreatedDate": secret.created.as_second(),
        "DeletedDate": deletion_date(secret),
        "KmsKeyId": encryption_key(world, secret),
        "OwningService": secret.optional("OwningService"),
        "ReplicationStatus": secret.optional("ReplicaRegion").map(|region| json!([{ "Region": region }])),
        "Tags": tag_list(&secret.tags),
    })
}

/// One filter of a listing. A secret passes if any of its texts of that sort starts with any of the prefixes.
struct Filter<'r> {
    texts: fn(&Resource) -> Vec<&String>,
    prefixes: Vec<&'r str>,
}

impl<'r> Filter<'r> {
    fn read(request: &'r Request, path: &str) -> Outcome<Self> {
        let texts: fn(&Resource) -> Vec<&String> = match request.required(&format!("{path}.Key"))? {
            "name" => |secret| vec![&secret.name],
            "tag-key" => |secret| secret.tags.keys().collect(),
            "tag-value" => |secret| secret.tags.values().collect(),
            other => return Err(Failure::violation("ValidationException", format!("{other} is not simulated"))),
        };
        Ok(Self { texts, prefixes: checked_batch(request.list(&format!("{path}.Values")), "Values", 10)? })
    }

    fn passes(&self, secret: &Resource) -> bool {
        (self.texts)(secret).iter().any(|text| self.prefixes.iter().any(|prefix| text.starts_with(prefix)))
    }
}

fn list(world: &mut World, request: &Request) -> Outcome {
    let paths = request.structures("Filters");
    let filters = paths.iter().map(|path| Filter::read(request, path)).collect::<Outcome<Vec<_>>>()?;
    let (secrets, next) = PAGING.list(world, request, Kind::Secret, |_, secret| {
        let is_shown = secret.exists() || request.is_set("IncludePlannedDeletion");
        is_shown && filters.iter().all(|filter| filter.passes(secret))
    })?;
    let secrets: Value = secrets.into_iter().map(|secret| render(world, secret)).collect();
    json_reply(json!({ "SecretList": secrets, "NextToken": next }))
}

fn schedule_delete(world: &mut World, request: &Request) -> Outcome {
    let days = request.size("RecoveryWindowInDays", 30, 30)?;
    if days < 7 {
        return Err(Failure::violation("InvalidParameterException", "The recovery window must be 7 to 30 days."));
    }
    let key = changeable(world, request)?;
    if let Some(service) = world[key].optional("OwningService") {
        return Err(Failure::new("InvalidRequestException", format!("This secret is managed by {service}.")));
    }
    world.schedule_delete(key, days);
    let secret = &world[key];
    json_reply(json!({ "ARN": secret.id, "Name": secret.name, "DeletionDate": deletion_date(secret) }))
}

/// A forced delete succeeds even if there is no such secret.
fn erase(world: &mut World, request: &Request) -> Outcome {
    if let Ok(secret) = named(world, request) {
        world.core.journal.record(secret, Change::Erased);
        world.delete(secret);
    }
    json_reply(json!({ "DeletionDate": world.now().as_second() }))
}
