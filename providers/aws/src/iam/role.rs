//! IAM roles. A delete first removes their inline policies and detaches the managed ones.

use aws_sdk_iam::types::EntityType;

use super::{IN_USE, SERVICE, bulk, obstruct_caller, with_tags};
use crate::handler::prelude::*;

/// Handles the kind `role`.
pub struct Role;

pub static TYPE: ResourceType = ResourceType::common(Kind::new("role", SERVICE, Class::Identity), "iam:role")
    .in_use_codes(IN_USE)
    .gone_codes(&["NoSuchEntity"])
    .not_indexed();

#[async_trait]
impl Handler for Role {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let caller =
            client.session.caller_arn().split_once(":assumed-role/").and_then(|(_, rest)| rest.split('/').next());
        let to_resource = |role: aws_sdk_iam::types::Role| {
            let is_caller = caller == Some(&role.role_name);
            let resource = Resource::new(&TYPE.kind, role.arn).named(role.role_name).created(time(role.create_date));
            let resource = resource.with_handle(role.role_id);
            if is_caller { obstruct_caller(resource) } else { resource }
        };
        let listed = pages!(client, iam.list_roles().max_items(1000), set_marker(marker), |page| {
            page.roles.into_iter().map(to_resource).collect::<Vec<_>>()
        })?;
        bulk::read_tags(client, query, EntityType::Role, &listed).await;
        let read = |one: Batch| async move {
            Ok(send!(client, iam.get_role().role_name(&one.head().name))?.role.and_then(|r| r.tags))
        };
        with_tags(client, query, listed, read).await
    }

    async fn delete(&self, client: &DeleteClient<'_>, role: &Resource) -> Result<Outcome> {
        let name = role.name.as_str();
        if let Some(known) = client.session.bulk_reads.take_policies(role) {
            match delete_with(client, name, known).await {
                Err(fault) if fault.has_code(IN_USE) => {}
                result => return result,
            }
        }
        let inline = iam_pages!(client, list_role_policies().role_name(name), policy_names)?;
        let attached = iam_pages!(client, list_attached_role_policies().role_name(name), attached_policies)?;
        let attached = attached.into_iter().filter_map(|policy| policy.policy_arn).collect();
        delete_with(client, name, bulk::Policies { inline, attached }).await
    }
}

async fn delete_with(client: &RegionClient, name: &str, policies: bulk::Policies) -> Result<Outcome> {
    for policy in policies.inline {
        or_missing(send!(client, iam.delete_role_policy().role_name(name).policy_name(policy)))?;
    }
    for arn in policies.attached {
        or_missing(send!(client, iam.detach_role_policy().role_name(name).policy_arn(arn)))?;
    }
    send!(client, iam.delete_role().role_name(name)).map(done)
}
