//! Logins and logouts, and calls that fail.

use tagsweep_mocks::vsphere::{CallFault, ClusterSpec, SECOND_VCENTER, VCENTER, password};

use crate::properties::{file, run_destroy, without_writes};
use crate::support::{Process, WHERE, account_with, after_first, audited, calls, destroy, destroy_cleanly, run, small};

#[tokio::test(start_paused = true)]
async fn a_command_logs_in_once_to_each_service() {
    let account = account_with(&small());
    audited(&account, run(&account.sim, &format!("destroy --cluster demo-test --yes {WHERE}"))).await.0.exits(0);
    assert_eq!((calls(&account, "Login"), calls(&account, "session.create")), (1, 1));
}

#[tokio::test(start_paused = true)]
async fn a_wrong_password_for_the_second_vcenter_is_tried_once_and_nothing_is_written() {
    let account = account_with(&ClusterSpec { vcenters: 2, ..small() });
    let metadata = account.target().metadata().replace(password(SECOND_VCENTER), "out-of-date");
    let command = without_writes(&account.sim, run_destroy(&account.sim, &metadata, ""));
    let (output, _) = audited(&account, command).await;
    assert!(!output.exits(1).says(SECOND_VCENTER).err.contains("out-of-date"));
    assert_eq!(account.sim.with(|world| world.failed_logins()), 1);
}

#[tokio::test(start_paused = true)]
async fn sessions_that_end_at_any_moment_are_opened_again_once() {
    for action in ["CreateContainerView", "category.get", "PowerOffVM_Task", "CnsDeleteVolume", "PbmDelete"] {
        let account = account_with(&ClusterSpec { workers: 20, volumes: 20, ..small() });
        account.sim.with(|world| world.set_page_size(7));
        after_first(&account, action, |world, _| world.end_sessions());
        destroy_cleanly(&account, "").await;
        assert_eq!(calls(&account, "Login"), 2, "{action}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_interrupted_run_logs_out_even_of_a_login_that_is_under_way() {
    for milliseconds in [30, 200, 500, 2000] {
        let (account, process) = (account_with(&small()), Process::new());
        let metadata = file(&account.target().metadata());
        let interrupt = async {
            tokio::time::sleep(std::time::Duration::from_millis(milliseconds)).await;
            process.cancel.cancel();
        };
        let line = format!("destroy --metadata {}", metadata.path().display());
        let command = async { tokio::join!(process.run(&account.sim, &line), interrupt).0 };
        audited(&account, command).await.0.exits(130);
    }
}

#[tokio::test(start_paused = true)]
async fn the_variables_password_goes_to_no_other_vcenter() {
    let account = account_with(&small());
    let elsewhere = file(&format!(r#"{{"infraID": "demo-test-569wj", "vsphere": {{"vCenter": "{SECOND_VCENTER}"}}}}"#));
    run(&account.sim, &format!("destroy --metadata {}", elsewhere.path().display())).await.exits(1).says("no password");
    assert!(account.sim.calls().is_empty());
    let reap = format!("reap --platform vsphere --vcenter {SECOND_VCENTER} --older-than 1h --yes");
    without_writes(&account.sim, run(&account.sim, &reap)).await.exits(4).says(VCENTER);
    assert_eq!(account.sim.with(|world| world.failed_logins()), 0);
}

#[tokio::test(start_paused = true)]
async fn missing_variables_are_named() {
    let account = account_with(&small());
    for (name, words) in
        [("GOVC_URL", "GOVC_URL is not set"), ("GOVC_PASSWORD", "no password"), ("GOVC_USERNAME", "no user")]
    {
        Process::new().with(name, "").run(&account.sim, "list --platform vsphere").await.exits(1).says(words);
    }
}

#[tokio::test(start_paused = true)]
async fn a_listing_that_is_cut_short_or_is_a_proxys_page_is_never_an_empty_one() {
    for action in ["RetrievePropertiesEx", "CnsQueryVolume", "PbmQueryProfile", "category.list", "category.get"] {
        for fault in [CallFault::WebPage(200), CallFault::WebPage(404), CallFault::CutBefore("e")] {
            let account = account_with(&small());
            account.sim.intercept(move |call| (call.action == action).then_some(fault));
            without_writes(&account.sim, destroy(&account, "")).await.exits(1);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_vcenter_that_stops_answering_ends_the_run_and_keeps_the_tag() {
    let account = account_with(&small());
    let mut has_written = false;
    account.sim.intercept(move |call| {
        has_written |= call.action == "Destroy_Task";
        has_written.then_some(CallFault::Hang)
    });
    destroy(&account, "").await.exits(3).says(VCENTER);
    assert!(account.sim.elapsed().as_secs() < 300 && account.sim.is_alive(&account.target().tags[0]));
}

#[tokio::test(start_paused = true)]
async fn a_password_in_a_value_that_is_refused_is_not_quoted() {
    let account = account_with(&small());
    for flags in ["--vcenter https://me:hunter2@vc.example.com", "--platform vsphere --vcenter http://me:hunter2@vc"] {
        assert!(!run(&account.sim, &format!("list {flags}")).await.exits(2).err.contains("hunter2"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_404_for_a_category_that_is_still_listed_does_not_hide_the_cluster() {
    let account = account_with(&small());
    account.sim.intercept(|call| (call.action == "category.get").then_some(CallFault::Error(404, "not_found")));
    without_writes(&account.sim, destroy(&account, "")).await.exits(1);
}
