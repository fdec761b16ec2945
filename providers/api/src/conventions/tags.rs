//! The tags by which clusters mark their resources, and how tagsweep's own tags are spelt.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;

use super::{Maker, Reaping};
use crate::{Resource, text};

/// The value of a cluster's key on what the cluster made, and is to be deleted with it.
pub const OWNED: &str = "owned";
/// The value of a cluster's key on what the cluster only borrows.
pub const SHARED: &str = "shared";

/// Tags that must all be on a resource.
pub type TagMap = BTreeMap<String, String>;

/// One tag. It is shown as `KEY=VALUE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    pub key: String,
    pub value: String,
}

impl Tag {
    pub fn new(key: impl Into<String>, value: impl Into<String>) -> Tag {
        Tag { key: key.into(), value: value.into() }
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.key, self.value)
    }
}

/// What a tag says that a cluster has to do with a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stake {
    Owns,
    Shares,
    /// The tag names the cluster without saying either.
    Mentions,
}

/// What one tag says about whose a resource is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Claim<'a> {
    pub cluster: &'a str,
    pub stake: Stake,
    pub key: &'a str,
    /// The cluster is named by the tag's value. People set values freely, so it may be another name for a cluster.
    pub in_value: bool,
}

impl<'a> Claim<'a> {
    /// The claim of a tag whose key names the cluster, and whose value says how.
    pub fn by_key(cluster: &'a str, key: &'a str, value: &str) -> Claim<'a> {
        let stake = match value {
            OWNED => Stake::Owns,
            SHARED => Stake::Shares,
            _ => Stake::Mentions,
        };
        Claim { cluster, stake, key, in_value: false }
    }

    /// The claim of a tag whose value names the cluster, and whose key says how.
    pub fn by_value(key: &'a str, value: &'a str, stake: Stake) -> Claim<'a> {
        Claim { cluster: value, stake, key, in_value: true }
    }
}

/// A tag that tagsweep writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OwnTag {
    /// Keeps a resource for ever, whatever its value.
    Keep,
    /// When the reaper first saw a cluster whose age nothing else tells.
    FirstSeen,
    /// What a reap knew of a cluster before it began to delete: a [`Reaping`].
    Reaping,
    /// When a cluster's *reprieve* ends. Until then, nothing destroys it unattended.
    KeepUntil,
    /// Who asked for the reprieve.
    KeptBy,
    /// Why they did.
    KeepReason,
    /// When the reaper gave notice that the cluster is due.
    Announced,
    /// The time before which that notice said that the cluster would not be destroyed.
    Deadline,
}

impl OwnTag {
    pub const ALL: &[OwnTag] = &[
        OwnTag::Keep,
        OwnTag::FirstSeen,
        OwnTag::Reaping,
        OwnTag::KeepUntil,
        OwnTag::KeptBy,
        OwnTag::KeepReason,
        OwnTag::Announced,
        OwnTag::Deadline,
    ];

    /// What follows the program's name in its key.
    pub fn name(self) -> &'static str {
        match self {
            OwnTag::Keep => "keep",
            OwnTag::FirstSeen => "first-seen",
            OwnTag::Reaping => "reaping",
            OwnTag::KeepUntil => "keep-until",
            OwnTag::KeptBy => "kept-by",
            OwnTag::KeepReason => "keep-reason",
            OwnTag::Announced => "announced",
            OwnTag::Deadline => "deadline",
        }
    }
}

/// How tags are spelt on a platform. GCP's labels are tags here too.
pub trait TagConventions {
    /// The cluster's *marks*: the tags that each say "owned by the cluster with this infra ID". The first is the one
    /// that tagsweep may write.
    fn marks(&self, infra_id: &str) -> Vec<Tag>;

    /// The cluster that a key names.
    fn cluster_of_key<'a>(&self, key: &'a str) -> Option<&'a str>;

    /// How the keys of all clusters' and `ccoctl` sets' marks begin. It narrows the search for every cluster.
    fn key_prefixes(&self) -> Vec<String>;

    /// The key of one of tagsweep's own tags. Once released it must never change, since accounts hold it.
    fn own_key(&self, tag: OwnTag) -> String;

    /// The key that the reaper reads as an expiry date without being told to.
    fn expiry_key(&self) -> &'static str;

    /// What this tag says about whose a resource is, if anything.
    fn claim<'a>(&self, key: &'a str, value: &'a str) -> Option<Claim<'a>> {
        Some(Claim::by_key(self.cluster_of_key(key)?, key, value))
    }

    /// The key whose value is the cluster's UUID.
    fn uuid_key(&self) -> Option<&'static str> {
        None
    }

    /// The key whose value is only the resource's own name.
    fn name_key(&self) -> Option<&'static str> {
        None
    }

    /// The tag on what `ccoctl` made under this name. Such a set holds a cluster's cloud credentials, and outlives it.
    fn set_mark(&self, _name: &str) -> Option<Tag> {
        None
    }

    /// The name of the `ccoctl` set that this tag is the mark of.
    fn set_of_tag<'a>(&self, _key: &'a str, _value: &str) -> Option<&'a str> {
        None
    }

    /// The stack or deployment that made this resource, and through which it should be removed.
    fn stack_of<'a>(&self, _resource: &'a Resource) -> Option<&'a str> {
        None
    }

    /// Refuses a tag that cannot identify a cluster on this platform. The error follows "the identifier".
    fn check_identifying_tag(&self, _key: &str, _value: &str) -> Result<(), String> {
        Ok(())
    }

    /// A time as a tag's value.
    fn write_time(&self, time: Timestamp) -> String {
        format!("{time:.0}")
    }

    /// Reads what `write_time` writes, and the dates that people write on this platform.
    fn read_time(&self, value: &str) -> Option<Timestamp> {
        text::moment(value)
    }

    /// As much of a person's text as a tag's value can hold. It is empty if nothing can be kept.
    fn write_text(&self, text: &str) -> String {
        text.to_owned()
    }

    /// The keys under which people usually name a cluster's owner, the best first. Letter case does not count.
    fn owner_keys(&self) -> &'static [&'static str] {
        &["owner", "user", "created-by", "createdby", "created_by"]
    }

    /// The value of the tag [`OwnTag::Reaping`].
    fn write_reaping(&self, reaping: &Reaping) -> String {
        reaping.to_string()
    }

    /// Reads what `write_reaping` writes. `makers` are the platform's.
    fn read_reaping(&self, value: &str, makers: &[Maker]) -> Option<Reaping> {
        Reaping::parse(value, makers)
    }
}
