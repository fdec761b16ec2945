//! Replies that are cut off, come from somebody else or never come.

use std::time::Duration;

use tagsweep_mocks::{CallFault, ClusterSpec, Config, Faults, Service, Sim, accounts};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn a_reply_that_is_cut_off_is_asked_for_again_and_never_taken_for_the_whole() {
    for (action, cut, code) in
        [("ListUsers", "<member>", 3), ("DescribeVolumes", "<item>", 1), ("ListBuckets", "<Bucket>", 1)]
    {
        let account = default_account();
        spoil(&account.sim, action, CallFault::CutBefore(cut));
        destroy_target(&account, "").await.0.exits(code).says("cut off");
        spoil_once(&account.sim, action, CallFault::CutBefore(cut));
        destroy_cleanly(&account, "").await;
    }
}

#[tokio::test(start_paused = true)]
async fn one_web_page_from_a_proxy_is_not_final() {
    for action in ["GetCallerIdentity", "DescribeInstances", "GetResources", "DeleteVpc", "DeleteBucket"] {
        for status in [200, 403, 407, 502] {
            let account = default_account();
            spoil_once(&account.sim, action, CallFault::WebPage(status));
            destroy_cleanly(&account, "").await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_failed_renewal_of_keys_that_are_still_valid_is_not_final() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&old("job-569wj"));
    sim.set_faults(Faults { session_length: Some(Duration::from_secs(60)), ..Faults::default() });
    let mut assumed = 0;
    sim.intercept(move |call| {
        assumed += usize::from(call.action == "AssumeRole");
        (call.action == "AssumeRole" && assumed == 2).then_some(CallFault::Error(403, "AccessDenied"))
    });
    let config = file("version: 1\naccounts: [{id: '123456789012', role: 'arn:aws:iam::123456789012:role/reaper'}]");
    cleanly(&sim, &[&cluster], run(&sim, &format!("{REAP} --config {}", config.path().display()))).await;
    assert!(calls_of(&sim, "AssumeRole") > 2);
}

#[tokio::test(start_paused = true)]
async fn a_region_that_hangs_holds_up_no_other() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&ClusterSpec { region: "us-west-2".into(), ..old("job-569wj") });
    sim.intercept(|call| ["eu-west-1", "us-east-2"].contains(&&*call.region).then_some(CallFault::Hang));
    let (output, audit) = audited(&sim, &[&cluster], run(&sim, REAP)).await;
    output.exits(3).says("could not read eu-west-1");
    assert!(audit.is_clean() && sim.elapsed() < Duration::from_secs(300), "{audit}");
}

#[tokio::test(start_paused = true)]
async fn a_server_that_hangs_in_mid_run_ends_it_long_before_the_deadline() {
    for only in [None, Some(Service::Ec2), Some(Service::Iam)] {
        let account = accounts::default(Config::default());
        account.sim.intercept(move |call| {
            let hangs = call.time > Duration::from_secs(2) && only.is_none_or(|service| service == call.service);
            hangs.then_some(CallFault::Hang)
        });
        destroy_target(&account, "").await.0.exits(3).says("no answer from");
        assert!(account.sim.elapsed() < Duration::from_secs(600), "{only:?}: {:?}", account.sim.elapsed());
    }
}

#[tokio::test(start_paused = true)]
async fn a_wrong_clock_is_named() {
    let account = default_account();
    account.sim.intercept(|_| Some(CallFault::Error(403, "RequestTimeTooSkewed")));
    let output = destroy_target(&account, "").await.0;
    assert!(!output.exits(1).says("clock is wrong").err.contains("Credentials"), "{output}");
}

#[tokio::test(start_paused = true)]
async fn an_endpoint_that_stays_silent_is_named() {
    let account = default_account();
    account.sim.intercept(|_| Some(CallFault::Hang));
    destroy_target(&account, "").await.0.exits(1).says("no answer from http://127.0.0.1:9");
    assert!(account.sim.elapsed() < Duration::from_secs(90));
}
