//! S3's one kind, its contents, and its tags, which can only be written all together.

pub mod bucket;
pub mod contents;
mod state_store;

use std::collections::BTreeMap;

use aws_sdk_s3::types::{Tag, Tagging};

use crate::handler::prelude::*;
use crate::handler::{built, tag_map};

pub const SERVICE: &str = "S3";

/// The bucket that a host name such as `NAME.s3.REGION.amazonaws.com` or `NAME.s3-website-REGION...` serves.
pub fn bucket_at(host: &str) -> Option<&str> {
    let service = host.rfind(".s3.").max(host.rfind(".s3-"))?;
    host[service..].contains(".amazonaws.").then(|| &host[..service])
}

async fn read_tags(client: &RegionClient, bucket: &str) -> Result<Tags> {
    match send!(client, s3.get_bucket_tagging().bucket(bucket).expected_bucket_owner(client.session.account())) {
        Ok(reply) => Ok(tag_map(reply.tag_set.into_iter().map(|tag| (tag.key, tag.value)))),
        Err(fault) if fault.has_code(&["NoSuchTagSet", "NoSuchTagSetError"]) => Ok(Tags::default()),
        Err(fault) => Err(fault),
    }
}

pub async fn change_tag(client: &RegionClient, bucket: &Resource, change: TagChange<'_>) -> Result {
    let (name, owner) = (&*bucket.name, client.session.account());
    let current = read_tags(client, name).await?;
    let mut tags: BTreeMap<_, _> = current.iter().collect();
    if change.action == TagAction::Add {
        tags.insert(change.key, change.value);
    } else if tags.remove(change.key).is_none_or(|value| value != change.value) {
        return Ok(());
    }
    if tags.is_empty() {
        return send!(client, s3.delete_bucket_tagging().bucket(name).expected_bucket_owner(owner)).map(drop);
    }
    let set = tags.into_iter().map(|(key, value)| built(Tag::builder().key(key).value(value).build()));
    let tagging = built(Tagging::builder().set_tag_set(Some(set.collect())).build());
    send!(client, s3.put_bucket_tagging().bucket(name).expected_bucket_owner(owner).tagging(tagging)).map(drop)
}

#[cfg(test)]
mod tests {
    use super::bucket_at;

    #[test]
    fn a_bucket_is_told_from_its_host_name() {
        for (host, bucket) in [
            ("demo-oidc.s3.us-east-1.amazonaws.com", Some("demo-oidc")),
            ("a.s3.b.s3.amazonaws.com", Some("a.s3.b")),
            ("site.s3-website-us-east-1.amazonaws.com", Some("site")),
            ("demo-oidc.s3.example.com", None),
            ("d111111abcdef8.cloudfront.net", None),
        ] {
            assert_eq!(bucket_at(host), bucket, "{host}");
        }
    }
}
