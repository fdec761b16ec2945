//! Ready-made vCenters for tests, benchmarks and demonstrations. `scale` multiplies every wait in them.

mod random;

use std::time::Duration;

pub use random::{Complication, Random, random};

pub use crate::common::{Ending, Reaped};
use crate::vsphere::{Cluster, ClusterSpec, Sim, World};

/// The names that [`named`] knows.
pub const NAMES: [&str; 4] = ["default", "large", "ci-account", "two-vcenters"];

/// The infra ID of the target in most accounts.
pub const INFRA_ID: &str = "demo-test-569wj";

/// A filled simulator, with the clusters that are meant to go and those that are not.
pub type Account = crate::common::Account<Sim, Cluster>;

impl Account {
    /// Builds the target and then one other cluster, among look-alikes.
    pub fn of(scale: f64, target: &ClusterSpec, other: &ClusterSpec) -> Self {
        let sim = Sim::new(scale);
        let (targets, others) = (vec![sim.add_cluster(target)], vec![sim.add_cluster(other)]);
        Self { sim, targets, others }.with(World::add_look_alikes)
    }

    pub fn floor(&self) -> Duration {
        self.sim.floor(&self.going())
    }
}

/// The account of that name. `size` counts its nodes or clusters.
pub fn named(name: &str, scale: f64, size: Option<usize>) -> Option<Account> {
    Some(match name {
        "default" => default(scale),
        "large" => large(scale, size.unwrap_or(120)),
        "ci-account" => ci_account(scale, size.unwrap_or(8)),
        "two-vcenters" => with_neighbour(scale, &ClusterSpec { vcenters: 2, ..ClusterSpec::new(INFRA_ID) }),
        _ => return None,
    })
}

/// The given cluster, and a neighbour whose infra ID begins with its own.
pub fn with_neighbour(scale: f64, spec: &ClusterSpec) -> Account {
    Account::of(scale, spec, &spec.neighbour())
}

pub fn default(scale: f64) -> Account {
    with_neighbour(scale, &ClusterSpec::new(INFRA_ID))
}

/// A cluster with this many nodes, and a volume on each worker.
pub fn large(scale: f64, nodes: usize) -> Account {
    let masters = nodes.clamp(1, 3);
    let workers = nodes.saturating_sub(masters);
    with_neighbour(scale, &ClusterSpec { masters, workers, volumes: workers, ..ClusterSpec::new(INFRA_ID) })
}

/// This many clusters. Every other one, from the first, is more than a day old and is a target.
pub fn ci_account(scale: f64, clusters: usize) -> Account {
    let sim = Sim::new(scale);
    let spec = |index: usize| ClusterSpec {
        hours_old: [48, 2, 30, 12][index % 4],
        has_host_groups: index % 3 == 2,
        ..ClusterSpec::new(&format!("ci-{index}-k4w9d"))
    };
    let built = (0..clusters).map(|index| sim.add_cluster(&spec(index)));
    let (targets, others) = built.partition(|cluster| cluster.spec.hours_old > 24);
    Account { sim, targets, others }
}
