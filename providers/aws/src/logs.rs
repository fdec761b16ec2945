//! CloudWatch Logs' log groups.

use aws_sdk_cloudwatchlogs::types;
use jiff::Timestamp;

use crate::arn::name_in;
use crate::handler::prelude::*;
use crate::handler::{DeletionProtection, tag_map};
use crate::lookup::{ArnPage, Lookup, QUICK_PAGE, SearchTerms};

/// Handles the kind `log-group`.
pub struct LogGroup;

pub static TYPE: ResourceType = ResourceType::rare(Kind::new("log-group", "Logs", Class::Data), "logs:log-group")
    .gone_codes(&["ResourceNotFoundException"]);

#[async_trait]
impl Handler for LogGroup {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn delete(&self, client: &DeleteClient<'_>, group: &Resource) -> Result<Outcome> {
        let name = &*group.name;
        let delete = async || send!(client, logs.delete_log_group().log_group_name(name)).map(done);
        let unprotect = async {
            send!(
                client,
                logs.put_log_group_deletion_protection()
                    .log_group_identifier(&*group.id)
                    .deletion_protection_enabled(false)
            )
            .map(drop)
        };
        client.delete_unless_protected(delete, unprotect).await
    }

    async fn protection(&self, _: &RegionClient, group: &Resource) -> Result<Option<&'static str>> {
        Ok(group.handle::<DeletionProtection>().and_then(|protection| protection.name()))
    }
}

#[async_trait]
impl Lookup for LogGroup {
    async fn search(&self, client: &RegionClient, terms: SearchTerms<'_>, token: Option<String>) -> Result<ArnPage> {
        let page = send!(
            client,
            logs.describe_log_groups()
                .set_log_group_name_pattern(terms.name.map(str::to_owned))
                .limit(QUICK_PAGE)
                .set_next_token(token)
        )?;
        let names = page.log_groups().iter().filter_map(|group| group.log_group_name());
        let items = names
            .filter(|name| terms.name.is_none_or(|terms| name.contains(terms)))
            .map(|name| arn_of(client, name))
            .collect();
        Ok(ArnPage { items, next: page.next_token })
    }

    async fn list_all(&self, client: &RegionClient, _: &Search) -> Result<Vec<String>> {
        let groups = pages!(client, logs.describe_log_groups().limit(50), |page| page.log_groups)?;
        Ok(groups.iter().filter_map(|group| group.log_group_name()).map(|name| arn_of(client, name)).collect())
    }

    async fn read(&self, client: &RegionClient, arn: &str) -> Result<Option<Resource>> {
        let name = name_in(arn);
        let Some(found) = describe(client, name).await? else { return Ok(None) };
        let tags = send!(client, logs.list_tags_for_resource().resource_arn(arn))?.tags;
        let group = Resource::new(&TYPE.kind, arn)
            .named(name)
            .tagged(tag_map(tags.into_iter().flatten()))
            .created(found.creation_time.and_then(|time| Timestamp::from_millisecond(time).ok()))
            .link(Uses, found.kms_key_id)
            .with_handle(DeletionProtection::of(found.deletion_protection_enabled));
        Ok(Some(group))
    }

    async fn change_tag(&self, client: &RegionClient, group: &Resource, change: TagChange<'_>) -> Result {
        let (arn, TagChange { key, value, action }) = (&*group.id, change);
        match action {
            TagAction::Add => send!(client, logs.tag_resource().resource_arn(arn).tags(key, value)).map(drop),
            TagAction::Remove => send!(client, logs.untag_resource().resource_arn(arn).tag_keys(key)).map(drop),
        }
    }
}

/// No call describes one group by its name alone.
async fn describe(client: &RegionClient, name: &str) -> Result<Option<types::LogGroup>> {
    let groups = pages!(client, logs.describe_log_groups().log_group_name_prefix(name), |page| page.log_groups)?;
    Ok(groups.into_iter().find(|group| group.log_group_name() == Some(name)))
}

/// As the tag index and the tag calls have it, without the `:*` at the end.
pub fn arn_of(client: &RegionClient, name: &str) -> String {
    client.arn("logs", &format!("log-group:{name}"))
}
