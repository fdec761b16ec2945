//! A destroy that leaves something, for each cause of a blocker. Those of a run that is stopped are in `endings`.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::Value;
use tagsweep_mocks::{CallFault, Cluster, ClusterSpec, Faults, Kind, Protection, Sim};

use super::scenes::*;
use super::snapshot::*;
use crate::support::*;

#[track_caller]
fn check_cause(result: &Value, cause: &str) {
    let causes: BTreeSet<_> = items(&result["blockers"]).iter().map(|it| it["cause"].as_str().unwrap()).collect();
    assert_eq!(causes, BTreeSet::from([cause]));
}

/// Pins the destroy of a tiny cluster that `change` has given blockers of this cause, and of no other.
async fn pin_cause(cause: &str, change: impl Fn(&Sim, &Cluster)) {
    let name = format!("incomplete_{}", cause.replace('-', "_"));
    check_cause(&pin_destroy(&name, "", change).await, cause);
}

#[tokio::test(start_paused = true)]
async fn stranger() {
    pin_cause("stranger", |sim, it| drop(sim.with(|world| world.add_bastion(&it.network.private_subnets[0])))).await;
}

#[tokio::test(start_paused = true)]
async fn kept() {
    pin_cause("kept", |sim, cluster| sim.with(|world| world.keep(&cluster.masters[0]))).await;
}

#[tokio::test(start_paused = true)]
async fn not_in_plan() {
    let result = pin_both("incomplete_not_in_plan", async |format| {
        let (sim, cluster) = tiny_account();
        let (metadata, changing) = (file(&cluster.metadata()), sim.clone());
        let meanwhile = move || drop(changing.with(|world| world.add_owned(&cluster, Kind::Snapshot, "late", &[])));
        confirmed(&sim, &format!("destroy --metadata {} {format}", metadata.path().display()), meanwhile).await
    });
    check_cause(&result.await, "not-in-plan");
}

#[tokio::test(start_paused = true)]
async fn unproved() {
    pin_cause("unproved", |sim, cluster| {
        sim.with(|world| {
            let zone = world.add_zone(&cluster.account, &cluster.region, "example.com", true);
            world.share(&zone, cluster);
            world.add_record(&zone, "api.demo-test.example.com", "A", "192.0.2.7");
        });
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn protected() {
    pin_cause("protected", |sim, it| sim.with(|world| world.protect(&it.masters[0], Protection::Deletion))).await;
}

#[tokio::test(start_paused = true)]
async fn denied() {
    pin_cause("denied", |sim, cluster| {
        deny(sim, &["ec2:DeleteSubnet"]);
        sim.with(|world| world.protect(&cluster.bucket, Protection::Deletion));
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn conflict() {
    pin_cause("conflict", |sim, cluster| {
        let other = add_tiny(sim, &small("other-87ndj"));
        sim.with(|world| world.share(&role_of(cluster), &other));
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn conflict_with_a_namesake_in_another_region() {
    let result = pin_command("incomplete_namesake", "destroy --cluster prod --region us-east-1 --yes", |sim| {
        sim.with(|world| {
            add_tagged(world, &small("prod"), Kind::Vpc, "vpc", &[]);
            add_tagged(world, &ClusterSpec { region: "us-west-2".into(), ..small("prod") }, Kind::Vpc, "vpc", &[]);
            add_tagged(world, &small("prod"), Kind::Role, "nodes", &[]);
        });
    });
    check_cause(&result.await, "conflict");
}

#[tokio::test(start_paused = true)]
async fn unsupported() {
    pin_cause("unsupported", |sim, it| {
        drop(sim.with(|world| world.add_owned(it, Kind::Other, "elasticache:cluster:orders", &[])))
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn unreadable() {
    pin_cause("unreadable", |sim, cluster| {
        sim.with(|world| world.add(&small(DEMO), Kind::InstanceProfile, "somebodys", &[&role_of(cluster)]));
        sim.set_faults(Faults { unreadable: vec!["somebodys".into()], ..Faults::default() });
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn could_not_look() {
    pin_cause("could-not-look", |sim, _| deny(sim, &["tag:GetResources", "iam:ListUsers"])).await;
}

#[tokio::test(start_paused = true)]
async fn in_use() {
    pin_cause("in-use", |sim, cluster| {
        sim.with(|world| world.add(&small(DEMO), Kind::VpnGateway, "office", &[&cluster.network.vpc]));
        deny(sim, &["ec2:DescribeVpnGateways"]);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn unavailable() {
    pin_cause("unavailable", |sim, _| spoil(sim, "DeleteRole", CallFault::Error(503, "ServiceUnavailable"))).await;
}

#[tokio::test(start_paused = true)]
async fn credentials() {
    pin_cause("credentials", |sim, _| {
        sim.set_faults(Faults { credentials_expire_at: Some(Duration::from_secs(20)), ..Faults::default() });
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn error() {
    pin_cause("error", |sim, _| spoil(sim, "DeleteVpc", CallFault::Error(400, "InvalidParameterValue"))).await;
}
