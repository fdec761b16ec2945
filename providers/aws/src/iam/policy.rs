//! Customer managed policies. One is never detached from an entity that stays.

use std::collections::HashMap;

use aws_sdk_iam::types::PolicyScopeType;
use tagsweep_api::Problem;

use super::{IN_USE, SERVICE, role, user, with_tags};
use crate::handler::prelude::*;

/// Handles the kind `policy`.
pub struct Policy;

pub static TYPE: ResourceType = ResourceType::rare(Kind::new("policy", SERVICE, Class::Identity), "iam:policy")
    .in_use_codes(IN_USE)
    .gone_codes(&["NoSuchEntity"]);

/// The roles, users and groups that a policy is attached to.
#[derive(PartialEq)]
struct Holders(Vec<Holder>);

/// One of them, by name.
#[derive(PartialEq, Eq, Hash)]
enum Holder {
    Role(String),
    User(String),
    Group(String),
}

#[async_trait]
impl Handler for Policy {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let listed = iam_pages!(client, list_policies().scope(PolicyScopeType::Local).max_items(1000), policies)?;
        let listed = listed.into_iter().map(|policy| {
            let resource = Resource::new(&TYPE.kind, text(policy.arn)).named(text(policy.policy_name));
            resource.created(time(policy.create_date)).with_handle(text(policy.policy_id))
        });
        let read = |one: Batch| async move {
            Ok(send!(client, iam.get_policy().policy_arn(&*one.head().id))?.policy.and_then(|p| p.tags))
        };
        let policies = with_tags(client, query, listed.collect(), read).await?;
        let complete = |policy: Resource| async move {
            if query.wants(&policy) { with_holders(client, policy).await } else { Ok(policy) }
        };
        each(policies, complete).await
    }

    fn relate(&self, scope: &mut ScopeListing) {
        let roles = scope.of(&role::TYPE).map(|role| (Holder::Role(role.name.clone()), role.id.to_string()));
        let users = scope.of(&user::TYPE).map(|user| (Holder::User(user.name.clone()), user.id.to_string()));
        let arns: HashMap<_, _> = roles.chain(users).collect();
        let arns_of = |Holders(all): &Holders| all.iter().filter_map(|holder| arns.get(holder).cloned()).collect();
        scope.link_back(&TYPE, Uses, arns_of);
    }

    async fn delete(&self, client: &DeleteClient<'_>, policy: &Resource) -> Result<Outcome> {
        let arn = &*policy.id;
        for version in iam_pages!(client, list_policy_versions().policy_arn(arn), versions)? {
            if !version.is_default_version {
                or_missing(send!(
                    client,
                    iam.delete_policy_version().policy_arn(arn).set_version_id(version.version_id)
                ))?;
            }
        }
        send!(client, iam.delete_policy().policy_arn(arn)).map(done)
    }
}

async fn with_holders(client: &RegionClient, mut policy: Resource) -> Result<Resource> {
    let holders = pages!(client, iam.list_entities_for_policy().policy_arn(&*policy.id), set_marker(marker), |page| {
        let roles = page.policy_roles.into_iter().flatten().map(|role| Holder::Role(text(role.role_name)));
        let users = page.policy_users.into_iter().flatten().map(|user| Holder::User(text(user.user_name)));
        let groups = page.policy_groups.into_iter().flatten().map(|group| Holder::Group(text(group.group_name)));
        roles.chain(users).chain(groups).collect::<Vec<_>>()
    });
    let holders = or_missing(holders)?.unwrap_or_default();
    if let Some(Holder::Group(group)) = holders.iter().find(|holder| matches!(holder, Holder::Group(_))) {
        let problem = Problem::new(
            Cause::InUse,
            format!("it is attached to the group {group}, which is not part of the cluster"),
        );
        policy = policy.obstructed(problem.with_remedy("Detach it from the group, then run this command again."));
    }
    Ok(policy.with_handle(Holders(holders)))
}
