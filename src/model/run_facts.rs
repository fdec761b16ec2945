//! What a run has learnt that no listing shows, or that its own deletes then hide.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::net::IpAddr;

use tagsweep_api::Id;

use super::ids::{InfraId, Region};

/// Whether another cluster still exists. One that could not be checked counts as alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Liveness {
    Alive,
    Gone,
}

/// What one run knows beside its listings, so that each new plan knows what the earlier ones did. It starts empty.
#[derive(Clone, Debug, Default)]
pub struct RunFacts {
    /// The cluster's domains, which its zone may no longer tell.
    pub domains: BTreeSet<String>,
    /// The zones in which it has found records of the cluster's.
    pub zones: BTreeSet<Id>,
    /// The parts whose whole it has deleted.
    pub orphans: HashSet<Id>,
    /// What it has deleted. What lingers after one of these is waited for.
    pub deleted: HashSet<Id>,
    /// The host names and addresses of what it has deleted.
    pub addresses: HashSet<String>,
    /// The IP addresses of the machines that it has set out to delete.
    pub machine_addresses: HashSet<IpAddr>,
    /// The resources that are known to be protected, each with the name of its protection.
    pub protected: BTreeMap<Id, &'static str>,
    /// The other clusters whose tags were found on the cluster's resources.
    pub other_clusters: BTreeMap<InfraId, Liveness>,
    /// Another region in which a cluster of the same name lives, and to which global resources may belong.
    pub namesake: Option<Region>,
    /// The user has said to go against any reprieve.
    pub ignores_reprieves: bool,
}
