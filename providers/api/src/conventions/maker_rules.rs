//! What single makers and add-ons do that the cluster's marks alone would get wrong.

use std::collections::BTreeSet;

use super::{Maker, Tag};
use crate::{Kind, Resource};

/// A tag that proves whose a resource is, but only on one kind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProvingTag {
    pub kind: &'static Kind,
    pub tag: Tag,
}

impl ProvingTag {
    pub fn new(kind: &'static Kind, tag: Tag) -> ProvingTag {
        ProvingTag { kind, tag }
    }
}

/// The exceptions that a platform's makers need. Every default means that there is none.
///
/// A text that a method returns is a clause about the resource, such as "it is kops' state store".
pub trait MakerRules {
    /// The maker that shows only in the value of the cluster's key, as Gardener writes `1` where others write `owned`.
    fn maker_by_value(&self, _infra_id: &str, _resource: &Resource) -> Option<Maker> {
        None
    }

    /// The service that may run this cluster's control plane, which
    /// [`Provider::has_control_plane`](crate::Provider::has_control_plane) asks.
    fn control_plane_service(&self, _infra_id: &str, _maker: Maker) -> Option<Maker> {
        None
    }

    /// The tags by which add-ons name the cluster on what they make. They prove a resource that nothing foreign uses.
    fn proving_tags(&self, _infra_id: &str) -> Vec<ProvingTag> {
        Vec::new()
    }

    /// A maker's own tag on this resource which says that it must not be deleted.
    fn keep_tag_on(&self, _resource: &Resource) -> Option<Tag> {
        None
    }

    /// Why a resource that has the cluster's marks serves others too, and must stay.
    fn why_it_serves_others(&self, _infra_id: &str, _resource: &Resource) -> Option<&'static str> {
        None
    }

    /// The one region that a global resource is for, where its name tells. Clusters in two regions may share a name.
    fn region_served_by<'a>(&self, _resource: &'a Resource) -> Option<&'a str> {
        None
    }

    /// Whether both a hosted cluster and the cluster that runs its control plane tag such a resource as their own, as
    /// they do the private link between them.
    fn gets_marks_of_host(&self, _resource: &Resource) -> bool {
        false
    }

    /// Why a resource with no cluster's tag probably came from this cluster. It is only ever named.
    fn likeness(&self, _infra_id: &str, _domains: &BTreeSet<String>, _resource: &Resource) -> Option<&'static str> {
        None
    }
}

/// For a platform that needs no exception.
pub(super) struct NoMakerRules;

impl MakerRules for NoMakerRules {}
