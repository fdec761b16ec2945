//! Key pairs.

use super::{SERVICE, resource};
use crate::handler::prelude::*;

pub struct KeyPair;

static SPEC: Spec =
    Spec::rare(Kind::new("key-pair", SERVICE, Class::Other), "ec2:key-pair").gone(&["InvalidKeyPair.NotFound"]);

#[async_trait]
impl Handler for KeyPair {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        let pairs = send!(cx, ec2.describe_key_pairs())?.key_pairs.into_iter().flatten();
        Ok(pairs
            .map(|p| resource(&SPEC, p.key_pair_id, p.tags).named(text(p.key_name)).created(time(p.create_time)))
            .collect())
    }

    async fn delete(&self, cx: &Deleter<'_>, pair: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_key_pair().key_pair_id(&*pair.id)).map(done)
    }
}
