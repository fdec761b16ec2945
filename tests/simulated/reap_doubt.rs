//! What the reaper could not read may keep a cluster, and one resource cannot condemn it.

use tagsweep_mocks::{CallFault, ClusterSpec, Faults, Kind, Sim};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn a_past_date_counts_from_the_machines_and_the_network_and_a_future_one_from_anywhere() {
    for (kind, hours, date, expected) in [
        (Kind::Snapshot, 2, "2020-01-01", "kept"),
        (Kind::Bucket, 2, "2020-01-01", "kept"),
        (Kind::Role, 2, "2020-01-01", "kept"),
        (Kind::Instance, 2, "2020-01-01", "due"),
        (Kind::Vpc, 2, "2020-01-01", "due"),
        (Kind::Snapshot, 48, "2020-01-01", "due"),
        (Kind::Snapshot, 48, "2999-01-01", "kept"),
    ] {
        let sim = Sim::default();
        let cluster = sim.add_cluster(&old("job-569wj").hours_old(hours));
        sim.with(|world| {
            world.add_owned(&cluster, Kind::Snapshot, "export", &[]);
            world.set_tag(&world.owned(&cluster, kind)[0], "ExpirationDate", date);
        });
        assert_eq!(verdict(&sim, &cluster, "").await, expected, "{kind:?} with {date}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_old_volume_does_not_age_a_young_cluster() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&old("job-569wj").hours_old(2));
    sim.with(|world| {
        let volume = world.add(&old("imported"), Kind::Volume, "imported", &[]);
        world.set_tag(&volume, &cluster.tag_key(), "owned");
    });
    assert_eq!(verdict(&sim, &cluster, "").await, "kept");
}

#[tokio::test(start_paused = true)]
async fn a_failed_listing_keeps_the_clusters_of_its_region_whatever_is_accepted() {
    let sim = Sim::default();
    sim.add_cluster(&old("here-569wj"));
    let there = sim.add_cluster(&ClusterSpec { region: "eu-west-1".into(), ..old("there-569wj") });
    sim.intercept(|call| {
        let fails = call.action == "DescribeSnapshots" && call.region == "us-east-1";
        fails.then_some(CallFault::Error(500, "InternalError"))
    });
    let (output, audit) = audited(&sim, &[&there], run(&sim, &format!("{REAP} --accept-gap snapshot"))).await;
    output.exits(3).says("may hide a keep tag");
    assert!(audit.is_clean(), "{audit}");
}

#[tokio::test(start_paused = true)]
async fn a_denied_listing_keeps_a_cluster_until_the_gap_is_accepted() {
    for (denied, gap) in
        [(&["autoscaling:DescribeAutoScalingGroups"], "auto-scaling-group"), (&["tag:GetResources"], "tag-index")]
    {
        let sim = Sim::default();
        let cluster = sim.add_cluster(&old("job-569wj"));
        deny(&sim, denied);
        without_writes(&sim, run(&sim, REAP)).await.exits(3).says(&format!("--accept-gap {gap}"));
        cleanly(&sim, &[&cluster], run(&sim, &format!("{REAP} --accept-gap {gap}"))).await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_tag_index_stands_in_for_a_denied_kind_that_it_lists() {
    let sim = Sim::default();
    let [kept, due] = ["kept-569wj", "due-569wj"].map(|id| sim.add_cluster(&old(id)));
    sim.with(|world| {
        let pair = world.add_owned(&kept, Kind::KeyPair, "key", &[]);
        world.keep(&pair);
    });
    deny(&sim, &["ec2:DescribeKeyPairs"]);
    cleanly(&sim, &[&due], run(&sim, REAP)).await.says("has the tag tagsweep/keep");
}

#[tokio::test(start_paused = true)]
async fn a_reply_that_is_cut_off_before_a_keep_tag_does_not_hide_it() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&old("job-569wj"));
    sim.with(|world| world.keep(&cluster.bucket));
    spoil(&sim, "GetBucketTagging", CallFault::CutBefore("<Tag><Key>tagsweep/keep"));
    let output = without_writes(&sim, run(&sim, REAP)).await;
    output.exits(3).says("cut off");
}

#[tokio::test(start_paused = true)]
async fn a_keep_tag_on_an_untagged_part_keeps_the_cluster() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&old("job-569wj"));
    sim.with(|world| {
        let group = world.add(&ClusterSpec::default(), Kind::SecurityGroup, "by-hand", &[&cluster.network.vpc]);
        world.keep(&group);
    });
    without_writes(&sim, run(&sim, REAP)).await.exits(0).says("has the tag tagsweep/keep");
}

#[tokio::test(start_paused = true)]
async fn a_ccoctl_set_stays_while_its_cluster_may_live_in_a_region_that_is_not_reaped() {
    let sim = Sim::default();
    sim.with(|world| world.add_ccoctl(&old("ci-far-569wj")));
    sim.add_cluster(&ClusterSpec { region: "eu-west-1".into(), ..old("ci-far-569wj").hours_old(1) });
    let line = format!("{REAP} --name ci-* --region us-east-1");
    without_writes(&sim, run(&sim, &line)).await.exits(0).says("ci-far-569wj stays");
    sim.set_faults(Faults { forbidden_regions: vec!["eu-west-1".into()], ..Faults::default() });
    without_writes(&sim, run(&sim, &line)).await.exits(0).says("ci-far-569wj stays");
}

#[tokio::test(start_paused = true)]
async fn a_ccoctl_set_with_no_cluster_in_sight_waits_for_an_unread_region() {
    let sim = Sim::default();
    let set = sim.with(|world| world.add_ccoctl(&old("ci-far-569wj")));
    sim.set_faults(Faults { forbidden_regions: vec!["eu-west-1".into()], ..Faults::default() });
    let line = format!("{REAP} --name ci-*");
    without_writes(&sim, run(&sim, &line)).await.exits(3).says("--accept-gap eu-west-1");
    cleanly(&sim, &[&set], run(&sim, &format!("{line} --accept-gap eu-west-1"))).await;
}

#[tokio::test(start_paused = true)]
async fn a_misspelt_keep_tag_refuses_the_run_and_an_unused_one_is_a_warning() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&old("job-569wj").tagged("do-not-delete", "true"));
    without_writes(&sim, run(&sim, &format!("{REAP} --keep-tag do-not-delte")))
        .await
        .exits(4)
        .says("do-not-delete=true");
    cleanly(&sim, &[&cluster], run(&sim, &format!("{REAP} --keep-tag owner=qe")))
        .await
        .says("no cluster has the keep tag");
}

#[tokio::test(start_paused = true)]
async fn in_a_remnant_a_past_date_on_data_counts_only_if_all_has_one() {
    let sim = Sim::default();
    let (cluster, [snapshot, bucket]) = sim.with(|world| {
        let cluster = world.add_empty_cluster(&old("job-569wj"));
        let ids =
            [Kind::Snapshot, Kind::Bucket].map(|kind| world.add_owned(&cluster, kind, "job-569wj-image-registry", &[]));
        (cluster, ids)
    });
    for (id, expected) in [(snapshot, "kept"), (bucket, "due")] {
        sim.with(|world| world.set_tag(&id, "ExpirationDate", "2020-01-01"));
        assert_eq!(verdict(&sim, &cluster, "").await, expected);
    }
}
