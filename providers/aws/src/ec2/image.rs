//! The account's own images. Listing them also finds their snapshots, which often have no tag.

use aws_sdk_ec2::types;

use super::{SERVICE, is, narrow, resource, snapshot, with_custodian};
use crate::handler::prelude::*;

pub struct Image;

pub static SPEC: Spec = Spec::rare(Kind::new("image", SERVICE, Class::Data), "ec2:image")
    .gone(&["InvalidAMIID.NotFound", "InvalidAMIID.Unavailable"]);

/// Whether it has deregistration protection.
#[derive(PartialEq)]
struct Protected(bool);

#[async_trait]
impl Handler for Image {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        let filters = narrow(ask, "image-id");
        let mut found = describe!(
            cx,
            describe_images().owners("self").include_disabled(true).max_results(1000).set_filters(filters.clone()),
            images,
            make
        )?;
        let wanted = found.iter().filter(|image| ask.wants(image));
        let snapshots = wanted.flat_map(|image| image.linked(Uses)).map(|id| id.to_string()).collect();
        found.extend(snapshot::with_ids(cx, snapshots).await?);
        Ok(found)
    }

    async fn delete(&self, cx: &Deleter<'_>, image: &Resource) -> Result<Outcome> {
        let is_protection = |fault: &Fault| fault.message.to_lowercase().contains("protection");
        let mut result = send!(cx, ec2.deregister_image().image_id(&*image.id));
        if cx.lift_protection && result.as_ref().is_err_and(is_protection) {
            send!(cx, ec2.disable_image_deregistration_protection().image_id(&*image.id))?;
            result = send!(cx, ec2.deregister_image().image_id(&*image.id));
        }
        match result {
            Err(fault) if is_protection(&fault) => Ok(Outcome::Final(fault.problem_of(Cause::Protected))),
            result => result.map(done),
        }
    }

    async fn protection(&self, _: &Cx, image: &Resource) -> Result<Option<&'static str>> {
        Ok(image.handle().filter(|Protected(on)| *on).map(|_| "deregistration protection"))
    }
}

fn make(image: types::Image) -> Option<Resource> {
    if is(image.state(), &["deregistered"]) {
        return None;
    }
    let protected = Protected(image.deregistration_protection().is_some_and(|state| state.starts_with("enabled")));
    let snapshots = image.block_device_mappings.into_iter().flatten().filter_map(|device| device.ebs?.snapshot_id);
    let made = resource(&SPEC, image.image_id, image.tags).named(text(image.name)).link(Uses, snapshots);
    Some(with_custodian(made.with_handle(protected).created(image.creation_date.and_then(|date| date.parse().ok()))))
}
