//! OpenID Connect providers.

use super::{SERVICE, with_tags};
use crate::handler::prelude::*;
use crate::s3;

pub struct OidcProvider;

static SPEC: Spec =
    Spec::rare(Kind::new("oidc-provider", SERVICE, Class::Identity), "iam:oidc-provider").gone(&["NoSuchEntity"]);

#[async_trait]
impl Handler for OidcProvider {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        let entries = send!(cx, iam.list_open_id_connect_providers())?.open_id_connect_provider_list;
        let listed = entries.into_iter().flatten().filter_map(|entry| entry.arn).map(|arn| {
            let url = arn.split_once('/').map_or("", |(_, url)| url);
            // Whoever claimed the name of the bucket behind a provider could sign in to the roles that trust it.
            let bucket = url.split('/').next().and_then(s3::bucket_at).map(|name| s3::bucket::id(cx, name));
            Resource::new(&SPEC.kind, arn.as_str()).named(url).link(Uses, bucket)
        });
        let read = |one: Batch| async move {
            Ok(send!(cx, iam.get_open_id_connect_provider().open_id_connect_provider_arn(&*one.head().id))?.tags)
        };
        with_tags(cx, ask, listed.collect(), read).await
    }

    async fn delete(&self, cx: &Deleter<'_>, provider: &Resource) -> Result<Outcome> {
        send!(cx, iam.delete_open_id_connect_provider().open_id_connect_provider_arn(&*provider.id)).map(done)
    }
}
