//! A destroy that succeeds, has nothing to do, cannot start, or is stopped.

use std::time::Duration;

use tagsweep_mocks::{CallFault, ClusterSpec, Faults, Kind, Stage};

use super::scenes::*;
use super::snapshot::*;
use crate::support::*;

#[tokio::test(start_paused = true)]
async fn destroyed() {
    pin_destroy_of("destroyed", "", |sim| sim.add_cluster(&small(DEMO))).await;
}

#[tokio::test(start_paused = true)]
async fn destroyed_in_a_shared_vpc() {
    pin_destroy_of("destroyed_shared_vpc", "", add_in_shared_vpc).await;
}

#[tokio::test(start_paused = true)]
async fn destroyed_but_for_what_is_kept() {
    pin_destroy("destroyed_keeping", "--keep volume,bucket", |sim, _| {
        sim.with(|world| add_tagged(world, &small(DEMO), Kind::Volume, "orders", &[]));
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn destroyed_by_a_tag() {
    let line = "destroy --tag openshift.io/cloud-credential-operator/demo-test=owned --region us-east-1 --yes";
    pin_command("destroyed_by_tag", line, |sim| drop(sim.with(|world| world.add_ccoctl(&small(DEMO))))).await;
}

#[tokio::test(start_paused = true)]
async fn destroyed_in_the_installers_place() {
    let (sim, cluster) = tiny_account();
    let directory = install_directory(&cluster);
    pin_text("destroyed_as_installer", run(&sim, &format!("destroy cluster --dir {}", directory.path().display())))
        .await;
}

#[tokio::test(start_paused = true)]
async fn nothing_found() {
    pin_destroy_of("nothing_found", "", |sim| {
        add_tiny(sim, &small("demo-test-87ndj"));
        sim.with(|world| world.add_empty_cluster(&small(DEMO)))
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn nothing_to_delete() {
    pin_destroy_of("nothing_to_delete", "", |sim| {
        sim.with(|world| {
            add_tagged(world, &small(DEMO).tagged("tagsweep/keep", "true"), Kind::Volume, "orders", &[]);
            world.add_empty_cluster(&small(DEMO))
        })
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_listing_is_denied() {
    pin_destroy("failed_listing_denied", "", |sim, _| deny(sim, &["ec2:DescribeInstances"])).await;
}

#[tokio::test(start_paused = true)]
async fn a_listing_keeps_failing() {
    let fault = CallFault::Error(500, "InternalError");
    pin_destroy("failed_listing_unavailable", "", |sim, _| spoil(sim, "DescribeVolumes", fault)).await;
}

#[tokio::test(start_paused = true)]
async fn a_region_that_may_be_its_home_keeps_failing() {
    pin_destroy_of("failed_other_region", "", |sim| {
        sim.intercept(|call| (call.region == "eu-west-1").then_some(CallFault::Error(503, "Unavailable")));
        sim.add_cluster(&ClusterSpec { stage: Stage::IamOnly, ..small(DEMO) })
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn the_credentials_have_expired() {
    pin_destroy("failed_credentials", "", |sim, _| {
        sim.set_faults(Faults { credentials_expire_at: Some(Duration::ZERO), ..Faults::default() });
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_name_stands_in_place_of_the_infra_id() {
    pin_both("failed_misnamed", async |format| {
        let (sim, cluster) = tiny_account();
        destroy(&sim, &cluster.one_tag_metadata().replace("-569wj", ""), format).await
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn the_time_runs_out() {
    pin_destroy("timeout", "--timeout 20s", |_, _| ()).await;
}

#[tokio::test(start_paused = true)]
async fn the_time_runs_out_before_the_plan() {
    let hang = |sim: &_, _: &_| spoil(sim, "DescribeInstances", CallFault::Hang);
    pin_destroy("timeout_before_plan", "--timeout 5s", hang).await;
}

#[tokio::test(start_paused = true)]
async fn interrupted() {
    for (name, seconds) in [("interrupted", 20), ("interrupted_before_plan", 0)] {
        pin_both(name, async |format| {
            let (sim, cluster) = tiny_account();
            let metadata = file(&cluster.metadata());
            let line = format!("destroy --metadata {} {format}", metadata.path().display());
            run_until(&sim, &line, interrupt_after(&sim, seconds)).await
        })
        .await;
    }
}
