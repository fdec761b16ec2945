//! The one record type that every simulated thing is stored as.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;

use super::{Key, Owner, Place, Tags};
use crate::aws::Kind;

/// Where a resource is in its life.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Live,
    Stopped,
    Deleting,
    /// Ended at this time on the simulator's clock.
    Dead(Duration),
}

/// A setting that makes a delete fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    /// Termination protection of an instance, deletion protection of a v2 load balancer or an Auto Scaling group,
    /// deregistration protection of an image, or a compliance lock on one object of a bucket.
    Deletion,
    /// Stop protection of an instance, which blocks termination too.
    Stop,
}

/// What is true of a resource now. It is the field `is`, so that code reads `resource.is.kept`.
#[derive(Debug, Default)]
pub struct Traits {
    pub state: State,
    pub protections: Vec<Protection>,
    /// A volume or interface that is deleted when its holder ends.
    pub goes_with_holder: bool,
    /// An interface that an AWS service holds.
    pub managed: bool,
    /// An interface with a public address that is not an Elastic IP.
    pub public: bool,
    /// A key or secret whose delete is scheduled. It has ended, but stays listed for longer than any run.
    pub recoverable: bool,
    /// Its owner has asked for it to stay.
    pub kept: bool,
    /// An untagged network resource, which is the cluster's only while nobody else's workload lives in its VPC.
    pub contained: bool,
}

/// One simulated thing, with whose it is by construction. It stays in the world after its end.
#[derive(Debug)]
pub struct Resource {
    pub kind: Kind,
    pub id: String,
    pub name: String,
    pub place: Place,
    pub owner: Option<Owner>,
    pub created: Timestamp,
    pub tags: Tags,
    /// What the tag index still shows, and until when.
    pub stale_tags: Option<(Duration, Tags)>,
    pub is: Traits,
    /// Plain values, under their names on the wire.
    pub fields: Vec<(&'static str, String)>,
    /// What it vanishes with.
    pub parent: Option<Key>,
    pub children: Vec<Key>,
    /// What it uses. The target's kind tells the relation, and dead targets stay in the list.
    pub links: Vec<Key>,
    /// The existing resources that link to it.
    pub users: BTreeSet<(Kind, Key)>,
}

impl Resource {
    pub fn exists(&self) -> bool {
        !matches!(self.is.state, State::Dead(_))
    }

    /// Whether it exists and nobody has asked for its end.
    pub fn is_alive(&self) -> bool {
        matches!(self.is.state, State::Live | State::Stopped)
    }

    pub fn is_protected(&self) -> bool {
        !self.is.protections.is_empty()
    }

    /// Picks the service's word for the current state.
    pub fn phase<T>(&self, alive: T, deleting: T, dead: T) -> T {
        match self.is.state {
            State::Live | State::Stopped => alive,
            State::Deleting => deleting,
            State::Dead(_) => dead,
        }
    }

    /// The field's value, or the empty string.
    pub fn field(&self, name: &str) -> &str {
        self.fields.iter().find(|field| field.0 == name).map_or("", |field| &field.1)
    }

    /// The field's value, unless it is empty.
    pub fn optional(&self, name: &str) -> Option<&str> {
        Some(self.field(name)).filter(|value| !value.is_empty())
    }

    /// What follows the last slash of its ARN, which is the id of a key or a distribution.
    pub fn short_id(&self) -> &str {
        self.id.rsplit('/').next().unwrap_or_default()
    }

    pub fn set(&mut self, name: &'static str, value: impl ToString) -> &mut Self {
        self.fields.retain(|field| field.0 != name);
        self.fields.push((name, value.to_string()));
        self
    }

    pub fn tag(&mut self, key: &str, value: &str) -> &mut Self {
        self.tags.insert(key.into(), value.into());
        self
    }

    /// The id of an association or attachment that this resource identifies.
    pub fn derived_id(&self, prefix: &str) -> String {
        format!("{prefix}-{}", self.id.rsplit('-').next().unwrap_or_default())
    }
}
