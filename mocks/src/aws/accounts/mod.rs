//! Ready-made accounts for tests, benchmarks and demonstrations.

mod makers;
mod random;

use std::time::Duration;

pub use makers::{by, kops, private_hypershift};
pub use random::{Ending, Gap, Random, Reaped, random};

use crate::aws::{ACCOUNT, Cluster, ClusterSpec, Config, Kind, MadeBy, Protection, REGION, Sim, Stage, World};

/// The names that [`named`] knows.
pub const NAMES: [&str; 23] = [
    "default",
    "failed-install",
    "shared-vpc",
    "day-two",
    "ci-account",
    "nodes",
    "roles",
    "versions",
    "fleet",
    "large-fleet",
    "snapshots",
    "regions",
    "kops",
    "cluster-api",
    "hypershift",
    "hypershift-untagged",
    "hypershift-private",
    "eks",
    "eks-leftovers",
    "upi",
    "upi-leftovers",
    "rancher",
    "gardener",
];

pub const FLEET_ACCOUNTS: [&str; 3] = [ACCOUNT, "210987654321", "345678901234"];
pub const FLEET_REGIONS: [&str; 4] = ["us-east-1", "us-east-2", "us-west-2", "eu-west-1"];

/// A filled simulator, with the clusters that are meant to go and those that are not.
#[derive(Clone, Debug)]
pub struct Account {
    pub sim: Sim,
    pub targets: Vec<Cluster>,
    pub others: Vec<Cluster>,
}

impl Account {
    fn build(config: Config, fill: impl FnOnce(&mut World) -> (Vec<Cluster>, Vec<Cluster>)) -> Self {
        let sim = Sim::new(config);
        let (targets, others) = sim.with(fill);
        Self { sim, targets, others }
    }

    /// The first cluster that is meant to go.
    pub fn target(&self) -> &Cluster {
        &self.targets[0]
    }

    /// The targets, in the form that [`Sim::audit`] and [`Sim::floor`] take.
    pub fn going(&self) -> Vec<&Cluster> {
        self.targets.iter().collect()
    }
}

/// The account of that name. `size` counts its nodes, roles, versions or clusters.
pub fn named(name: &str, config: Config, size: Option<usize>) -> Option<Account> {
    Some(match name {
        "default" => default(config),
        "failed-install" => failed_install(config),
        "shared-vpc" => shared_vpc(config),
        "day-two" => day_two(config),
        "ci-account" => ci_account(config),
        "nodes" => nodes(config, size.unwrap_or(120)),
        "roles" => roles(config, size.unwrap_or(1000)),
        "versions" => versions(config, size.unwrap_or(100_000)),
        "fleet" => fleet(config, size.unwrap_or(20), false),
        "large-fleet" => large_fleet(config, size.unwrap_or(2000)),
        "snapshots" => snapshots(config, size.unwrap_or(100_000)),
        "regions" => regions(config),
        _ => return makers::named(name, config),
    })
}

/// The given cluster, and a neighbour whose name and domain end like the default cluster's.
pub fn with_neighbour(config: Config, spec: &ClusterSpec) -> Account {
    let neighbour = ClusterSpec { region: spec.region.clone(), ..ClusterSpec::new("my-demo-test-87ndj") };
    Account::build(config, |world| (vec![world.add_cluster(spec)], vec![world.add_cluster(&neighbour)]))
}

pub fn default(config: Config) -> Account {
    with_neighbour(config, &ClusterSpec::default())
}

pub fn failed_install(config: Config) -> Account {
    with_neighbour(config, &ClusterSpec { stage: Stage::Failed, ..ClusterSpec::default() })
}

pub fn day_two(config: Config) -> Account {
    with_neighbour(config, &ClusterSpec { day_two: true, ..ClusterSpec::default() })
}

/// Two clusters that share a network, a private zone and a role.
pub fn shared_vpc(config: Config) -> Account {
    Account::build(config, |world| {
        let network = Some(world.add_network(ACCOUNT, REGION));
        let shared_zone = Some(world.add_zone(ACCOUNT, REGION, "example.com", true));
        let shared_role = Some(world.add(&ClusterSpec::default(), Kind::Role, "corporate-masters", &[]));
        let [target, neighbour] = ["demo-test-569wj", "my-demo-test-87ndj"].map(|infra_id| {
            let (network, shared_zone, shared_role) = (network.clone(), shared_zone.clone(), shared_role.clone());
            world.add_cluster(&ClusterSpec { network, shared_zone, shared_role, ..ClusterSpec::new(infra_id) })
        });
        (vec![target], vec![neighbour])
    })
}

/// Clusters of which the targets are due at `--older-than 24h`.
pub fn ci_account(config: Config) -> Account {
    Account::build(config, |world| {
        let hour = Duration::from_secs(3600);
        let (past, future) = ((world.now() - hour).to_string(), (world.now() + 72 * hour).to_string());
        let spec = |infra_id, hours| ClusterSpec { zones: 2, ..ClusterSpec::new(infra_id).hours_old(hours) };
        let due = [
            spec("ci-op-4k2x9-b7wqz", 30),
            ClusterSpec { stage: Stage::Failed, region: "us-west-2".into(), ..spec("ci-op-8m3vd-x2lrt", 52) },
            ClusterSpec { stage: Stage::IamOnly, ..spec("ci-op-q5n7c-9fhjk", 100) },
            spec("ci-op-z6t4w-m8dps", 5).tagged("expirationDate", &past),
        ];
        let kept = [
            spec("ci-op-r9b2h-c4vgn", 1),
            spec("perf-preserve-k7s5d", 200),
            spec("release-demo-w2j6f", 90).tagged("expirationDate", &future),
            spec("team-tools-p5z8l", 400).tagged("tagsweep/keep", "true"),
            ClusterSpec { made_by: MadeBy::Rosa, region: "us-east-2".into(), ..spec("payments-t4x9m", 900) },
        ];
        (due.map(|spec| world.add_cluster(&spec)).into(), kept.map(|spec| world.add_cluster(&spec)).into())
    })
}

/// A cluster of `count` nodes, with twice as many volumes, root volumes included.
pub fn nodes(config: Config, count: usize) -> Account {
    with_neighbour(config, &ClusterSpec { workers: count.saturating_sub(3), volumes: count, ..ClusterSpec::default() })
}

/// A default cluster among `count` unrelated roles and three times as many public records.
pub fn roles(config: Config, count: usize) -> Account {
    let (account, at) = (default(config), ClusterSpec::default());
    account.sim.with(|world| {
        for index in 0..count {
            let role = world.add(&at, Kind::Role, &format!("service-{index:05}"), &[]);
            world.set_tag(&role, "team", "applications");
            for label in ["app", "mail", "www"] {
                let name = format!("{label}-{index:05}.example.com");
                world.add_record(&account.target().public_zone, &name, "A", "192.0.2.1");
            }
        }
    });
    account
}

/// A default cluster whose registry holds `count` object versions.
pub fn versions(config: Config, count: usize) -> Account {
    with_neighbour(config, &ClusterSpec { objects: count, ..ClusterSpec::default() })
}

/// `count` clusters over three accounts and four regions, of which half are due at `--older-than 24h`. With `stuck`,
/// the first target has a protected master.
pub fn fleet(config: Config, count: usize, stuck: bool) -> Account {
    fleet_in(&FLEET_ACCOUNTS.map(String::from), config, count, stuck)
}

/// The same over twenty accounts, whose IDs count up from 100000000000.
pub fn large_fleet(config: Config, count: usize) -> Account {
    fleet_in(&Vec::from_iter((0..20).map(|index: u64| (100_000_000_000 + index).to_string())), config, count, false)
}

/// A fleet of twenty among `count` unrelated snapshots. They are tagged, and all in one region of one account.
pub fn snapshots(config: Config, count: usize) -> Account {
    let (account, at) = (fleet(config, 20, false), ClusterSpec::default());
    account.sim.with(|world| {
        for _ in 0..count {
            let snapshot = world.add(&at, Kind::Snapshot, "", &[]);
            world.set_tag(&snapshot, "team", "databases");
        }
    });
    account
}

fn fleet_in(accounts: &[String], config: Config, count: usize, stuck: bool) -> Account {
    Account::build(config, |world| {
        let (mut due, mut kept) = (Vec::new(), Vec::new());
        for index in 0..count {
            let (pair, is_due) = (index / 2, index % 2 == 0);
            // Each account has clusters in every region, also if their numbers have a common factor.
            let turn = if accounts.len().is_multiple_of(2) { pair / accounts.len() } else { pair };
            let spec = ClusterSpec {
                account: accounts[pair % accounts.len()].clone(),
                region: FLEET_REGIONS[turn % 4].into(),
                zones: 2,
                ..ClusterSpec::new(&format!("ci-op-{index:04}-b7wqz")).hours_old(if is_due { 48 } else { 3 })
            };
            if is_due { &mut due } else { &mut kept }.push(world.add_cluster(&spec));
        }
        if let Some(first) = due.first().filter(|_| stuck) {
            world.protect(&first.masters[0], Protection::Deletion);
        }
        (due, kept)
    })
}

/// Seventeen enabled regions, with a cluster in every fourth. The one in us-east-1 is the target.
pub fn regions(config: Config) -> Account {
    Account::build(config.all_regions(), |world| {
        let elsewhere: Vec<String> = world.config.regions.iter().step_by(4).skip(1).cloned().collect();
        let others = elsewhere.into_iter().map(|region| {
            world.add_cluster(&ClusterSpec { region: region.clone(), ..ClusterSpec::new(&format!("{region}-87ndj")) })
        });
        let others = others.collect();
        (vec![world.add_cluster(&ClusterSpec::default())], others)
    })
}
