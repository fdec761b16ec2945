//! Narrows a cluster to the part of it that a command means.

use tagsweep_api::{Class, Resource};

use crate::model::{Extent, Identity, Listings, Target};

/// Whether the command is about this resource of the cluster's.
pub fn is_in_extent(listings: &Listings, target: &Target, resource: &Resource) -> bool {
    match target.extent {
        Extent::Whole => !serves_other_region(target, resource),
        Extent::Bootstrap => belongs_to_bootstrap(listings, &target.identity, resource),
        Extent::StaleTags => is_stale_tag_holder(&target.identity, resource),
    }
}

/// Whether it is global, but is for a cluster of the same name in a region that the command is not about.
pub fn serves_other_region(target: &Target, resource: &Resource) -> bool {
    let served = target.conventions().maker_rules().region_served_by(resource);
    served.is_some_and(|served| !target.regions.iter().any(|region| **region == *served))
}

/// Whether `--stale-tags` takes a dead cluster's `shared` tag off this resource.
pub fn is_stale_tag_holder(identity: &Identity, resource: &Resource) -> bool {
    resource.class == Class::Plumbing && identity.shares(resource)
}

fn belongs_to_bootstrap(listings: &Listings, identity: &Identity, resource: &Resource) -> bool {
    let Some(infra_id) = identity.infra_id() else { return false };
    let conventions = identity.conventions;
    let is_the_node = |id: &str| listings.get(id).is_some_and(|found| conventions.is_bootstrap_node(infra_id, found));
    conventions.is_bootstrap_node(infra_id, resource) || conventions.serves_bootstrap(infra_id, resource, &is_the_node)
}
