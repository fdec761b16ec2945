//! How a vCenter is laid out. It has no regions and no DNS, and one listing shows all of it.

use tagsweep_api::conventions::StructureConventions;
use tagsweep_api::{Kind, Resource, Scope, Size};

use super::VsphereConventions;
use crate::facts::Facts;
use crate::kinds;

impl StructureConventions for VsphereConventions {
    fn kinds(&self) -> Vec<&'static Kind> {
        kinds::ALL.to_vec()
    }

    fn has_scope(&self, scope: &Scope) -> bool {
        *scope == Scope::Identity
    }

    fn has_regions(&self) -> bool {
        false
    }

    fn lists_all_regions_at_once(&self) -> bool {
        true
    }

    /// The tag counts as one, since it is what stands for a cluster that has no folder of its own.
    fn is_container(&self, resource: &Resource) -> bool {
        [&kinds::FOLDER, &kinds::TAG].contains(&resource.kind)
    }

    fn only_holds_members(&self, container: &Resource) -> bool {
        *container.kind == kinds::FOLDER
    }

    fn belongs_to_container(&self, _member: &Resource) -> bool {
        false
    }

    fn only_serves_users(&self, resource: &Resource) -> bool {
        *resource.kind == kinds::POLICY
    }

    fn is_detached_from_machines(&self, resource: &Resource) -> bool {
        [&kinds::VOLUME, &kinds::DISK].contains(&resource.kind)
    }

    fn machines_contain_disks(&self) -> bool {
        true
    }

    fn volumes_have_dates(&self) -> bool {
        false
    }

    fn is_kept_with(&self, kind: &str, named: &str) -> bool {
        kind == kinds::DISK.name && named == kinds::VOLUME.name
    }

    fn size_of(&self, resource: &Resource) -> Size {
        Facts::of(resource).size
    }
}
