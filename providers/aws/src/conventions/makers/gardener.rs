//! Gardener. Its machines and network have the cluster's key with the value `1`, so tagsweep never deletes them.

use tagsweep_api::Resource;
use tagsweep_api::conventions::Maker;

use crate::conventions::tags::KUBERNETES;

pub const MAKER: Maker = Maker::tool("gardener", "Gardener");

/// Whether it is tagged as Gardener tags what it makes for `shoot--PROJECT--NAME`.
pub(super) fn has_its_tag(infra_id: &str, resource: &Resource) -> bool {
    infra_id.starts_with("shoot-") && resource.tag(&format!("{KUBERNETES}{infra_id}")) == Some("1")
}
