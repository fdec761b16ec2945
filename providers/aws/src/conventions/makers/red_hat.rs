//! OpenShift Dedicated and ROSA, which Red Hat manages.

use tagsweep_api::conventions::Maker;

pub const OSD: Maker = Maker::service("osd", "OSD");
pub const ROSA: Maker = Maker::service("rosa", "ROSA");

/// The service that writes this tag.
pub fn of_tag(key: &str, value: &str) -> Option<Maker> {
    match (key, value) {
        ("red-hat-clustertype", "osd") => Some(OSD),
        ("red-hat-clustertype" | "rosa_cluster_id", _) | ("red-hat-managed", "true") => Some(ROSA),
        _ => key.starts_with("api.openshift.com/").then_some(ROSA),
    }
}
