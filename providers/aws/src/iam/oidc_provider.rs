//! OpenID Connect providers.

use super::{SERVICE, with_tags};
use crate::handler::prelude::*;
use crate::s3;

/// Handles the kind `oidc-provider`.
pub struct OidcProvider;

static TYPE: ResourceType =
    ResourceType::rare(Kind::new("oidc-provider", SERVICE, Class::Identity), "iam:oidc-provider")
        .gone_codes(&["NoSuchEntity"]);

#[async_trait]
impl Handler for OidcProvider {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let entries = send!(client, iam.list_open_id_connect_providers())?.open_id_connect_provider_list;
        let listed = entries.into_iter().flatten().filter_map(|entry| entry.arn).map(|arn| {
            let url = arn.split_once('/').map_or("", |(_, url)| url);
            // Whoever claimed the name of the bucket behind a provider could sign in to the roles that trust it.
            let bucket = url.split('/').next().and_then(s3::bucket_at).map(|name| s3::bucket::id(client, name));
            Resource::new(&TYPE.kind, arn.as_str()).named(url).link(Uses, bucket)
        });
        let read = |one: Batch| async move {
            Ok(send!(client, iam.get_open_id_connect_provider().open_id_connect_provider_arn(&*one.head().id))?.tags)
        };
        with_tags(client, query, listed.collect(), read).await
    }

    async fn delete(&self, client: &DeleteClient<'_>, provider: &Resource) -> Result<Outcome> {
        send!(client, iam.delete_open_id_connect_provider().open_id_connect_provider_arn(&*provider.id)).map(done)
    }
}
