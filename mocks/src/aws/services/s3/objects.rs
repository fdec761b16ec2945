//! S3: object versions and open uploads.

use std::ops::Bound::{Excluded, Included, Unbounded};

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::aws::World;
use crate::aws::wire::{Failure, Outcome, Reply, Request, Xml, checked_batch, elements, page, text_of, xml};
use crate::aws::world::{Change, Key, Version};

/// With `encoding-type=url`, S3 encodes keys as a form would, but leaves slashes alone.
fn shown(request: &Request, key: &str) -> String {
    match request.get("encoding-type") {
        Some(_) => {
            form_urlencoded::byte_serialize(key.as_bytes()).map(|it| if it == "%2F" { "/" } else { it }).collect()
        }
        None => key.into(),
    }
}

fn version_id(number: u32) -> String {
    if number == 0 { "null".into() } else { format!("v{number}") }
}

fn version_number(id: &str) -> Outcome<u32> {
    let number = if id == "null" { Some(0) } else { id.strip_prefix('v').and_then(|digits| digits.parse().ok()) };
    number.ok_or_else(|| Failure::violation("InvalidArgument", "Invalid version id specified"))
}

fn listing_head(request: &Request, is_truncated: bool) -> Xml {
    xml!["IsTruncated" => is_truncated].maybe("EncodingType", request.get("encoding-type"))
}

pub(super) fn list_versions(world: &mut World, request: &Request, bucket: Key) -> Outcome {
    let size = world.core.injector.nonempty_page_size(request.size("max-keys", 1000, usize::MAX)?.min(1000));
    let number = request.get("version-id-marker").map_or(Ok(u32::MAX), version_number)?;
    let after = (request.get("key-marker").unwrap_or_default().to_owned(), number);
    let prefix = request.get("prefix").unwrap_or_default();
    let start = if prefix > after.0.as_str() { Included((prefix.into(), 0)) } else { Excluded(after) };
    let versions = world.contents(bucket).versions.range((start, Unbounded));
    let (versions, next) = page(versions.take_while(|((key, _), _)| key.starts_with(prefix)), size);
    let last = next.and(versions.last()).map(|last| last.0);
    let mut result = listing_head(request, next.is_some())
        .maybe("NextKeyMarker", last.map(|last| shown(request, &last.0)))
        .maybe("NextVersionIdMarker", last.map(|last| version_id(last.1)));
    for ((key, number), version) in versions {
        let element = if *version == Version::DeleteMarker { "DeleteMarker" } else { "Version" };
        result = result.node(element, xml!["Key" => shown(request, key), "VersionId" => version_id(*number)]);
    }
    Ok(Reply::document("ListVersionsResult", result))
}

/// Lists each key whose newest version is not a delete marker. The token is the last key of the page before.
pub(super) fn list_current(world: &mut World, request: &Request, bucket: Key) -> Outcome {
    let size = world.core.injector.nonempty_page_size(request.size("max-keys", 1000, usize::MAX)?.min(1000));
    let token = request.get("continuation-token").map(|token| percent_decode_str(token).decode_utf8_lossy());
    let after = token.as_deref().or(request.get("start-after")).unwrap_or_default();
    let prefix = request.get("prefix").unwrap_or_default();
    let start = if prefix > after { Included((prefix.into(), 0)) } else { Excluded((after.into(), u32::MAX)) };
    let versions = &world.contents(bucket).versions;
    let oldest_first = versions.range((start, Unbounded)).take_while(|((key, _), _)| key.starts_with(prefix));
    let mut rest = oldest_first.peekable();
    let current = std::iter::from_fn(|| {
        let ((key, _), version) = rest.next()?;
        let is_newest = rest.peek().is_none_or(|((next, _), _)| next != key);
        Some((is_newest && *version != Version::DeleteMarker).then_some(key))
    });
    let (keys, next) = page(current.flatten(), size);
    let result = listing_head(request, next.is_some())
        .text("KeyCount", keys.len())
        .maybe("NextContinuationToken", next.and(keys.last()).map(|key| utf8_percent_encode(key, NON_ALPHANUMERIC)))
        .repeat("Contents", keys.iter().map(|key| xml!["Key" => shown(request, key)]));
    Ok(Reply::document("ListBucketResult", result))
}

pub(super) fn list_uploads(world: &mut World, request: &Request, bucket: Key) -> Outcome {
    let size = world.core.injector.nonempty_page_size(request.size("max-uploads", 1000, usize::MAX)?.min(1000));
    let after = (request.get("key-marker").unwrap_or_default(), request.get("upload-id-marker").unwrap_or("~"));
    let uploads = world.contents(bucket).uploads.range((Excluded((after.0.into(), after.1.into())), Unbounded));
    let (uploads, next) = page(uploads, size);
    let last = next.and(uploads.last());
    let result = listing_head(request, next.is_some())
        .maybe("NextKeyMarker", last.map(|last| shown(request, &last.0)))
        .maybe("NextUploadIdMarker", last.map(|last| &last.1))
        .repeat("Upload", uploads.iter().map(|(key, id)| xml!["Key" => shown(request, key), "UploadId" => id]));
    Ok(Reply::document("ListMultipartUploadsResult", result))
}

pub(super) fn abort_upload(world: &mut World, request: &Request, bucket: Key) -> Outcome {
    let upload = (request.required("Key")?.to_owned(), request.required("uploadId")?.to_owned());
    if !world.contents(bucket).uploads.remove(&upload) {
        return Err(Failure::new("NoSuchUpload", "The specified upload does not exist.").status(404));
    }
    world.core.journal.record(bucket, Change::Altered("its uploads"));
    Ok(Reply::Empty)
}

pub(super) fn delete_one(world: &mut World, request: &Request, bucket: Key) -> Outcome {
    delete_version(world, request, bucket, request.required("Key")?, request.get("versionId").unwrap_or_default())?;
    world.core.journal.record(bucket, Change::Altered("its objects"));
    Ok(Reply::Empty)
}

pub(super) fn delete_batch(world: &mut World, request: &Request, bucket: Key) -> Outcome {
    let document = request.xml()?;
    let is_quiet = text_of(document.root(), "Quiet") == "true";
    let (mut result, mut deleted_any) = (xml![], false);
    for object in checked_batch(elements(document.root(), "Object").collect(), "Object", 1000)? {
        let (key, version) = (text_of(object, "Key"), text_of(object, "VersionId"));
        let named = || xml!["Key" => key].maybe("VersionId", Some(version).filter(|id| !id.is_empty()));
        if let Err(failure) = delete_version(world, request, bucket, key, version) {
            world.core.fail_item(failure.code);
            result = result.node("Error", named().text("Code", failure.code).text("Message", failure.message));
        } else {
            deleted_any = true;
            result = result.maybe_node("Deleted", (!is_quiet).then(named));
        }
    }
    if deleted_any {
        world.core.journal.record(bucket, Change::Altered("its objects"));
    }
    Ok(Reply::document("DeleteResult", result))
}

fn delete_version(world: &mut World, request: &Request, bucket: Key, key: &str, version: &str) -> Outcome<()> {
    let denied = |message| Err(Failure::new("AccessDenied", message).status(403));
    let permission = if version.is_empty() { "s3:DeleteObject" } else { "s3:DeleteObjectVersion" };
    if world.faults().denies(permission, &request.region, &world[bucket].id) {
        return denied(format!("User is not authorized to perform: {permission}"));
    }
    let contents = world.contents(bucket);
    if version.is_empty() && contents.versioned {
        let newest = contents.versions.range((key.into(), 0)..(key.into(), u32::MAX)).next_back();
        contents.versions.insert((key.into(), newest.map_or(0, |(id, _)| id.1) + 1), Version::DeleteMarker);
        return Ok(());
    }
    let id = (key.to_owned(), if version.is_empty() { 0 } else { version_number(version)? });
    if contents.versions.remove(&id) == Some(Version::Locked) {
        contents.versions.insert(id, Version::Locked);
        return denied("Access Denied because object protected by object lock.".into());
    }
    Ok(())
}
