//! KMS keys. A key is only ever scheduled for deletion, which can be cancelled for a while.

mod users;

use aws_sdk_kms::types::{KeyManagerType, KeyState, Tag};
use tagsweep_api::Problem;

use crate::arn::name_in;
use crate::handler::prelude::*;
use crate::handler::{built, tag_map};
use crate::lookup::{self, Lookup};

/// Handles the kind `key`.
pub struct Key;

pub static TYPE: ResourceType =
    ResourceType::rare(Kind::new("key", "KMS", Class::Data), "kms:key").gone_codes(&["NotFoundException"]);

/// The longest waiting period that AWS allows.
pub const WAITING_DAYS: u8 = 30;

#[async_trait]
impl Handler for Key {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn delete(&self, client: &DeleteClient<'_>, key: &Resource) -> Result<Outcome> {
        if let Some(user) = users::find_one(client, &key.id).await? {
            let problem = Problem::new(Cause::InUse, format!("it encrypts {user}, which could not be read without it"));
            let remedy = "Delete that or give it another key, then run this command again.";
            return Ok(Outcome::InUse(problem.with_remedy(remedy)));
        }
        let reply =
            send!(client, kms.schedule_key_deletion().key_id(&*key.id).pending_window_in_days(WAITING_DAYS.into()));
        lookup::scheduled(client, self, &key.id, reply).await
    }
}

#[async_trait]
impl Lookup for Key {
    async fn list_all(&self, client: &RegionClient, _: &Search) -> Result<Vec<String>> {
        let keys = pages!(client, kms.list_keys().limit(1000), set_marker(next_marker), |page| page.keys)?;
        Ok(keys.into_iter().filter_map(|key| key.key_arn).collect())
    }

    async fn read(&self, client: &RegionClient, arn: &str) -> Result<Option<Resource>> {
        let Some(found) = send!(client, kms.describe_key().key_id(arn))?.key_metadata else { return Ok(None) };
        let is_scheduled =
            matches!(found.key_state, Some(KeyState::PendingDeletion | KeyState::PendingReplicaDeletion));
        // AWS's own keys can be neither tagged nor deleted.
        if is_scheduled || found.key_manager == Some(KeyManagerType::Aws) {
            return Ok(None);
        }
        let tags = pages!(client, kms.list_resource_tags().key_id(arn), set_marker(next_marker), |page| page.tags)?;
        let tags = tag_map(tags.into_iter().map(|tag| (tag.tag_key, tag.tag_value)));
        Ok(Some(Resource::new(&TYPE.kind, arn).named(name_in(arn)).tagged(tags).created(time(found.creation_date))))
    }

    async fn change_tag(&self, client: &RegionClient, key: &Resource, change: TagChange<'_>) -> Result {
        let (arn, tag) = (&*key.id, built(Tag::builder().tag_key(change.key).tag_value(change.value).build()));
        match change.action {
            TagAction::Add => send!(client, kms.tag_resource().key_id(arn).tags(tag)).map(drop),
            TagAction::Remove => send!(client, kms.untag_resource().key_id(arn).tag_keys(change.key)).map(drop),
        }
    }
}
