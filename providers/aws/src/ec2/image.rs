//! The account's own images. Listing them also finds their snapshots, which often have no tag.

use aws_sdk_ec2::types;

use super::{SERVICE, filters_for, is_one_of, new_resource, snapshot, with_custodian};
use crate::handler::prelude::*;

/// Handles the kind `image`.
pub struct Image;

pub static TYPE: ResourceType = ResourceType::rare(Kind::new("image", SERVICE, Class::Data), "ec2:image")
    .gone_codes(&["InvalidAMIID.NotFound", "InvalidAMIID.Unavailable"]);

/// Whether an image has deregistration protection.
#[derive(PartialEq)]
enum Protection {
    Enabled,
    Disabled,
}

#[async_trait]
impl Handler for Image {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let filters = filters_for(query, "image-id");
        let mut found = describe!(
            client,
            describe_images().owners("self").include_disabled(true).max_results(1000).set_filters(filters.clone()),
            images,
            to_resource
        )?;
        let wanted = found.iter().filter(|image| query.wants(image));
        let snapshots = wanted.flat_map(|image| image.linked(Uses)).map(|id| id.to_string()).collect();
        found.extend(snapshot::with_ids(client, snapshots).await?);
        Ok(found)
    }

    async fn delete(&self, client: &DeleteClient<'_>, image: &Resource) -> Result<Outcome> {
        let id = &*image.id;
        let delete = async || send!(client, ec2.deregister_image().image_id(id)).map(done);
        let unprotect = async { send!(client, ec2.disable_image_deregistration_protection().image_id(id)).map(drop) };
        client.delete_unless_protected(delete, unprotect).await
    }

    async fn protection(&self, _: &RegionClient, image: &Resource) -> Result<Option<&'static str>> {
        Ok((image.handle() == Some(&Protection::Enabled)).then_some("deregistration protection"))
    }
}

fn to_resource(image: types::Image) -> Option<Resource> {
    if is_one_of(image.state(), &["deregistered"]) {
        return None;
    }
    let protection = match image.deregistration_protection() {
        Some(state) if state.starts_with("enabled") => Protection::Enabled,
        _ => Protection::Disabled,
    };
    let snapshots = image.block_device_mappings.into_iter().flatten().filter_map(|device| device.ebs?.snapshot_id);
    let resource = new_resource(&TYPE, image.image_id, image.tags).named(text(image.name)).link(Uses, snapshots);
    let created = image.creation_date.and_then(|date| date.parse().ok());
    Some(with_custodian(resource.with_handle(protection).created(created)))
}
