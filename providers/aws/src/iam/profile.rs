//! Instance profiles. A role in one is taken out, and otherwise left to its own verdict.

use super::{IN_USE, SERVICE, with_tags};
use crate::handler::prelude::*;

/// Handles the kind `instance-profile`.
pub struct Profile;

pub static TYPE: ResourceType =
    ResourceType::common(Kind::new("instance-profile", SERVICE, Class::Profile), "iam:instance-profile")
        .in_use_codes(IN_USE)
        .gone_codes(&["NoSuchEntity"]);

#[async_trait]
impl Handler for Profile {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let listed = iam_pages!(client, list_instance_profiles().max_items(1000), instance_profiles)?.into_iter().map(
            |profile| {
                Resource::new(&TYPE.kind, profile.arn)
                    .named(profile.instance_profile_name)
                    .created(time(profile.create_date))
                    .link(Uses, profile.roles.iter().map(|role| &role.arn))
                    .with_handle(profile.instance_profile_id)
            },
        );
        let read = |one: Batch| async move {
            let reply = send!(client, iam.get_instance_profile().instance_profile_name(&one.head().name))?;
            Ok(reply.instance_profile.and_then(|profile| profile.tags))
        };
        with_tags(client, query, listed.collect(), read).await
    }

    async fn delete(&self, client: &DeleteClient<'_>, profile: &Resource) -> Result<Outcome> {
        let name = profile.name.as_str();
        for arn in profile.linked(Uses) {
            let role = arn.rsplit('/').next().unwrap_or_default();
            or_missing(send!(
                client,
                iam.remove_role_from_instance_profile().instance_profile_name(name).role_name(role)
            ))?;
        }
        send!(client, iam.delete_instance_profile().instance_profile_name(name)).map(done)
    }
}
