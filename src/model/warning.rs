//! What a person should know, although it does not change the exit code.

use std::sync::Arc;

use serde::Serialize;
use tagsweep_api::{Problem, Resource};

use super::failed_listing::FailedListing;
use super::ids::{InfraId, Region};
use super::keep_tag::{NearMiss, TagPattern};
use super::reason::Reason;
use super::reprieve::FoundReprieve;
use super::step_failure::StepFailure;

/// One warning. No list in it is empty.
#[derive(Clone, Debug)]
pub enum Warning {
    // What could not be read.
    /// One kind, in one place or several.
    NotListed(Vec<FailedListing>),
    /// Several rare kinds, by name, that the credentials may not list.
    KindsDenied(Vec<&'static str>),
    /// A whole scope.
    ScopeUnread(Box<FailedListing>),
    /// The run stopped before the listings that were behind its first deletes had ended.
    StoppedWhileListing,
    /// These resources' tags, so that they count for no cluster.
    TagsUnread(Vec<Arc<Resource>>),
    /// Which other regions there are for the cluster to live in.
    OtherRegionsUnknown(Problem),
    /// Whether the cluster lives in these regions.
    RegionsUnchecked(Vec<Region>),
    /// The protection of this many resources.
    ProtectionUnread {
        count: usize,
        first: Problem,
    },
    /// Who created the clusters that no tag names an owner of.
    CreatorUnread(Problem),
    /// What the clusters cost.
    PriceUnread(Problem),

    // What stays.
    /// Resources that may have come from the cluster, but are not provably its own.
    LookAlikes(LookAlike, Vec<Arc<Resource>>),
    /// A `ccoctl` set whose name is like the cluster's.
    RelatedSet {
        name: String,
        region: Option<Region>,
    },
    /// The stacks, by name, that hold infrastructure which the cluster ran on.
    StacksRemain(Vec<String>),
    /// A resource that is kept, for a result that does not list resources.
    Kept(Arc<Resource>, Reason),
    /// Nothing of the cluster was found, but these have a similar ID.
    SimilarIds(Vec<InfraId>),

    // Keep tags.
    Reprieved(Box<FoundReprieve>),
    /// These machines or containers have tagsweep's keep tag, which does not keep the rest of their cluster.
    KeepTagKeepsOnly(Vec<Arc<Resource>>),
    NearlyKept(Box<NearMiss>),
    /// A destroy's keep tag matches nothing of its cluster's.
    KeepTagUnused(TagPattern),
    /// No cluster of an account has these keep tags of the reaper's.
    KeepTagsOnNoCluster(Vec<TagPattern>),

    // What the run does or did.
    /// The resource is deleted although it has a tag of this cluster, which is gone.
    TagOfDeadCluster(Arc<Resource>, InfraId),
    ProtectionLifted(Vec<Arc<Resource>>),
    KeepTagNotWritten(Arc<Resource>, StepFailure),
    /// The reaper's record of the cluster could not be written, with this problem or for lack of time.
    ReapingNotWritten(Option<Problem>),
    /// The resource is left, but has lost contents.
    ContentsLost(Arc<Resource>, Emptied),

    // A recovered file.
    /// This name was asked for, and is not known to be the cluster's.
    InexactName(String),
    /// With the file, the installer's own destroyer would take these clusters' DNS records.
    InstallerWouldHarm(Vec<InfraId>),
}

/// What makes a resource that stays look like the cluster's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LookAlike {
    /// Nothing does, but its tags could not be read.
    Unreadable,
    /// A tag names the cluster, without saying that the cluster owns it.
    MentionsCluster,
    /// A maker or an add-on names or tags things so, as this clause says.
    Conventional(&'static str),
    /// Its name holds the infra ID.
    IdInName,
    /// It has the cluster's marks, but is for another region.
    ServesOtherRegion,
    /// It is a disk that was attached to one of the cluster's machines.
    AttachedToMachine,
    /// It is not the cluster's, and a machine's delete detaches it.
    DetachedFromMachine,
    /// It is a private zone that was bound to the cluster's network.
    BoundToNetwork,
    /// It is a record under the cluster's domain.
    RecordUnderDomain,
    /// It is a record elsewhere, which points at the cluster.
    RecordPointsAtCluster,
    /// It is a record that is named as one of the cluster's entry points.
    RecordWithClusterName,
}

/// How far the emptying of a resource came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Emptied {
    Partly,
    Fully,
}
