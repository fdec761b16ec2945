//! Whatever is left of a cluster is named, and exit 0 means that nothing of it is.

use std::time::Duration;

use tagsweep_mocks::{ACCOUNT, CallFault, ClusterSpec, Config, Kind, REGION, Sim, accounts};
use tokio_util::sync::CancellationToken;

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn a_denied_tag_index_is_no_success_unless_other_kinds_are_kept() {
    let account = default_account();
    deny(&account.sim, &["tag:GetResources"]);
    let (output, audit) = destroy_target(&account, "").await;
    output.exits(3).says("tag:GetResources").says("--keep other");
    assert!(audit.is_clean(), "{audit}");
    destroy_target(&account, "--keep other").await.0.exits(0);
}

#[tokio::test(start_paused = true)]
async fn a_bucket_that_is_named_after_the_vpc_hides_neither() {
    for is_the_clusters in [true, false] {
        let account = default_account();
        let (sim, cluster) = (&account.sim, account.target());
        sim.with(|world| match is_the_clusters {
            true => world.add_owned(cluster, Kind::Bucket, &cluster.network.vpc, &[]),
            false => world.add(&ClusterSpec::default(), Kind::Bucket, &cluster.network.vpc, &[]),
        });
        destroy_cleanly(&account, "").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_name_in_place_of_the_infra_id_is_an_error_that_gives_the_id() {
    let account = default_account();
    let (sim, metadata) = (&account.sim, account.target().one_tag_metadata());
    without_writes(sim, destroy(sim, &metadata.replace("-569wj", ""), "")).await.exits(1).says("demo-test-569wj");
    let output = without_writes(sim, destroy(sim, &metadata.replace("569wj", "zzzzz"), "")).await;
    output.exits(0).says("Found nothing").says("a similar ID, which stay: demo-test-569wj");
}

#[tokio::test(start_paused = true)]
async fn an_entry_point_that_cannot_be_proved_is_no_success_in_a_shared_zone() {
    let account = accounts::shared_vpc(Config::default());
    let (sim, cluster) = (&account.sim, account.target());
    sim.with(|world| world.remove(&cluster.router));
    for _ in 0..2 {
        destroy_target(&account, "")
            .await
            .0
            .exits(3)
            .says(&format!("*.apps.demo-test.example.com A in {}", cluster.private_zone));
    }
}

#[tokio::test(start_paused = true)]
async fn an_alias_in_the_users_untagged_private_zone_goes_with_its_load_balancer() {
    for metadata in [tagsweep_mocks::Cluster::metadata, tagsweep_mocks::Cluster::one_tag_metadata] {
        let account = default_account();
        let (sim, cluster) = (&account.sim, account.target());
        sim.with(|world| {
            let zone = world.add_zone(ACCOUNT, REGION, "example.com", true);
            let alias = world.add_alias(&zone, "*.apps.demo-test.example.com", &cluster.router);
            world.set_owner(&alias, Some(cluster));
        });
        cleanly(sim, &[cluster], destroy(sim, &metadata(cluster), "")).await;
    }
}

#[tokio::test(start_paused = true)]
async fn recover_warns_of_the_records_that_the_installer_would_take_from_a_namesake() {
    let sim = Sim::default();
    sim.add_cluster(&ClusterSpec::default());
    assert!(!run(&sim, "recover demo-test-569wj").await.exits(0).err.contains("openshift-install"));
    sim.add_cluster(&ClusterSpec::new("demo-test-87ndj"));
    run(&sim, "recover demo-test-569wj").await.exits(0).says("would also delete the DNS records of demo-test-87ndj");
}

#[tokio::test(start_paused = true)]
async fn an_interrupted_run_says_that_a_bucket_has_been_emptied() {
    let account = default_account();
    let (sim, file, cancel) = (&account.sim, file(&account.target().metadata()), CancellationToken::new());
    let trigger = cancel.clone();
    sim.with(|world| world.after(Duration::from_secs(20), move |_| trigger.cancel()));
    let line = format!("destroy --metadata {} --output json", file.path().display());
    let result = run_until(sim, &line, cancel).await.exits(130).says("has been emptied").json();
    let bucket = items(&result["resources"]).iter().find(|item| item["kind"] == "bucket").unwrap();
    assert_eq!([&bucket["status"], &bucket["emptied"]], ["left", "fully"]);
}

#[tokio::test(start_paused = true)]
async fn what_has_the_clusters_key_with_another_value_stays_and_is_named() {
    let account = default_account();
    let volume = account.sim.with(|world| {
        let volume = world.add(&ClusterSpec::default(), Kind::Volume, "theirs", &[]);
        world.set_tag(&volume, &account.target().tag_key(), "true");
        volume
    });
    destroy_cleanly(&account, "").await.says(&volume);
}

#[tokio::test(start_paused = true)]
async fn a_destroy_by_name_is_no_success_while_a_region_fails() {
    let account = default_account();
    account.sim.intercept(|call| (call.region == "eu-west-1").then_some(CallFault::Error(503, "Unavailable")));
    let line = "destroy --cluster demo-test-569wj --yes";
    let (output, audit) = audited(&account.sim, &account.going(), run(&account.sim, line)).await;
    output.exits(3).says("in eu-west-1");
    assert!(audit.is_clean(), "{audit}");
}
