//! What a destroy is asked to do.

use tagsweep_api::{Conventions, Resource};

use super::consent::Consent;
use super::failed_listing::FailedListing;
use super::identity::Identity;
use super::ids::Region;
use super::keep_tag::TagPattern;

/// How much of a cluster is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Only the bootstrap node, and what came with it.
    Bootstrap,
    /// Only its `shared` tags on network resources. A zone's tag may be that of a living cluster in another account.
    StaleTags,
}

/// The command that destroys a cluster. Advice names only flags that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Destroy,
    Reap,
}

/// What to do about a resource that is protected against deletion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    Respect,
    Lift,
}

/// A cluster to destroy, and what the user wants left.
#[derive(Clone, Debug)]
pub struct Target {
    pub identity: Identity,
    pub name: Option<String>,
    pub regions: Vec<Region>,
    pub domain: Option<String>,
    pub extent: Extent,
    pub command: Command,
    /// The names of the kinds that `--keep` names.
    pub keep_kinds: Vec<&'static str>,
    pub keep_tags: Vec<TagPattern>,
    /// The words that `--include` names.
    pub included: Vec<&'static str>,
    pub protection: Protection,
    /// `None` when nobody was shown a plan, and all that the cluster owns is meant.
    pub consent: Option<Consent>,
    /// The listings that the user does without, by their names for `--accept-gap`.
    pub accepted_gaps: Vec<String>,
    /// The regions that failed while it was sought by its name, and in which it may have more.
    pub failed_regions: Vec<FailedListing>,
}

impl Target {
    /// The whole cluster, for `destroy`, with nothing kept.
    pub fn new(identity: Identity, regions: Vec<Region>) -> Target {
        Target {
            identity,
            name: None,
            regions,
            domain: None,
            extent: Extent::Whole,
            command: Command::Destroy,
            keep_kinds: Vec::new(),
            keep_tags: Vec::new(),
            included: Vec::new(),
            protection: Protection::Respect,
            consent: None,
            accepted_gaps: Vec::new(),
            failed_regions: Vec::new(),
        }
    }

    pub fn conventions(&self) -> &'static dyn Conventions {
        self.identity.conventions
    }

    /// Whether the whole cluster is to go, with no plan that was shown and no flag that keeps or includes anything.
    pub fn is_plain_destroy(&self) -> bool {
        let has_no_flags = self.keep_kinds.is_empty() && self.keep_tags.is_empty() && self.included.is_empty();
        self.extent == Extent::Whole && self.consent.is_none() && has_no_flags
    }

    /// The value of `--keep` that keeps this kind.
    pub fn keep_value_for(&self, kind: &str) -> Option<&'static str> {
        self.keep_kinds.iter().copied().find(|named| *named == kind || self.conventions().is_kept_with(kind, named))
    }

    pub fn keeps_kind_of(&self, resource: &Resource) -> bool {
        self.keep_value_for(resource.kind.name).is_some()
    }

    /// The value that `--include` would need for this resource to be deleted, and lacks.
    pub fn missing_include(&self, resource: &Resource) -> Option<&'static str> {
        self.conventions().include_value_of(resource.kind).filter(|value| !self.included.contains(value))
    }
}
