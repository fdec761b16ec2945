//! Gives each resource a verdict and a reason. Pure code: it makes no call.

mod bootstrap;
mod consent;
mod dns;
mod domain;
mod judge;
mod remarks;
mod untagging;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use serde::Serialize;
use tagsweep_api::{Class, Detail, Gap, Id, Relation, Resource, Scope, State};

pub use consent::Consent;
pub use dns::owns_zone;
pub use judge::judge;
pub use remarks::{doubtful, is_named_like, on_records, remarks};

use crate::discover::World;
use crate::identity::Identity;
use crate::identity::TagPattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Shared,
    Spared,
    Owned,
    Part,
    Contained,
    Foreign,
}

impl Verdict {
    pub fn is_doomed(self) -> bool {
        matches!(self, Verdict::Owned | Verdict::Part | Verdict::Contained)
    }
}

/// How much of a cluster is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    Bootstrap,
    /// Only its `shared` tags on network plumbing. A zone's tag may be that of a living cluster in another account.
    StaleTags,
}

impl Extent {
    pub fn includes(self, world: &World, identity: &Identity, resource: &Resource) -> bool {
        match self {
            Extent::Whole => true,
            Extent::Bootstrap => bootstrap::includes(world, identity, resource),
            Extent::StaleTags => resource.class == Class::Plumbing && !identity.shared_tags(resource).is_empty(),
        }
    }
}

/// The command that destroys a cluster. Advice names only flags that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Destroy,
    Reap,
}

/// A cluster to destroy, and what the user wants left.
#[derive(Clone, Debug)]
pub struct Target {
    pub identity: Identity,
    pub name: Option<String>,
    pub regions: Vec<Arc<str>>,
    pub domain: Option<String>,
    pub keep_kinds: Vec<&'static str>,
    pub keep_tags: Vec<TagPattern>,
    pub extent: Extent,
    /// `None` when nobody was shown a plan, and all that the cluster owns is meant.
    pub consent: Option<Consent>,
    /// The listings that the user does without, by their names for `--accept-gap`.
    pub accepted_gaps: Vec<String>,
    /// The regions that failed while it was sought by its name, and in which it may have more.
    pub failed_regions: Vec<(Scope, Gap)>,
    pub command: Command,
}

impl Target {
    pub fn new(identity: Identity, regions: Vec<Arc<str>>) -> Target {
        Target {
            identity,
            name: None,
            regions,
            domain: None,
            keep_kinds: Vec::new(),
            keep_tags: Vec::new(),
            extent: Extent::Whole,
            consent: None,
            accepted_gaps: Vec::new(),
            failed_regions: Vec::new(),
            command: Command::Destroy,
        }
    }

    pub fn label(&self) -> String {
        let part = match self.extent {
            Extent::Whole => "",
            Extent::Bootstrap => "the bootstrap node of ",
            Extent::StaleTags => "the stale tags of ",
        };
        format!("{part}{}", self.identity.label())
    }
}

/// What a run has learnt that no listing shows, or that its own deletes then hide.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    pub domains: BTreeSet<String>,
    /// The zones in which it has found records of the cluster's.
    pub zones: BTreeSet<Id>,
    /// Parts whose whole has been deleted.
    pub orphans: HashSet<Id>,
    /// What it has deleted. What lingers after one of these is waited for.
    pub deleted: HashSet<Id>,
    /// The resources that are known to be protected, and how.
    pub protected: BTreeMap<Id, &'static str>,
    /// The host names of the load balancers that it has deleted.
    pub hosts: HashSet<String>,
    /// Other clusters whose tags were found, and whether each is alive.
    pub rivals: BTreeMap<String, bool>,
    /// Another region in which a cluster of the same name lives, and to which global resources may belong.
    pub namesake: Option<Arc<str>>,
}

#[derive(Clone, Debug)]
pub struct Judged {
    pub resource: Arc<Resource>,
    pub verdict: Verdict,
    pub reason: String,
    /// Whether to write the keep tag on it.
    pub stamp: bool,
    /// The tags to take off it.
    pub untag: Vec<(String, String)>,
}

/// That a record must go before the thing that proves it to be the cluster's.
#[derive(Clone, Debug)]
pub struct Proof {
    pub record: Id,
    pub evidence: Id,
    /// Without it, a later run could not tell.
    pub sole: bool,
}

/// Whatever is not in here is foreign.
#[derive(Clone, Debug, Default)]
pub struct Judgement {
    pub items: BTreeMap<Id, Judged>,
    pub domains: BTreeSet<String>,
    /// The zones, other than its own, that hold or held its records.
    pub zones: BTreeSet<Id>,
    pub proofs: Vec<Proof>,
    /// The API and router records in a zone that it shares, whose targets prove nothing.
    pub unproved: Vec<Arc<Resource>>,
}

impl Judgement {
    pub fn verdict(&self, id: &str) -> Verdict {
        self.items.get(id).map_or(Verdict::Foreign, |judged| judged.verdict)
    }

    pub fn is_doomed(&self, id: &str) -> bool {
        self.verdict(id).is_doomed()
    }

    pub fn doomed(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.items.values().filter(|judged| judged.verdict.is_doomed()).map(|judged| &judged.resource)
    }

    /// The regions of the load balancers that the cluster's records point at: where it lives, or lived.
    pub fn named_regions(&self) -> BTreeSet<Arc<str>> {
        let hosts = self.items.values().flat_map(|judged| match &judged.resource.detail {
            Detail::Record { targets, .. } if judged.resource.name.starts_with("api") => &targets[..],
            _ => &[],
        });
        hosts.filter_map(|host| Some(host.balancer.as_ref()?.1.as_str().into())).collect()
    }
}

/// Whether it will be gone soon without our help.
pub fn is_leaving(world: &World, resource: &Resource) -> bool {
    let is_going = |resource: &Resource| resource.state == State::Going;
    is_going(resource)
        || resource.linked(Relation::GoesWith).any(|id| world.get(id).is_some_and(|holder| is_going(holder)))
}
