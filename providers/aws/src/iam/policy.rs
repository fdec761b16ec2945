//! Customer managed policies. One is never detached from an entity that stays.

use std::collections::HashMap;

use aws_sdk_iam::types::PolicyScopeType;
use tagsweep_api::Problem;

use super::{IN_USE, SERVICE, role, user, with_tags};
use crate::handler::prelude::*;

pub struct Policy;

pub static SPEC: Spec =
    Spec::rare(Kind::new("policy", SERVICE, Class::Identity), "iam:policy").in_use(IN_USE).gone(&["NoSuchEntity"]);

/// The roles and users that have it, by kind and name.
#[derive(PartialEq)]
struct Holders(Vec<(&'static str, String)>);

#[async_trait]
impl Handler for Policy {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        let listed = marked!(cx, list_policies().scope(PolicyScopeType::Local).max_items(1000), policies)?;
        let listed = listed.into_iter().map(|policy| {
            let made = Resource::new(&SPEC.kind, text(policy.arn)).named(text(policy.policy_name));
            made.created(time(policy.create_date)).with_handle(text(policy.policy_id))
        });
        let read = |one: Batch| async move {
            Ok(send!(cx, iam.get_policy().policy_arn(&*one.head().id))?.policy.and_then(|p| p.tags))
        };
        let policies = with_tags(cx, ask, listed.collect(), read).await?;
        each(
            policies,
            |policy| async move { if ask.wants(&policy) { with_holders(cx, policy).await } else { Ok(policy) } },
        )
        .await
    }

    fn relate(&self, scope: &mut Listed) {
        let entities = scope.of(&role::SPEC).chain(scope.of(&user::SPEC));
        let arns: HashMap<_, _> = entities.map(|e| ((e.kind.name, e.name.clone()), e.id.to_string())).collect();
        scope
            .link_back(&SPEC, Uses, |Holders(all)| all.iter().filter_map(|holder| arns.get(holder).cloned()).collect());
    }

    async fn delete(&self, cx: &Deleter<'_>, policy: &Resource) -> Result<Outcome> {
        let arn = &*policy.id;
        for version in marked!(cx, list_policy_versions().policy_arn(arn), versions)? {
            if !version.is_default_version {
                or_missing(send!(cx, iam.delete_policy_version().policy_arn(arn).set_version_id(version.version_id)))?;
            }
        }
        send!(cx, iam.delete_policy().policy_arn(arn)).map(done)
    }
}

async fn with_holders(cx: &Cx, mut policy: Resource) -> Result<Resource> {
    let holders = pages!(cx, iam.list_entities_for_policy().policy_arn(&*policy.id), set_marker(marker), |page| {
        let roles = page.policy_roles.into_iter().flatten().map(|r| (role::SPEC.kind.name, text(r.role_name)));
        let users = page.policy_users.into_iter().flatten().map(|u| (user::SPEC.kind.name, text(u.user_name)));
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
