//! Empties a bucket as a stream, so that its size does not set the memory.

use std::time::Duration;

use aws_sdk_s3::types::{Delete, EncodingType, ObjectIdentifier};
use futures::channel::mpsc;
use futures::future::join;
use futures::{SinkExt, StreamExt};
use tagsweep_kit::paging::Cursor;
use tokio::time::{Instant, sleep_until};

use crate::call;
use crate::fault::Category;
use crate::handler::built;
use crate::handler::prelude::*;

/// S3 takes 3,500 deletes a second under one prefix, and each key of a batch counts.
const KEYS_A_SECOND: f64 = 3400.0;
const IN_FLIGHT: usize = 6;
/// How often the bucket is gone through while some keys fail for a passing reason.
const PASSES: usize = 5;

/// One version of an object, or a delete marker.
#[derive(Clone)]
struct Object {
    key: String,
    /// `null` in a bucket that has no versions.
    version: Option<String>,
}

/// The objects of one listing call.
type Page = Vec<Object>;

/// Where a page of versions or of uploads starts: after this key, and this version or upload of it.
#[derive(Clone, Default, PartialEq)]
struct Marker {
    key: Option<String>,
    id: Option<String>,
}

/// Aborts the open uploads, and deletes every version of every object.
pub async fn empty(client: &RegionClient, bucket: &str) -> Result {
    match abort_uploads(client, bucket).await {
        // Open uploads seldom block a bucket's delete, and `openshift-install` has no permission for them.
        Err(fault) if fault.category != Category::Denied => return Err(fault),
        _ => {}
    }
    let mut result = Ok(());
    for _ in 0..PASSES {
        result = pass(client, bucket).await;
        if !result.as_ref().is_err_and(|fault| matches!(fault.category, Category::Throttled | Category::Transient)) {
            break;
        }
    }
    result
}

/// Lists and deletes at once. A key that cannot be deleted does not stop the others, but a refused call does.
async fn pass(client: &RegionClient, bucket: &str) -> Result {
    let (sender, pages) = mpsc::channel(0);
    let deleting = async {
        let mut turn = Instant::now();
        let mut results = pages
            .map(|page: Page| {
                let start = turn.max(Instant::now());
                turn = start + Duration::from_secs_f64(page.len() as f64 / KEYS_A_SECOND);
                async move {
                    sleep_until(start).await;
                    remove(client, bucket, page).await
                }
            })
            .buffer_unordered(IN_FLIGHT);
        let mut failure = None;
        while let Some(result) = results.next().await {
            failure = failure.or(result?);
        }
        failure.map_or(Ok(()), Err)
    };
    let (listed, deleted) = join(list(client, bucket, sender), deleting).await;
    listed.and(deleted)
}

/// Sends each page of versions to `pages`, and stops early if nobody takes them.
async fn list(client: &RegionClient, bucket: &str, mut pages: mpsc::Sender<Page>) -> Result {
    let mut cursor = Cursor::starting_at(Marker::default());
    let mut held_back = Page::new();
    loop {
        let start = cursor.position();
        let reply = send!(
            client,
            s3.list_object_versions()
                .bucket(bucket)
                .expected_bucket_owner(client.session.account())
                .encoding_type(EncodingType::Url)
                .set_key_marker(start.key)
                .set_version_id_marker(start.id)
        )?;
        let encoding = reply.encoding_type.as_ref();
        let versions = reply.versions.into_iter().flatten().map(|version| (version.key, version.version_id));
        let markers = reply.delete_markers.into_iter().flatten().map(|marker| (marker.key, marker.version_id));
        let page = versions
            .chain(markers)
            .map(|(key, version)| Object { key: decode(text(key), encoding), version })
            .collect();
        // A page is deleted only once the next has been read, since its last version is the marker for that.
        if pages.send(std::mem::replace(&mut held_back, page)).await.is_err() {
            return Ok(());
        }
        if reply.is_truncated != Some(true) {
            return pages.send(held_back).await.or(Ok(()));
        }
        let next = Marker {
            key: reply.next_key_marker.map(|key| decode(key, encoding)),
            id: reply.next_version_id_marker.filter(|id| !id.is_empty()),
        };
        cursor.advance(next).map_err(|_| call::endless("list_object_versions"))?;
    }
}

/// A key as it really is, if the reply says that it has encoded its keys.
fn decode(key: String, encoding: Option<&EncodingType>) -> String {
    if encoding.is_some() {
        percent_encoding::percent_decode_str(&key.replace('+', " ")).decode_utf8_lossy().into_owned()
    } else {
        key
    }
}

/// Returns the first failure of a single key.
async fn remove(client: &RegionClient, bucket: &str, page: Page) -> Result<Option<Fault>> {
    let result = remove_as_named(client, bucket, &page).await;
    // Naming a version takes a permission that `openshift-install` lacks. A bucket with no versions does not need it.
    let is_denied = match &result {
        Err(fault) | Ok(Some(fault)) => fault.category == Category::Denied && !is_lock(&fault.message),
        Ok(None) => false,
    };
    let has_no_versions = page.iter().all(|object| object.version.as_deref() == Some("null"));
    if is_denied && has_no_versions {
        let unversioned = page.into_iter().map(|object| Object { version: None, ..object }).collect();
        return remove_as_named(client, bucket, &unversioned).await;
    }
    result
}

fn is_lock(message: &str) -> bool {
    message.to_lowercase().contains("object lock")
}

async fn remove_as_named(client: &RegionClient, bucket: &str, page: &Page) -> Result<Option<Fault>> {
    let owner = client.session.account();
    // XML cannot carry these characters, so such keys go one by one, in the URL.
    let is_odd = |key: &str| key.chars().any(|c| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'));
    let (odd, ordinary): (Page, Page) = page.iter().cloned().partition(|object| is_odd(&object.key));
    let mut failure = None;
    for Object { key, version } in odd {
        match send!(
            client,
            s3.delete_object().bucket(bucket).expected_bucket_owner(owner).key(key).set_version_id(version)
        ) {
            Err(fault) if fault.concerns_an_item() => {
                failure = failure.or(Some(fault).filter(|fault| !fault.is_not_found()))
            }
            result => drop(result?),
        }
    }
    for keys in ordinary.chunks(1000) {
        let objects = keys.iter().map(|Object { key, version }| {
            built(ObjectIdentifier::builder().key(key).set_version_id(version.clone()).build())
        });
        let delete = built(Delete::builder().set_objects(Some(objects.collect())).quiet(true).build());
        let reply = send!(client, s3.delete_objects().bucket(bucket).expected_bucket_owner(owner).delete(delete))?;
        let faults = reply.errors.into_iter().flatten().map(|error| {
            let message = format!("{} (the object {})", text(error.message), text(error.key));
            let fault = Fault::reported("s3:DeleteObjectVersion", &text(error.code), &message);
            let remedy = "tagsweep never overrides Object Lock. Wait for the lock to end.";
            Fault { remedy: is_lock(&message).then(|| remedy.into()), ..fault }
        });
        failure = failure.or(faults.into_iter().find(|fault| !fault.is_not_found()));
    }
    Ok(failure)
}

async fn abort_uploads(client: &RegionClient, bucket: &str) -> Result {
    let owner = client.session.account();
    let mut cursor = Cursor::starting_at(Marker::default());
    loop {
        let start = cursor.position();
        let reply = send!(
            client,
            s3.list_multipart_uploads()
                .bucket(bucket)
                .expected_bucket_owner(owner)
                .encoding_type(EncodingType::Url)
                .set_key_marker(start.key)
                .set_upload_id_marker(start.id)
        )?;
        let encoding = reply.encoding_type.as_ref();
        let aborts = each(reply.uploads.unwrap_or_default(), |upload| async move {
            let key = decode(text(upload.key), encoding);
            or_missing(send!(
                client,
                s3.abort_multipart_upload()
                    .bucket(bucket)
                    .expected_bucket_owner(owner)
                    .key(key)
                    .set_upload_id(upload.upload_id)
            ))
        });
        aborts.await?;
        let next =
            Marker { key: reply.next_key_marker.map(|key| decode(key, encoding)), id: reply.next_upload_id_marker };
        if reply.is_truncated != Some(true) || cursor.advance(next).is_err() {
            return Ok(());
        }
    }
}
