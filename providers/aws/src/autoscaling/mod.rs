//! Auto Scaling's one kind, and its tags.

pub mod group;

use aws_sdk_autoscaling::types::Tag;

use crate::handler::prelude::*;

pub const SERVICE: &str = "Auto Scaling";

pub async fn change_tag(client: &RegionClient, group: &Resource, change: TagChange<'_>) -> Result {
    let tag =
        Tag::builder().resource_type("auto-scaling-group").resource_id(&group.name).key(change.key).value(change.value);
    if change.action == TagAction::Add {
        send!(client, autoscaling.create_or_update_tags().tags(tag.propagate_at_launch(false).build())).map(drop)
    } else {
        send!(client, autoscaling.delete_tags().tags(tag.build())).map(drop)
    }
}
