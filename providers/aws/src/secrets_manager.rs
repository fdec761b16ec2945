//! Secrets Manager's secrets. Their values are never read, and a deleted one can be restored for a while.

use aws_sdk_secretsmanager::types::{Filter, FilterNameStringType, SecretListEntry, Tag};
use tagsweep_api::Problem;

use crate::handler::prelude::*;
use crate::handler::tag_map;
use crate::lookup::{self, ArnPage, Lookup, QUICK_PAGE, SearchTerms};

/// Handles the kind `secret`.
pub struct Secret;

pub static TYPE: ResourceType =
    ResourceType::rare(Kind::new("secret", "Secrets Manager", Class::Data), "secretsmanager:secret")
        .gone_codes(&["ResourceNotFoundException"]);

/// The longest window that AWS allows.
pub const RECOVERY_DAYS: u8 = 30;
const MOST_FILTER_VALUES: usize = 10;
/// The keys under which RDS names the database whose password it keeps in a secret.
const DATABASE_KEYS: [&str; 2] = ["aws:rds:primaryDBInstanceArn", "aws:rds:primaryDBClusterArn"];

#[async_trait]
impl Handler for Secret {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn delete(&self, client: &DeleteClient<'_>, secret: &Resource) -> Result<Outcome> {
        let reply =
            send!(client, secrets.delete_secret().secret_id(&*secret.id).recovery_window_in_days(RECOVERY_DAYS.into()));
        lookup::scheduled(client, self, &secret.id, reply).await
    }
}

#[async_trait]
impl Lookup for Secret {
    async fn search(&self, client: &RegionClient, terms: SearchTerms<'_>, token: Option<String>) -> Result<ArnPage> {
        let Search { marks, key_prefixes, .. } = terms.search;
        let mut keys =
            if marks.is_empty() { key_prefixes.clone() } else { marks.iter().map(|(key, _)| key.clone()).collect() };
        keys.truncate(MOST_FILTER_VALUES);
        let filter = Filter::builder().key(FilterNameStringType::TagKey).set_values(Some(keys)).build();
        let page = send!(client, secrets.list_secrets().filters(filter).max_results(QUICK_PAGE).set_next_token(token))?;
        Ok(ArnPage { items: wanted(page.secret_list.unwrap_or_default(), terms.search), next: page.next_token })
    }

    fn searches_by_tag(&self) -> bool {
        true
    }

    async fn list_all(&self, client: &RegionClient, search: &Search) -> Result<Vec<String>> {
        Ok(wanted(pages!(client, secrets.list_secrets().max_results(100), |page| page.secret_list)?, search))
    }

    async fn read(&self, client: &RegionClient, arn: &str) -> Result<Option<Resource>> {
        let found = send!(client, secrets.describe_secret().secret_id(arn))?;
        if found.deleted_date.is_some() {
            return Ok(None);
        }
        let replicas: Vec<_> = found.replication_status().iter().filter_map(|replica| replica.region()).collect();
        let replica_regions = replicas.join(" and ");
        let secret = Resource::new(&TYPE.kind, arn).named(text(found.name)).tagged(tags(found.tags));
        let secret = secret.created(time(found.created_date)).link(Uses, found.kms_key_id);
        if !replica_regions.is_empty() {
            let problem = Problem::new(Cause::InUse, format!("it has a replica in {replica_regions}"));
            let remedy = "Remove or promote its replicas in Secrets Manager, then run this command again.";
            return Ok(Some(secret.obstructed(problem.with_remedy(remedy))));
        }
        let Some(owner) = found.owning_service.filter(|owner| !owner.is_empty()) else { return Ok(Some(secret)) };
        let database = DATABASE_KEYS.iter().find_map(|key| secret.tag(key)).map(str::to_owned);
        Ok(Some(match database {
            Some(database) => secret.link(GoesWith, [database]),
            None => secret.obstructed(
                Problem::new(Cause::Unsupported, format!("the service {owner} manages it, and alone may delete it"))
                    .with_remedy("Delete what it serves through that service, then run this command again."),
            ),
        }))
    }

    async fn change_tag(&self, client: &RegionClient, secret: &Resource, change: TagChange<'_>) -> Result {
        let (arn, tag) = (&*secret.id, Tag::builder().key(change.key).value(change.value).build());
        match change.action {
            TagAction::Add => send!(client, secrets.tag_resource().secret_id(arn).tags(tag)).map(drop),
            TagAction::Remove => send!(client, secrets.untag_resource().secret_id(arn).tag_keys(change.key)).map(drop),
        }
    }
}

/// The listing has tags, but may be five minutes behind, and its filter also passes longer keys.
fn wanted(listed: Vec<SecretListEntry>, search: &Search) -> Vec<String> {
    listed.into_iter().filter_map(|entry| entry.arn.filter(|_| search.wants(&tags(entry.tags)))).collect()
}

fn tags(tags: Option<Vec<Tag>>) -> Tags {
    tag_map(tags.into_iter().flatten().map(|tag| (tag.key, tag.value)))
}
