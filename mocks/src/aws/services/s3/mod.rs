//! S3: buckets and their tags.

mod objects;

use super::{add_tags, remove_tags};
use crate::aws::wire::{
    Failure, Outcome, Reply, Request, Xml, checked_batch, elements, page, text_of, unknown_action, xml,
};
use crate::aws::world::Key;
use crate::aws::{Kind, World};

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    let bucket = |world: &World| find(world, request);
    match request.action.as_str() {
        "ListBuckets" => list(world, request),
        "GetBucketLocation" => {
            let region = &world.location(bucket(world)?).region;
            Ok(Reply::document("LocationConstraint", Xml::escaped(if region == "us-east-1" { "" } else { region })))
        }
        "GetBucketTagging" => match &world[bucket(world)?].tags {
            tags if tags.is_empty() => Err(Failure::new("NoSuchTagSet", "The TagSet does not exist").status(404)),
            tags => Ok(Reply::document("Tagging", xml![].tags("TagSet", "Tag", tags))),
        },
        "PutBucketTagging" => {
            let document = request.xml()?;
            let tags = elements(document.root(), "Tag").map(|tag| (text_of(tag, "Key"), Some(text_of(tag, "Value"))));
            replace_tags(world, bucket(world)?, &checked_batch(tags.collect(), "TagSet", 50)?)
        }
        "DeleteBucketTagging" => replace_tags(world, bucket(world)?, &[]),
        "ListObjectsV2" => objects::list_current(world, request, bucket(world)?),
        "ListObjectVersions" => objects::list_versions(world, request, bucket(world)?),
        "ListMultipartUploads" => objects::list_uploads(world, request, bucket(world)?),
        "AbortMultipartUpload" => objects::abort_upload(world, request, bucket(world)?),
        "DeleteObjects" => objects::delete_batch(world, request, bucket(world)?),
        "DeleteObject" => objects::delete_one(world, request, bucket(world)?),
        "DeleteBucket" => {
            let bucket = bucket(world)?;
            if !world.contents(bucket).versions.is_empty() {
                return Err(Failure::new("BucketNotEmpty", "The bucket you tried to delete is not empty").status(409));
            }
            world.delete(bucket);
            Ok(Reply::Empty)
        }
        action => Err(unknown_action(action)),
    }
}

fn find(world: &World, request: &Request) -> Outcome<Key> {
    let name = request.required("Id")?;
    let bucket = (0..world.places.len())
        .find_map(|place| world.find(place, Kind::Bucket, name))
        .ok_or_else(|| Failure::new("NoSuchBucket", "The specified bucket does not exist").status(404))?;
    let home = world.location(bucket);
    if home.region != request.region && request.action != "GetBucketLocation" {
        let message = "The bucket you are attempting to access must be addressed using the specified endpoint.";
        return Err(Failure::new("PermanentRedirect", message).status(301));
    }
    let is_expected = request.get("ExpectedOwner").is_none_or(|owner| owner == home.account);
    if home.account != world.places[request.place].account || !is_expected {
        return Err(Failure::new("AccessDenied", "Access Denied").status(403));
    }
    Ok(bucket)
}

fn list(world: &mut World, request: &Request) -> Outcome {
    let region = request.get("bucket-region");
    if region.is_some_and(|region| region != request.region) {
        return Err(Failure::violation("InvalidArgument", "bucket-region must be the region of the endpoint"));
    }
    let has_parameters = ["bucket-region", "max-buckets", "prefix"].iter().any(|name| request.get(name).is_some());
    let size = request.size("max-buckets", 10_000, 10_000)?;
    let size = if has_parameters { world.core.injector.page_size(size) } else { size };
    let (caller, start) = (&world.places[request.place], request.start("continuation-token")?);
    let mut buckets: Vec<Key> = (world.places.iter().enumerate())
        .filter(|(_, place)| place.account == caller.account && place.partition == caller.partition)
        .filter(|(_, place)| region.is_none_or(|region| region == place.region))
        .flat_map(|(place, _)| world.list(place, Kind::Bucket, start))
        .filter(|&bucket| world[bucket].id.starts_with(request.get("prefix").unwrap_or_default()))
        .collect();
    buckets.sort_unstable();
    let (buckets, next) = page(buckets.into_iter(), size);
    let buckets = buckets.into_iter().map(|key| {
        xml!["Name" => world[key].id, "CreationDate" => world[key].created]
            .maybe("BucketRegion", has_parameters.then_some(&world.location(key).region))
    });
    let result = xml![].list("Buckets", "Bucket", buckets).maybe("ContinuationToken", next);
    Ok(Reply::document("ListAllMyBucketsResult", result))
}

fn replace_tags(world: &mut World, bucket: Key, tags: &[(&str, Option<&str>)]) -> Outcome {
    let before = world[bucket].tags.clone();
    let dropped = before.keys().map(String::as_str).filter(|key| tags.iter().all(|tag| tag.0 != *key));
    remove_tags(world, &[bucket], &dropped.collect::<Vec<_>>())?;
    add_tags(world, &[bucket], tags)
}
