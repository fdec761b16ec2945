//! IAM's kinds, whose listings have no tags, and the calls that read them.

/// `pages!` for IAM, whose token is a marker.
macro_rules! iam_pages {
    ($client:expr, $operation:ident() $(.$setter:ident($value:expr))*, $field:ident) => {
        pages!($client, iam.$operation() $(.$setter($value))*, set_marker(marker), |page| page.$field)
    };
}

mod bulk;
pub mod oidc_provider;
pub mod policy;
pub mod profile;
pub mod role;
pub mod user;

use aws_sdk_iam::types::Tag;
pub use bulk::BulkReads;
use tagsweep_api::Problem;

use crate::handler::prelude::*;
use crate::handler::{built, tag_map};
use crate::tag_cache::read_in_batches;

pub const SERVICE: &str = "IAM";
const IN_USE: &[&str] = &["DeleteConflict"];

fn tags(tags: Option<Vec<Tag>>) -> Tags {
    tag_map(tags.into_iter().flatten().map(|tag| (tag.key, tag.value)))
}

/// Reads the tags of each entity that is not known yet.
async fn with_tags<F>(
    client: &RegionClient,
    query: Query<'_>,
    listed: Vec<Resource>,
    read: impl Fn(Batch) -> F,
) -> Result<Vec<Resource>>
where
    F: Future<Output = Result<Option<Vec<Tag>>>>,
{
    let read_one = |entity: Batch| {
        let (id, reply) = (entity.head().id.to_string(), read(entity));
        async move { Ok(vec![(id, tags(reply.await?))]) }
    };
    read_in_batches(client, query, listed, 1, read_one).await
}

/// Keeps the role or user that this run signs with. Deleting it would end the run halfway, with nobody left to finish.
fn obstruct_caller(entity: Resource) -> Resource {
    let problem = Problem::new(Cause::InUse, "this run's own credentials belong to it")
        .with_remedy("Run this command again with other credentials.");
    entity.obstructed(problem)
}

pub async fn change_tag(client: &RegionClient, entity: &Resource, change: TagChange<'_>) -> Result {
    macro_rules! change_with {
        ($tag:ident, $untag:ident, $setter:ident($value:expr)) => {
            if change.action == TagAction::Add {
                let tag = built(Tag::builder().key(change.key).value(change.value).build());
                send!(client, iam.$tag().$setter($value).tags(tag)).map(drop)
            } else {
                send!(client, iam.$untag().$setter($value).tag_keys(change.key)).map(drop)
            }
        };
    }
    let (name, arn) = (entity.name.as_str(), &*entity.id);
    match entity.kind {
        kind if *kind == role::TYPE.kind => change_with!(tag_role, untag_role, role_name(name)),
        kind if *kind == user::TYPE.kind => change_with!(tag_user, untag_user, user_name(name)),
        kind if *kind == policy::TYPE.kind => change_with!(tag_policy, untag_policy, policy_arn(arn)),
        kind if *kind == profile::TYPE.kind => {
            change_with!(tag_instance_profile, untag_instance_profile, instance_profile_name(name))
        }
        _ => change_with!(
            tag_open_id_connect_provider,
            untag_open_id_connect_provider,
            open_id_connect_provider_arn(arn)
        ),
    }
}
