//! Key pairs.

use super::{SERVICE, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `key-pair`.
pub struct KeyPair;

static TYPE: ResourceType = ResourceType::rare(Kind::new("key-pair", SERVICE, Class::Other), "ec2:key-pair")
    .gone_codes(&["InvalidKeyPair.NotFound"]);

#[async_trait]
impl Handler for KeyPair {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        let pairs = send!(client, ec2.describe_key_pairs())?.key_pairs.into_iter().flatten();
        Ok(pairs
            .map(|p| new_resource(&TYPE, p.key_pair_id, p.tags).named(text(p.key_name)).created(time(p.create_time)))
            .collect())
    }

    async fn delete(&self, client: &DeleteClient<'_>, pair: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_key_pair().key_pair_id(&*pair.id)).map(done)
    }
}
