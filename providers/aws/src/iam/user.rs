//! IAM users, with their keys, policies and other credentials.

use aws_sdk_iam::types::EntityType;

use super::{IN_USE, SERVICE, bulk, obstruct_caller, with_tags};
use crate::fault::Category;
use crate::handler::prelude::*;

/// Handles the kind `user`.
pub struct User;

pub static TYPE: ResourceType = ResourceType::common(Kind::new("user", SERVICE, Class::Identity), "iam:user")
    .in_use_codes(IN_USE)
    .gone_codes(&["NoSuchEntity"])
    .not_indexed();

#[async_trait]
impl Handler for User {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let listed = iam_pages!(client, list_users().max_items(1000), users)?.into_iter().map(|user| {
            let is_caller = user.arn == client.session.caller_arn();
            let resource = Resource::new(&TYPE.kind, user.arn).named(user.user_name).created(time(user.create_date));
            let resource = resource.with_handle(user.user_id);
            if is_caller { obstruct_caller(resource) } else { resource }
        });
        let listed: Vec<_> = listed.collect();
        bulk::read_tags(client, query, EntityType::User, &listed).await;
        let read = |one: Batch| async move {
            Ok(send!(client, iam.get_user().user_name(&one.head().name))?.user.and_then(|u| u.tags))
        };
        with_tags(client, query, listed, read).await
    }

    async fn delete(&self, client: &DeleteClient<'_>, user: &Resource) -> Result<Outcome> {
        let name = user.name.as_str();
        for key in iam_pages!(client, list_access_keys().user_name(name), access_key_metadata)? {
            or_missing(send!(client, iam.delete_access_key().user_name(name).set_access_key_id(key.access_key_id)))?;
        }
        if let Some(known) = client.session.bulk_reads.take_policies(user).filter(|known| known.attached.is_empty()) {
            match delete_with(client, name, known.inline).await {
                Err(fault) if fault.has_code(IN_USE) => {}
                result => return result,
            }
        }
        let inline = iam_pages!(client, list_user_policies().user_name(name), policy_names)?;
        // An operator's user has nothing more, so the seven other listings wait for a refusal.
        match delete_with(client, name, inline).await {
            Err(fault) if fault.has_code(IN_USE) => {}
            result => return result,
        }
        let denial = Box::pin(remove_attachments(client, name)).await?;
        match (delete_with(client, name, Vec::new()).await, denial) {
            (Err(fault), Some(denial)) if fault.has_code(IN_USE) => Err(denial),
            (result, _) => result,
        }
    }
}

/// Deletes these inline policies, and then the user.
async fn delete_with(client: &RegionClient, name: &str, inline: Vec<String>) -> Result<Outcome> {
    for policy in inline {
        or_missing(send!(client, iam.delete_user_policy().user_name(name).policy_name(policy)))?;
    }
    send!(client, iam.delete_user().user_name(name)).map(done)
}

/// Removes what a person may have added, and returns the first denial. A denied step may have had nothing to remove, so
/// the others go on.
async fn remove_attachments(client: &RegionClient, name: &str) -> Result<Option<Fault>> {
    macro_rules! step {
        ($listed:expr => $remove:ident($setter:ident, $field:ident)) => {
            async {
                for item in $listed {
                    or_missing(send!(client, iam.$remove().user_name(name).$setter(item.$field.into())))?;
                }
                Ok(())
            }
            .await
        };
    }
    let steps: [Result; 7] = [
        step!(iam_pages!(client, list_attached_user_policies().user_name(name), attached_policies)?
            => detach_user_policy(set_policy_arn, policy_arn)),
        step!(iam_pages!(client, list_groups_for_user().user_name(name), groups)?
            => remove_user_from_group(set_group_name, group_name)),
        step!(iam_pages!(client, list_mfa_devices().user_name(name), mfa_devices)?
            => deactivate_mfa_device(set_serial_number, serial_number)),
        step!(iam_pages!(client, list_ssh_public_keys().user_name(name), ssh_public_keys)?
            => delete_ssh_public_key(set_ssh_public_key_id, ssh_public_key_id)),
        step!(iam_pages!(client, list_signing_certificates().user_name(name), certificates)?
            => delete_signing_certificate(set_certificate_id, certificate_id)),
        step!(iam_pages!(client, list_service_specific_credentials().user_name(name), service_specific_credentials)?
            => delete_service_specific_credential(set_service_specific_credential_id, service_specific_credential_id)),
        send!(client, iam.delete_login_profile().user_name(name)).map(drop),
    ];
    let faults = steps.into_iter().filter_map(Result::err).filter(|fault| !fault.is_not_found());
    let (denials, others): (Vec<_>, Vec<_>) = faults.partition(|fault| fault.category == Category::Denied);
    match others.into_iter().next() {
        Some(fault) => Err(fault),
        None => Ok(denials.into_iter().next()),
    }
}
