//! Roles.

use aws_sdk_iam::types::EntityType;

use super::{IN_USE, SERVICE, scan, unless_caller, with_tags};
use crate::handler::prelude::*;

pub struct Role;

pub static SPEC: Spec = Spec::common(Kind::new("role", SERVICE, Class::Identity), "iam:role")
    .in_use(IN_USE)
    .gone(&["NoSuchEntity"])
    .not_indexed();

#[async_trait]
impl Handler for Role {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        let caller = cx.session.caller_arn().split_once(":assumed-role/").and_then(|(_, rest)| rest.split('/').next());
        let make = |role: aws_sdk_iam::types::Role| {
            let is_caller = caller == Some(&role.role_name);
            let made = Resource::new(&SPEC.kind, role.arn).named(role.role_name).created(time(role.create_date));
            unless_caller(made.with_handle(role.role_id), is_caller)
        };
        let listed = pages!(cx, iam.list_roles().max_items(1000), set_marker(marker), |page| {
            page.roles.into_iter().map(make).collect::<Vec<_>>()
        })?;
        scan(cx, ask, EntityType::Role, &listed).await;
        let read = |one: Batch| async move {
            Ok(send!(cx, iam.get_role().role_name(&one.head().name))?.role.and_then(|r| r.tags))
        };
        with_tags(cx, ask, listed, read).await
    }

    async fn delete(&self, cx: &Deleter<'_>, role: &Resource) -> Result<Outcome> {
        let name = role.name.as_str();
        for policy in marked!(cx, list_role_policies().role_name(name), policy_names)? {
            or_missing(send!(cx, iam.delete_role_policy().role_name(name).policy_name(policy)))?;
        }
        for policy in marked!(cx, list_attached_role_policies().role_name(name), attached_policies)? {
            or_missing(send!(cx, iam.detach_role_policy().role_name(name).set_policy_arn(policy.policy_arn)))?;
        }
        send!(cx, iam.delete_role().role_name(name)).map(done)
    }
}
