//! Each guard's refusal of a destroy.

use serde_json::Value;
use tagsweep_mocks::{ClusterSpec, Faults, Kind, MadeBy, Sim, Stage};

use super::scenes::*;
use crate::support::*;

async fn refuses(pinning: impl Future<Output = Value>) {
    assert_eq!(pinning.await["outcome"], "refused");
}

fn add_demo(sim: &Sim) {
    add_tiny(sim, &small(DEMO));
}

fn forbid(sim: &Sim, region: &str) {
    sim.set_faults(Faults { forbidden_regions: vec![region.into()], ..Faults::default() });
}

#[tokio::test(start_paused = true)]
async fn another_account() {
    refuses(pin_destroy("refused_account", "--account 999999999999", |_, _| ())).await;
}

#[tokio::test(start_paused = true)]
async fn nobody_to_ask() {
    refuses(pin_command("refused_no_consent", "destroy --cluster demo-test", add_demo)).await;
}

#[tokio::test(start_paused = true)]
async fn a_name_that_is_not_exact() {
    refuses(pin_command("refused_inexact_name", "destroy --cluster demo --yes", add_demo)).await;
}

#[tokio::test(start_paused = true)]
async fn a_managed_cluster() {
    let build = |sim: &Sim| sim.add_cluster(&ClusterSpec { made_by: MadeBy::Rosa, ..small(DEMO) });
    refuses(pin_destroy_of("refused_managed", "", build)).await;
}

#[tokio::test(start_paused = true)]
async fn machines_that_the_cluster_does_not_own() {
    let build = |sim: &Sim| sim.add_cluster(&ClusterSpec { made_by: MadeBy::Upi, ..small(DEMO) });
    refuses(pin_destroy_of("refused_unowned_machines", "", build)).await;
}

#[tokio::test(start_paused = true)]
async fn another_cluster_in_its_network() {
    refuses(pin_destroy_of("refused_tenant", "", |sim| {
        let host = sim.add_cluster(&small(DEMO));
        sim.add_cluster(&ClusterSpec { network: Some(host.network.clone()), ..small("tenant-p9q2w") });
        host
    }))
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_tag_that_takes_in_a_cluster() {
    let fill = |sim: &Sim| drop(add_tiny(sim, &small(DEMO).tagged("team", "qe")));
    refuses(pin_command("refused_broad_tag", "destroy --tag team=qe --region us-east-1 --yes", fill)).await;
}

#[tokio::test(start_paused = true)]
async fn a_misspelt_keep_flag() {
    refuses(pin_destroy("refused_keep_flag", "--keep-tag retnetion=forever", |sim, cluster| {
        sim.with(|world| world.set_tag(&cluster.bucket, "retention", "forever"));
    }))
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_misspelt_keep_tag() {
    refuses(pin_destroy("refused_keep_tag", "", |sim, cluster| {
        sim.with(|world| world.set_tag(&cluster.bucket, "Tagsweep/Keep", "true"));
    }))
    .await;
}

#[tokio::test(start_paused = true)]
async fn the_wrong_region() {
    refuses(pin_destroy_of("refused_wrong_region", "", |sim| {
        let mut cluster = add_tiny(sim, &ClusterSpec { region: "us-west-2".into(), ..small(DEMO) });
        cluster.region = "us-east-1".into();
        cluster
    }))
    .await;
}

#[tokio::test(start_paused = true)]
async fn records_that_point_into_a_forbidden_region() {
    refuses(pin_destroy_of("refused_forbidden_home", "", |sim| {
        let mut cluster = sim.add_cluster(&ClusterSpec { region: "us-west-2".into(), ..small(DEMO) });
        cluster.region = "us-east-1".into();
        forbid(sim, "us-west-2");
        cluster
    }))
    .await;
}

#[tokio::test(start_paused = true)]
async fn only_iam_in_sight_and_a_forbidden_region() {
    refuses(pin_command("refused_unknown_home", "destroy --cluster demo-test-569wj --yes", |sim| {
        sim.add_cluster(&ClusterSpec { stage: Stage::IamOnly, ..small(DEMO) });
        forbid(sim, "eu-west-1");
    }))
    .await;
}

#[tokio::test(start_paused = true)]
async fn one_name_in_two_regions() {
    refuses(pin_command("refused_two_regions", "destroy --cluster prod --yes", |sim| {
        for region in ["us-east-1", "us-west-2"] {
            let spec = ClusterSpec { region: region.into(), ..small("prod") };
            sim.with(|world| add_tagged(world, &spec, Kind::Vpc, "vpc", &[]));
        }
    }))
    .await;
}
