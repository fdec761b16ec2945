//! Why a resource has its verdict.

use std::sync::Arc;

use tagsweep_api::Resource;
use tagsweep_api::conventions::{Tag, TagMap};

use super::keep_tag::TagPattern;

/// The one rule that decided about a resource. It is small and cheap to clone, since every resource has one.
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    // Reasons to delete.
    /// It has these tags of the cluster's.
    Tagged(Arc<TagMap>),
    /// It is an untagged zone that the installer made for the cluster.
    ZoneMadeForCluster,
    /// It has no tag, a name that only the cluster gives, and no tie to anything foreign.
    ExactName,
    /// It has no cluster's tag, and its name, description or ties prove it, as this clause says.
    Proved(&'static str),
    /// An add-on has given it this tag with the cluster's name, and nothing foreign uses it.
    TaggedByAddOn(Arc<Tag>),
    /// It exists only through this resource.
    PartOf(Arc<Resource>),
    /// It is written in something else, and refers to this resource.
    RefersTo(Arc<Resource>),
    /// The cloud deletes it together with this resource.
    GoesWith(Arc<Resource>),
    /// This run has deleted what it belonged to.
    HolderDeleted,
    /// It is untagged, and serves this container, which nobody else uses.
    InContainer(Arc<Resource>),
    /// It is the firewall rule that lets people reach the bootstrap node.
    BootstrapAccess,
    /// It is a DNS record that points at this resource.
    PointsAt(Arc<Resource>),
    /// It is a DNS record whose target was the cluster's, and is gone.
    TargetWasTheClusters,
    /// It is a DNS record whose target is gone, and a record in the cluster's own zone has the same name and target.
    SameAsPrivateRecord,
    /// It is named as the record of the cluster's machines, and holds only placeholders and their former addresses.
    HoldsNoOtherAddress,
    /// It is the ownership record of this DNS record.
    Describes(Arc<Resource>),
    /// It is an ownership record that names the cluster, and what it was about is gone.
    NamesClusterAsOwner,

    // Reasons to keep.
    /// The cluster only borrows it, as this tag says.
    SharedTag(Arc<Tag>),
    /// It has the cluster's tag, but is built into a network that is not the cluster's.
    BuiltIntoForeign,
    /// It is shared for this reason, and even its tag has to stay: without it, it would look like the cluster's.
    TagMustStay(Arc<Reason>),
    /// It is a machine that has the cluster's key with this other value than `owned`.
    UnownedMachine(Arc<Tag>),
    /// It has tagsweep's own keep tag.
    KeepTag,
    /// It has this keep tag of its maker's.
    MakersKeepTag(Arc<Tag>),
    /// It has the cluster's marks, but serves others too, as this clause says.
    ServesOthers(&'static str),
    /// This backup tool made it, and copied its tags from the source.
    Backup(&'static str),
    /// `--keep` names this kind, which is its own or covers it.
    KeptKind(&'static str),
    /// It has this tag, which `--keep-tag` names.
    KeptByTag(Arc<TagPattern>),
    /// It is a part of this resource, which is kept.
    PartOfKept(Arc<Resource>),
    /// It is the container of this resource, which is kept.
    HoldsKept(Arc<Resource>),

    /// It only serves what uses it, and this user is kept.
    UsedByKept(Arc<Resource>),
    /// The cluster's tags exist only through it, and this resource of the cluster's is kept.
    ProvesKept(Arc<Resource>),
    /// It is not the cluster's, but is being deleted already, and is waited for.
    Leaving,
}

impl Reason {
    /// Whether only a flag of this run's keeps the resource.
    pub fn is_a_flag(&self) -> bool {
        matches!(self, Reason::KeptKind(_) | Reason::KeptByTag(_))
    }
}
