//! Buckets. Every call names the expected owner, since anyone may take a freed name.

use std::collections::HashMap;
use std::sync::Mutex;

use tagsweep_api::Listing;

use super::{SERVICE, contents, read_tags};
use crate::cache::read_in_batches;
use crate::fault::Sort;
use crate::handler::prelude::*;

pub struct Bucket;

pub static SPEC: Spec = Spec::common(Kind { remade: true, ..Kind::new("bucket", SERVICE, Class::Data) }, "s3:bucket")
    .in_use(&["BucketNotEmpty"]);

/// The regions of buckets whose listing did not tell them.
#[derive(Default)]
pub struct Regions(Mutex<HashMap<String, Option<String>>>);

#[async_trait]
impl Handler for Bucket {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        let listed = pages!(
            cx,
            s3.list_buckets().bucket_region(&*cx.region).max_buckets(10_000),
            set_continuation_token(continuation_token),
            |page| page.buckets
        )?;
        let here = each(listed, |bucket| async move {
            let name = text(bucket.name);
            let region = match bucket.bucket_region {
                Some(region) => Some(region),
                None => locate(cx, &name).await?,
            };
            let made = Resource::new(&SPEC.kind, name.as_str()).named(name).created(time(bucket.creation_date));
            Ok(region.is_none_or(|region| region == *cx.region).then_some(made))
        });
        with_tags(cx, ask, here.await?.into_iter().flatten().collect()).await
    }

    async fn delete(&self, cx: &Deleter<'_>, bucket: &Resource) -> Result<Outcome> {
        let (name, owner) = (&*bucket.id, cx.session.account());
        match send!(cx, s3.delete_bucket().bucket(name).expected_bucket_owner(owner)) {
            Err(fault) if fault.is(SPEC.in_use) => {
                contents::empty(cx, name).await?;
                send!(cx, s3.delete_bucket().bucket(name).expected_bucket_owner(owner)).map(done)
            }
            result => result.map(done),
        }
    }
}

/// `None` when it will not say; reading its tags then shows whether it is here.
async fn locate(cx: &Cx, name: &str) -> Result<Option<String>> {
    if let Some(known) = cx.session.bucket_regions.0.lock().expect("no holder panics").get(name) {
        return Ok(known.clone());
    }
    let region = match send!(cx, s3.get_bucket_location().bucket(name)) {
        Ok(reply) => Some(match reply.location_constraint().map(|constraint| constraint.as_str()) {
            None | Some("") => cx.session.partition.iam_region.to_owned(),
            Some("EU") => "eu-west-1".to_owned(),
            Some(region) => region.to_owned(),
        }),
        Err(fault) if fault.concerns_an_item() => None,
        Err(fault) => return Err(fault),
    };
    cx.session.bucket_regions.0.lock().expect("no holder panics").insert(name.to_owned(), region.clone());
    Ok(region)
}

async fn with_tags(cx: &Cx, ask: Ask<'_>, buckets: Vec<Resource>) -> Result<Vec<Resource>> {
    let read = |one: Batch| async move {
        match read_tags(cx, &one.head().id).await {
            // It is another region's.
            Err(fault) if fault.is(&["PermanentRedirect"]) => {
                Err(Fault { code: "NoSuchBucket".into(), sort: Sort::Refused, ..fault })
            }
            read => Ok(vec![(one.head().id.to_string(), read?)]),
        }
    };
    read_in_batches(cx, ask, buckets, 1, read).await
}

/// `openshift-install` finds buckets through the tag index, so its permissions need not include listing them.
pub async fn fall_back(cx: &Cx, search: &Search, hinted: Vec<String>, listing: &mut Listing) {
    let is_denied = |gap: &tagsweep_api::Gap| gap.what == SPEC.kind.name && gap.problem.cause == Cause::Denied;
    let Some(at) = listing.gaps.iter().position(is_denied) else { return };
    // With no creation time to tell a ghost by, the tags are read anew each time.
    hinted.iter().for_each(|name| cx.session.tags.forget(name));
    let buckets = hinted.into_iter().map(|name| Resource::new(&SPEC.kind, name.as_str()).named(name));
    if let Ok(found) = with_tags(cx, Ask::All(search), buckets.collect()).await {
        listing.resources.extend(found);
        listing.gaps[at].what = "buckets that the tag index does not list";
        listing.gaps[at].essential = false;
    }
}
