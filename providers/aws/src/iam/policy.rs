//! Customer managed policies. One is never detached from an entity that stays.

use std::collections::HashMap;

use aws_sdk_iam::types::PolicyScopeType;
use tagsweep_api::Problem;

use super::{IN_USE, SERVICE, role, user, with_tags};
use crate::handler::prelude::*;

pub struct Policy;

pub static TYPE: ResourceType = ResourceType::rare(Kind::new("policy", SERVICE, Class::Identity), "iam:policy")
    .in_use_codes(IN_USE)
    .gone_codes(&["NoSuchEntity"]);

/// The roles and users that have it, by kind and name.
#[derive(PartialEq)]
struct Holders(Vec<(&'static str, String)>);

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
        each(policies, |policy| async move {
            if query.wants(&policy) { with_holders(client, policy).await } else { Ok(policy) }
        })
        .await
    }

    fn relate(&self, scope: &mut ScopeListing) {
        let entities = scope.of(&role::TYPE).chain(scope.of(&user::TYPE));
        let arns: HashMap<_, _> = entities.map(|e| ((e.kind.name, e.name.clone()), e.id.to_string())).collect();
        scope
            .link_back(&TYPE, Uses, |Holders(all)| all.iter().filter_map(|holder| arns.get(holder).cloned()).collect());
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
        let roles = page.policy_roles.into_iter().flatten().map(|r| (role::TYPE.kind.name, text(r.role_name)));
        let users = page.policy_users.into_iter().flatten().map(|u| (user::TYPE.kind.name, text(u.user_name)));
        let groups = page.policy_groups.into_iter().flatten().map(|g| ("group", text(g.group_name)));
        roles.chain(users).chain(groups).collect::<Vec<_>>()
    });
    let holders = or_missing(holders)?.unwrap_or_default();
    if let Some((_, group)) = holders.iter().find(|(kind, _)| *kind == "group") {
        let problem = Problem::new(
            Cause::InUse,
            format!("it is attached to the group {group}, which is not part of the cluster"),
        );
        policy = policy.obstructed(problem.with_remedy("Detach it from the group, then run this command again."));
    }
    Ok(policy.with_handle(Holders(holders)))
}
