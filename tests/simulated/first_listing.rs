//! A plain destroy starts from a preliminary listing, and ends as if it had started from a full one.

use std::time::Duration;

use tagsweep_mocks::accounts::Account;
use tagsweep_mocks::{CallFault, ClusterSpec, Faults, Kind};

use crate::services::small_account;
use crate::support::*;

fn with_index_behind(account: Account) -> Account {
    account.sim.set_faults(Faults { index_lag: Duration::from_secs(3600), ..Faults::default() });
    account
}

fn add_bucket_with_reprieve(account: &Account, name: &str) {
    account.sim.with(|world| {
        let bucket = world.add_owned(account.target(), Kind::Bucket, name, &[]);
        world.set_tag(&bucket, "tagsweep/keep-until", "2099-01-01");
    });
}

/// Neither the bucket's name nor the tag index ties it to the cluster.
fn account_with_late_bucket(key: &str, value: &str) -> (Account, String) {
    let account = with_index_behind(small_account());
    let bucket = account.sim.with(|world| {
        let bucket = world.add_owned(account.target(), Kind::Bucket, "oddly-named", &[]);
        world.set_tag(&bucket, key, value);
        bucket
    });
    (account, bucket)
}

async fn is_refused(account: &Account, flags: &str) {
    let metadata = account.target().metadata();
    without_writes(&account.sim, destroy(&account.sim, &metadata, flags)).await.exits(4).says("2099");
}

#[tokio::test(start_paused = true)]
async fn other_buckets_and_rare_services_are_read_behind_the_first_deletes() {
    let account = with_index_behind(default_account());
    account.sim.with(|world| {
        for number in 0..50 {
            world.add(&ClusterSpec::default(), Kind::Bucket, &format!("artifacts-{number}"), &[]);
        }
        world.add_owned(account.target(), Kind::Bucket, "oddly-named", &[]);
        world.add_owned(account.target(), Kind::Queue, "demo-test-569wj-events", &[]);
    });
    destroy_cleanly(&account, "").await;

    let calls = account.sim.calls();
    let first = |action: &str| calls.iter().position(|call| call.action == action).unwrap();
    let before_deletes = &calls[..first("TerminateInstances")];
    assert!(before_deletes.iter().filter(|call| call.action == "GetBucketTagging").count() < 5);
    assert!(first("TerminateInstances") < first("ListQueues"));
    assert!(first("DeleteQueue") < first("DeleteVpc"), "it is found long before the last listing");
}

#[tokio::test(start_paused = true)]
async fn the_guards_see_a_bucket_that_its_name_or_the_tag_index_points_to() {
    let named = with_index_behind(default_account());
    add_bucket_with_reprieve(&named, "demo-test-569wj-logs");
    is_refused(&named, "").await;

    let indexed = default_account();
    add_bucket_with_reprieve(&indexed, "oddly-named");
    is_refused(&indexed, "").await;
}

#[tokio::test(start_paused = true)]
async fn the_guards_see_every_bucket_with_no_tag_index_with_a_keep_flag_or_with_no_machines() {
    let account = default_account();
    add_bucket_with_reprieve(&account, "oddly-named");
    deny(&account.sim, &["tag:GetResources"]);
    is_refused(&account, "").await;

    let account = with_index_behind(account);
    is_refused(&account, "--keep volume").await;

    account.sim.with(|world| world.owned(account.target(), Kind::Instance).iter().for_each(|id| world.remove(id)));
    is_refused(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn what_is_found_late_stays_if_its_keep_tag_is_misspelt() {
    let (account, bucket) = account_with_late_bucket("tagsweep/Keep", "yes");
    account.sim.with(|world| world.expect_to_stay(&bucket));
    let (output, audit) = destroy_target(&account, "").await;
    output.exits(3).says("its tag tagsweep/Keep may be meant to keep it");
    assert_eq!(output.out.matches("oddly-named").count(), 1, "{output}");
    assert!(audit.is_clean(), "{audit}\n{output}");
    assert!(!account.sim.calls().iter().any(|call| call.write && call.resources.contains(&bucket)));
}

#[tokio::test(start_paused = true)]
async fn a_reprieve_that_is_found_late_stops_the_run() {
    for until in ["2099-01-01", "soon"] {
        let (account, bucket) = account_with_late_bucket("tagsweep/keep-until", until);
        destroy_target(&account, "").await.0.exits(3).says("has a reprieve").says("oddly-named").says("--ignore-keep");
        assert!(account.sim.is_alive(&bucket) && account.sim.is_alive(&account.target().network.vpc));
        assert_eq!(calls_of(&account.sim, "DeleteObjects"), 0);
        destroy_cleanly(&account, "--ignore-keep").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_late_reprieve_that_is_overruled_or_over_stops_nothing() {
    for (until, flags) in [("2099-01-01", "--ignore-keep"), ("2001-01-01", "")] {
        destroy_cleanly(&account_with_late_bucket("tagsweep/keep-until", until).0, flags).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_roles_reprieve_stops_the_run_whether_or_not_a_flag_keeps_something_else() {
    for flags in ["", "--keep snapshot"] {
        let account = small_account();
        let role = account.sim.with(|world| {
            let role = world.add_owned(account.target(), Kind::Role, "demo-test-569wj-extra", &[]);
            world.set_tag(&role, "tagsweep/keep-until", "2099-01-01");
            role
        });
        destroy_target(&account, flags).await.0.exits(3).says("has a reprieve");
        assert!(account.sim.is_alive(&role), "{flags}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_run_that_stops_before_iam_is_listed_says_that_more_may_be_left() {
    let account = small_account();
    spoil(&account.sim, "ListRoles", CallFault::Hang);
    let (output, _) = destroy_target(&account, "--timeout 10s").await;
    output.exits(3).says("more may be left, such as IAM resources").says(", at least ");
}

#[tokio::test(start_paused = true)]
async fn a_rare_service_that_fails_holds_up_nothing_else_whether_or_not_the_index_points_to_it() {
    for has_log_group in [false, true] {
        let account = small_account();
        if has_log_group {
            account.sim.with(|world| {
                let log_group = world.add_owned(account.target(), Kind::LogGroup, "audit", &[]);
                world.expect_to_stay(&log_group);
            });
        }
        spoil(&account.sim, "DescribeLogGroups", CallFault::Error(500, "InternalError"));
        let (output, audit) = destroy_target(&account, "").await;
        output.exits(3).says("DescribeLogGroups");
        assert!(audit.is_clean(), "{audit}\n{output}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_bucket_whose_tags_cannot_be_read_behind_the_first_deletes_gives_exit_3() {
    let account = small_account();
    let other = account.sim.with(|world| world.add(&ClusterSpec::default(), Kind::Bucket, "artifacts", &[]));
    account
        .sim
        .intercept(move |call| call.resources.contains(&other).then_some(CallFault::Error(500, "InternalError")));
    destroy_target(&account, "").await.0.exits(3).says("GetBucketTagging");
}

#[tokio::test(start_paused = true)]
async fn a_large_cluster_does_not_wait_for_every_page_of_the_tag_index() {
    let large = || account_with(ClusterSpec { workers: 150, ..ClusterSpec::default() });
    let account = large();
    account.sim.with(|world| world.add_owned(account.target(), Kind::Other, "elasticache:cluster:orders", &[]));
    destroy_target(&account, "").await.0.exits(3).says("cluster:orders");
    let calls = account.sim.calls();
    let before_deletes = calls.iter().take_while(|call| !call.write);
    assert_eq!(before_deletes.filter(|call| call.action == "GetResources").count(), 5, "one more than it has tags");

    let account = large();
    add_bucket_with_reprieve(&account, "oddly-named");
    is_refused(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn a_slow_cloudfront_holds_up_the_buckets_but_no_termination() {
    let account = small_account();
    spoil_once(&account.sim, "ListDistributions", CallFault::Hang);
    let bucket = account.target().bucket.clone();
    let distribution = account.sim.with(|world| world.add_distribution(&bucket));
    destroy_target(&account, "").await.0.exits(3).says(distribution.rsplit('/').next().unwrap());
    assert!(times_of(&account.sim, "TerminateInstances")[0] < times_of(&account.sim, "ListDistributions")[0]);
    assert!(account.sim.is_alive(&bucket) && calls_of(&account.sim, "DeleteObjects") == 0);
}

#[tokio::test(start_paused = true)]
async fn a_bucket_that_is_never_listed_again_is_not_emptied() {
    let account = small_account();
    let mut listings = 0;
    account.sim.intercept(move |call| {
        listings += usize::from(call.action == "ListBuckets");
        (call.action == "ListBuckets" && listings > 1).then_some(CallFault::Error(500, "InternalError"))
    });
    destroy_target(&account, "").await.0.exits(3).says("whether CloudFront serves it");
    assert!(account.sim.is_alive(&account.target().bucket) && calls_of(&account.sim, "DeleteObjects") == 0);
}

#[tokio::test(start_paused = true)]
async fn what_drops_out_of_a_listing_that_fails_for_its_kind_is_not_called_deleted() {
    let account = small_account();
    let log_group = account.sim.with(|world| world.add_owned(account.target(), Kind::LogGroup, "audit", &[]));
    let mut has_begun = false;
    account.sim.intercept(move |call| {
        has_begun |= call.write;
        (has_begun && call.action == "DescribeLogGroups").then_some(CallFault::Error(500, "InternalError"))
    });
    let (output, _) = destroy_target(&account, "--output json").await;
    let result = output.exits(3).json();
    let is_called_deleted =
        |resource: &&serde_json::Value| resource["kind"] == "log-group" && resource["status"] == "deleted";
    let called_deleted = items(&result["resources"]).iter().filter(is_called_deleted).count();
    assert_eq!(called_deleted, usize::from(!account.sim.is_alive(&log_group)));
}
