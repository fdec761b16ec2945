//! Ready-made subscriptions for tests, benchmarks and demonstrations. `scale` multiplies every wait in them.

mod random;

use std::time::Duration;

pub use random::{Complication, Random, random};

use crate::azure::{Cluster, ClusterSpec, Era, LockLevel, Network, REGION, RecordData, Sim, Stage, World};
pub use crate::common::{Ending, Reaped};

/// The names that [`named`] knows.
pub const NAMES: [&str; 11] = [
    "default",
    "terraform",
    "failed-install",
    "existing-network",
    "day-two",
    "stranger",
    "locked",
    "name-reused",
    "aro",
    "nodes",
    "reap",
];

/// The infra ID of the target in most accounts.
pub const INFRA_ID: &str = "demo-test-569wj";
/// The name of the lock in the account `locked`.
pub const LOCK_NAME: &str = "do-not-delete";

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
        "terraform" => with_neighbour(scale, &ClusterSpec { era: Era::Terraform, applications: 3, ..usual() }),
        "failed-install" => with_neighbour(scale, &ClusterSpec { stage: Stage::Stalled, ..usual() }),
        "existing-network" => existing_network(scale),
        "day-two" => day_two(scale),
        "stranger" => default(scale).with(|world, target| drop(world.add_stranger(target))),
        "locked" => locked(scale),
        "name-reused" => Account::of(scale, &usual(), &usual().successor()),
        "aro" => aro(scale),
        "nodes" => nodes(scale, size.unwrap_or(120)),
        "reap" => reap(scale, size.unwrap_or(20)),
        _ => return None,
    })
}

/// Six nodes and two Services.
fn usual() -> ClusterSpec {
    ClusterSpec { services: 2, ..ClusterSpec::new(INFRA_ID) }
}

/// The given cluster, and a neighbour whose infra ID begins with its own.
pub fn with_neighbour(scale: f64, spec: &ClusterSpec) -> Account {
    Account::of(scale, spec, &spec.neighbour())
}

pub fn default(scale: f64) -> Account {
    with_neighbour(scale, &usual())
}

/// Two clusters in the user's network. The target's NAT gateway is tied to a subnet there.
pub fn existing_network(scale: f64) -> Account {
    let spec = ClusterSpec { network: Network::Existing, has_nat_gateway: true, ..usual() };
    Account::of(scale, &spec, &ClusterSpec { network: Network::Existing, ..spec.neighbour() })
}

/// A cluster with every kind that it can have.
pub fn day_two(scale: f64) -> Account {
    let spec =
        ClusterSpec { snapshots: 2, applications: 1, has_nat_gateway: true, has_availability_set: true, ..usual() };
    with_neighbour(scale, &spec).with(|world, target| {
        world.add_volume(target);
        world.add_file_share_account(target);
        let alias = RecordData::Alias(target.services[1].clone());
        let record = world.add_record(&target.public_zone, &format!("shop.{}", target.name), alias);
        world.set_owner(&record, Some(target));
    })
}

/// A cluster whose first volume has a lock.
pub fn locked(scale: f64) -> Account {
    default(scale).with(|world, target| drop(world.add_lock(&target.volumes[0], LOCK_NAME, LockLevel::CanNotDelete)))
}

/// A cluster of Azure Red Hat OpenShift, in the user's network. Its group has a manager and a deny assignment.
pub fn aro(scale: f64) -> Account {
    with_neighbour(scale, &ClusterSpec { network: Network::Existing, ..usual() }).with(|world, target| {
        let group = world.add_group(&target.spec.subscription, "aro-clusters");
        let arm_type = "Microsoft.RedHatOpenShift/openShiftClusters";
        let manager = world.add_resource(&group, arm_type, &target.name, serde_json::json!({}));
        world.set_managed_by(&target.group, &manager);
        world.add_deny_assignment(&target.group);
    })
}

/// A cluster with this many nodes, and as many volumes.
pub fn nodes(scale: f64, nodes: usize) -> Account {
    let masters = nodes.clamp(1, 3);
    with_neighbour(scale, &ClusterSpec { masters, workers: nodes.saturating_sub(masters), volumes: nodes, ..usual() })
}

/// This many clusters in two regions. Every other one, from the first, is more than a day old and is a target.
pub fn reap(scale: f64, clusters: usize) -> Account {
    let sim = Sim::new(scale);
    let spec = |index: usize| ClusterSpec {
        hours_old: [48, 2, 30, 12][index % 4],
        region: [REGION, REGION, "westus2"][index % 3].into(),
        era: if index % 5 == 4 { Era::Terraform } else { Era::ClusterApi },
        ..ClusterSpec::new(&format!("ci-{index}-k4w9d"))
    };
    let built = (0..clusters).map(|index| sim.add_cluster(&spec(index)));
    let (targets, others) = built.partition(|cluster| cluster.spec.hours_old > 24);
    Account { sim, targets, others }
}
