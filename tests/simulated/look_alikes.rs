//! What probably came from the cluster, but has no proof, stays, is named in one place and leaves the exit code at 0.

use std::collections::BTreeSet;

use serde_json::Value;
use tagsweep_mocks::accounts::{self, Account};
use tagsweep_mocks::{ClusterSpec, Config, Kind, MadeBy, Stage};

use crate::support::*;

const ODF_BUCKET: &str = "nb.1780000000000.apps.demo-test.example.com";
const OUTSIDE_RECORD: &str = "shop.example.com";

/// The `look_alikes` of a clean destroy of the target, which must be those that its dry run gives.
async fn look_alikes(account: &Account) -> Vec<Value> {
    let (sim, metadata) = (&account.sim, account.target().metadata());
    let plan = without_writes(sim, destroy(sim, &metadata, "--dry-run --output json")).await.json();
    let result = destroy_cleanly(account, "--output json").await.json();
    let rows = items(&result["look_alikes"]);
    assert_eq!(values(rows, "id"), values(items(&plan["look_alikes"]), "id"), "the result, and the dry run");
    for row in rows {
        assert!(row["kind"].is_string() && row["reason"].as_str().is_some_and(|reason| !reason.is_empty()), "{row}");
    }
    rows.to_vec()
}

fn values<'a>(rows: &'a [Value], field: &str) -> BTreeSet<&'a str> {
    rows.iter().map(|row| row[field].as_str().unwrap()).collect()
}

fn add_odf_bucket(account: &Account, name: &str) -> String {
    account.sim.with(|world| world.add(&ClusterSpec::default(), Kind::Bucket, name, &[]))
}

/// A volume of a CSI driver that was not told its cluster's name.
fn add_volume(account: &Account, node: &str) -> String {
    account.sim.with(|world| {
        let volume = world.add(&ClusterSpec::default(), Kind::Volume, "", &[]);
        world.set_tag(&volume, "ebs.csi.aws.com/cluster", "true");
        world.attach(node, &volume);
        volume
    })
}

fn add_private_zone(account: &Account, name: &str, vpcs: &[&str]) -> String {
    account.sim.with(|world| world.add(&ClusterSpec::default(), Kind::Zone, name, vpcs))
}

fn add_outside_record(account: &Account, name: &str, balancer: &str) {
    account.sim.with(|world| world.add_alias(&account.target().public_zone, name, balancer));
}

#[tokio::test(start_paused = true)]
async fn a_default_cluster_has_none() {
    assert_eq!(look_alikes(&default_account()).await, [Value::Null; 0]);
}

#[tokio::test(start_paused = true)]
async fn odfs_bucket() {
    let account = default_account();
    add_odf_bucket(&account, ODF_BUCKET);
    add_odf_bucket(&account, "nb.1780000000001.apps.my-demo-test.example.com");
    assert_eq!(values(&look_alikes(&account).await, "name"), [ODF_BUCKET].into());
}

#[tokio::test(start_paused = true)]
async fn a_volume_that_was_attached_to_a_node() {
    let account = default_account();
    let volume = add_volume(&account, &account.target().workers[0]);
    add_volume(&account, &account.others[0].workers[0]);
    assert_eq!(values(&look_alikes(&account).await, "id"), [&*volume].into());
}

#[tokio::test(start_paused = true)]
async fn a_private_zone_that_is_bound_to_the_vpc_or_has_the_clusters_name() {
    let account = default_account();
    let bound = add_private_zone(&account, "services.internal", &[&account.target().network.vpc]);
    let named = add_private_zone(&account, &account.target().domain, &[]);
    add_private_zone(&account, "others.internal", &[&account.others[0].network.vpc]);
    assert_eq!(values(&look_alikes(&account).await, "id"), [&*bound, &*named].into());
}

#[tokio::test(start_paused = true)]
async fn a_record_outside_the_domain_that_points_at_a_deleted_balancer() {
    let account = default_account();
    add_outside_record(&account, OUTSIDE_RECORD, &account.target().router);
    add_outside_record(&account, "blog.example.com", &account.others[0].router);
    assert_eq!(values(&look_alikes(&account).await, "name"), [OUTSIDE_RECORD].into());
}

#[tokio::test(start_paused = true)]
async fn what_each_maker_leaves_without_proof() {
    for (made_by, stage, count) in [
        (MadeBy::OldHyperShift, Stage::Installed, 12),
        (MadeBy::Eks, Stage::Abandoned, 3),
        (MadeBy::Capa, Stage::Installed, 2),
        (MadeBy::HyperShift, Stage::Installed, 0),
        (MadeBy::Kops, Stage::Installed, 0),
    ] {
        let account = accounts::by(Config::default(), made_by, stage);
        let expected: BTreeSet<_> = account.target().look_alikes.iter().map(String::as_str).collect();
        assert_eq!(expected.len(), count, "{made_by:?}");
        assert_eq!(values(&look_alikes(&account).await, "id"), expected, "{made_by:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_text_names_them_in_one_section() {
    let account = default_account();
    let cluster = account.target();
    add_outside_record(&account, OUTSIDE_RECORD, &cluster.router);
    add_private_zone(&account, "services.internal", &[&cluster.network.vpc]);
    let (bucket, volume) = (add_odf_bucket(&account, ODF_BUCKET), add_volume(&account, &cluster.workers[0]));
    let names = [OUTSIDE_RECORD, "services.internal", &bucket, &volume];

    let output = destroy_cleanly(&account, "").await;
    let sections = output.out.split("\n\n").filter(|section| names.iter().any(|name| section.contains(name)));
    let [section] = sections.collect::<Vec<_>>()[..] else { panic!("not one section: {output}") };
    assert!(names.iter().all(|name| section.contains(name)), "{section}");
}
