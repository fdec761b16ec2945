//! Small clusters, and the ways to run a command against them. Ages are over two days, so that they show in days
//! and hours, and do not change while a test runs.

use std::time::Duration;

use serde_json::Value;
use tagsweep_mocks::{ACCOUNT, Cluster, ClusterSpec, Kind, REGION, Sim};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::snapshot::pin_both;
use crate::support::*;

pub const DEMO: &str = "demo-test-569wj";

/// A cluster as the installer makes it, with one zone and one worker, 100 hours ago.
pub fn small(id: &str) -> ClusterSpec {
    ClusterSpec { volumes: 1, ..old(id).hours_old(100) }
}

/// Only a VPC, a subnet, a security group, a master, a bucket and a role, for outputs whose size is not the point.
pub fn add_tiny(sim: &Sim, spec: &ClusterSpec) -> Cluster {
    sim.with(|world| {
        let mut cluster = world.add_empty_cluster(spec);
        let vpc = add_tagged(world, spec, Kind::Vpc, "vpc", &[]);
        let subnet = add_tagged(world, spec, Kind::Subnet, "subnet", &[&vpc]);
        cluster.node_group = add_tagged(world, spec, Kind::SecurityGroup, "node", &[&vpc]);
        cluster.masters = vec![add_tagged(world, spec, Kind::Instance, "master-0", &[&subnet, &cluster.node_group])];
        cluster.bucket = add_tagged(world, spec, Kind::Bucket, "image-registry", &[]);
        add_tagged(world, spec, Kind::Role, "master-role", &[]);
        cluster.network.vpc = vpc;
        cluster.network.private_subnets = vec![subnet];
        cluster
    })
}

/// A new account with one tiny cluster.
pub fn tiny_account() -> (Sim, Cluster) {
    let sim = Sim::default();
    let cluster = add_tiny(&sim, &small(DEMO));
    (sim, cluster)
}

/// The ARN of a tiny cluster's role.
pub fn role_of(cluster: &Cluster) -> String {
    format!("arn:aws:iam::{}:role/{}-master-role", cluster.account, cluster.infra_id)
}

/// A small cluster in a network and a private zone that are somebody else's, with a borrowed role.
pub fn add_in_shared_vpc(sim: &Sim) -> Cluster {
    sim.with(|world| {
        let network = Some(world.add_network(ACCOUNT, REGION));
        let shared_zone = Some(world.add_zone(ACCOUNT, REGION, "example.com", true));
        let shared_role = Some(world.add(&small(DEMO), Kind::Role, "corporate-masters", &[]));
        world.add_cluster(&ClusterSpec { network, shared_zone, shared_role, ..small(DEMO) })
    })
}

/// A folder that holds the cluster's `metadata.json`.
pub fn install_directory(cluster: &Cluster) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("metadata.json"), cluster.metadata()).unwrap();
    directory
}

/// A signal that comes after this many seconds on the simulator's clock.
pub fn interrupt_after(sim: &Sim, seconds: u64) -> CancellationToken {
    let cancel = CancellationToken::new();
    let trigger = cancel.clone();
    sim.with(|world| world.after(Duration::from_secs(seconds), move |_| trigger.cancel()));
    cancel
}

/// Pins a command in both formats, each in a new account that `fill` has filled.
pub async fn pin_command(name: &str, line: &str, fill: impl Fn(&Sim)) -> Value {
    pin_both(name, async |format| {
        let sim = Sim::default();
        fill(&sim);
        run(&sim, &format!("{line} {format}")).await
    })
    .await
}

/// Pins, in both formats, a destroy of the cluster that `build` adds to a new account.
pub async fn pin_destroy_of(name: &str, flags: &str, build: impl Fn(&Sim) -> Cluster) -> Value {
    pin_both(name, async |format| {
        let sim = Sim::default();
        let cluster = build(&sim);
        destroy(&sim, &cluster.metadata(), &format!("{flags} {format}")).await
    })
    .await
}

/// The same for a tiny cluster, after `change`.
pub async fn pin_destroy(name: &str, flags: &str, change: impl Fn(&Sim, &Cluster)) -> Value {
    pin_destroy_of(name, flags, |sim| {
        let cluster = add_tiny(sim, &small(DEMO));
        change(sim, &cluster);
        cluster
    })
    .await
}
