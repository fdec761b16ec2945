//! What the engine needs to know about a type of resource.

use std::time::Duration;

/// The part that a resource plays in a cluster. The rules of ownership speak of classes, never of kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Runs the cluster's controllers, and may turn out to be protected.
    Machine,
    /// Anything else that lives in a network and is somebody's work: a file system's mount, a database's interface.
    Workload,
    /// Holds contents that cannot be made again.
    Data,
    /// A private network, in which other resources live.
    Network,
    /// A network resource, which has no meaning without its network: a subnet, a gateway, a load balancer.
    /// By default it is deleted without any tag if it is in a network that the cluster owns.
    Plumbing,
    /// A principal or its permissions.
    Identity,
    /// Hands an identity to machines.
    Profile,
    /// A DNS zone or record.
    Dns,
    /// None of these: an address, a key pair, a template.
    Other,
}

/// A type of resource. Kinds are statics, and are equal when their names are.
#[derive(Debug)]
pub struct Kind {
    /// The word for it in `--keep`, in reports and in JSON.
    pub name: &'static str,
    /// The service under which progress is shown.
    pub service: &'static str,
    pub class: Class,
    /// How many one call can delete.
    pub batch: usize,
    /// How long an asynchronous delete takes at least, as a rule. Polling is slower until then.
    pub usual_wait: Duration,
    /// Whether tagsweep can write a tag on it.
    pub taggable: bool,
    /// Outlives the resource that it goes with, and blocks others meanwhile.
    pub lingers: bool,
    /// A running cluster makes it again, untagged. It can be emptied before it is deleted.
    pub remade: bool,
    /// Is detached from its network before it is deleted, which loses the evidence of where it was.
    pub detached_first: bool,
    /// Can be told to survive the resource that it would go with.
    pub separable: bool,
}

impl Kind {
    /// The name of the kind that stands for whatever the tag index shows and the provider does not know.
    pub const OTHER: &'static str = "other";

    /// A taggable kind that is deleted at once, one to a call.
    pub const fn new(name: &'static str, service: &'static str, class: Class) -> Kind {
        Kind {
            name,
            service,
            class,
            batch: 1,
            usual_wait: Duration::ZERO,
            taggable: true,
            lingers: false,
            remade: false,
            detached_first: false,
            separable: false,
        }
    }

    /// For a kind of which one call deletes several.
    pub const fn in_batches_of(self, batch: usize) -> Kind {
        Kind { batch, ..self }
    }

    /// For a kind that the cloud deletes in the background. Sets `usual_wait`.
    pub const fn taking_seconds(self, seconds: u64) -> Kind {
        Kind { usual_wait: Duration::from_secs(seconds), ..self }
    }

    pub const fn untaggable(self) -> Kind {
        Kind { taggable: false, ..self }
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Kind) -> bool {
        self.name == other.name
    }
}

impl Eq for Kind {}
