//! EFS's kinds, and their tags.

pub mod access_point;
pub mod file_system;
pub mod mount_target;

use aws_sdk_efs::types::{LifeCycleState, Tag};

use crate::handler::prelude::*;
use crate::handler::{built, tag_map};

pub const SERVICE: &str = "EFS";

fn tags(tags: impl IntoIterator<Item = Tag>) -> Tags {
    tag_map(tags.into_iter().map(|tag| (tag.key, tag.value)))
}

/// Drops what is deleted, and marks what is being deleted.
fn in_state(resource: Resource, state: Option<&LifeCycleState>) -> Option<Resource> {
    (state != Some(&LifeCycleState::Deleted)).then(|| resource.going_if(state == Some(&LifeCycleState::Deleting)))
}

pub async fn change_tag(client: &RegionClient, resource: &Resource, change: TagChange<'_>) -> Result {
    if change.action == TagAction::Add {
        let tag = built(Tag::builder().key(change.key).value(change.value).build());
        send!(client, efs.tag_resource().resource_id(&*resource.id).tags(tag)).map(drop)
    } else {
        send!(client, efs.untag_resource().resource_id(&*resource.id).tag_keys(change.key)).map(drop)
    }
}
