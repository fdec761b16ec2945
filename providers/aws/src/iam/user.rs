//! Users, with everything that hangs on one.

use aws_sdk_iam::types::EntityType;

use super::{IN_USE, SERVICE, scan, unless_caller, with_tags};
use crate::fault::Sort;
use crate::handler::prelude::*;

pub struct User;

pub static SPEC: Spec = Spec::common(Kind::new("user", SERVICE, Class::Identity), "iam:user")
    .in_use(IN_USE)
    .gone(&["NoSuchEntity"])
    .not_indexed();

#[async_trait]
impl Handler for User {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        let listed = marked!(cx, list_users().max_items(1000), users)?.into_iter().map(|user| {
            let is_caller = user.arn == cx.session.caller_arn();
            let made = Resource::new(&SPEC.kind, user.arn).named(user.user_name).created(time(user.create_date));
            unless_caller(made.with_handle(user.user_id), is_caller)
        });
        let listed: Vec<_> = listed.collect();
        scan(cx, ask, EntityType::User, &listed).await;
        let read = |one: Batch| async move {
            Ok(send!(cx, iam.get_user().user_name(&one.head().name))?.user.and_then(|u| u.tags))
        };
        with_tags(cx, ask, listed, read).await
    }

    async fn delete(&self, cx: &Deleter<'_>, user: &Resource) -> Result<Outcome> {
        let name = user.name.as_str();
        for key in marked!(cx, list_access_keys().user_name(name), access_key_metadata)? {
            or_missing(send!(cx, iam.delete_access_key().user_name(name).set_access_key_id(key.access_key_id)))?;
        }
        for policy in marked!(cx, list_user_policies().user_name(name), policy_names)? {
            or_missing(send!(cx, iam.delete_user_policy().user_name(name).policy_name(policy)))?;
        }
        // An operator's user has nothing more, so the seven other listings wait for a refusal.
        match send!(cx, iam.delete_user().user_name(name)) {
            Err(fault) if fault.is(IN_USE) => {
                let denial = Box::pin(strip(cx, name)).await?;
                match (send!(cx, iam.delete_user().user_name(name)), denial) {
                    (Err(fault), Some(denial)) if fault.is(IN_USE) => Err(denial),
                    (result, _) => result.map(done),
                }
            }
            result => result.map(done),
        }
    }
}

/// Removes what a person may have added. A denied step may have had nothing to remove, so the others go on.
async fn strip(cx: &Cx, name: &str) -> Result<Option<Fault>> {
    macro_rules! step {
        ($listed:expr => $remove:ident($setter:ident, $field:ident)) => {
            async {
                for item in $listed {
                    or_missing(send!(cx, iam.$remove().user_name(name).$setter(item.$field.into())))?;
                }
                Ok(())
            }
            .await
        };
    }
    let steps: [Result; 7] = [
        step!(marked!(cx, list_attached_user_policies().user_name(name), attached_policies)?
            => detach_user_policy(set_policy_arn, policy_arn)),
        step!(marked!(cx, list_groups_for_user().user_name(name), groups)?
            => remove_user_from_group(set_group_name, group_name)),
        step!(marked!(cx, list_mfa_devices().user_name(name), mfa_devices)?
            => deactivate_mfa_device(set_serial_number, serial_number)),
        step!(marked!(cx, list_ssh_public_keys().user_name(name), ssh_public_keys)?
            => delete_ssh_public_key(set_ssh_public_key_id, ssh_public_key_id)),
        step!(marked!(cx, list_signing_certificates().user_name(name), certificates)?
            => delete_signing_certificate(set_certificate_id, certificate_id)),
        step!(marked!(cx, list_service_specific_credentials().user_name(name), service_specific_credentials)?
            => delete_service_specific_credential(set_service_specific_credential_id, service_specific_credential_id)),
        send!(cx, iam.delete_login_profile().user_name(name)).map(drop),
    ];
    let faults = steps.into_iter().filter_map(Result::err).filter(|fault| !fault.is_not_found());
    let (denials, others): (Vec<_>, Vec<_>) = faults.partition(|fault| fault.sort == Sort::Denied);
    others.into_iter().next().map_or(Ok(denials.into_iter().next()), Err)
}
