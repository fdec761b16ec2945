//! `tagsweep keep` holds off the reaper and unattended destroys, until it ends or is cleared.

use super::*;

async fn keep(account: &Account, flags: &str) -> Output {
    run(&account.sim, &format!("keep demo-test {flags}")).await
}

#[tokio::test(start_paused = true)]
async fn it_outlasts_the_instances_is_shown_everywhere_and_ends_by_itself() {
    let account = team_account();
    let (sim, cluster) = (&account.sim, account.target());
    keep(&account, "--for 3d --reason Anna's(demo)").await.exits(0).says("Annas demo").says("changed to fit");
    assert!(vpc_tag(&account, "tagsweep/kept-by").unwrap().contains(":123456789012:"));
    assert!(!sim.with(|world| world.tags(&cluster.masters[0]).contains_key("tagsweep/keep-until")));
    for line in ["list", REAP, "destroy --cluster demo-test --dry-run"] {
        without_writes(sim, run(sim, &format!("{line} --region us-east-1"))).await.exits(0).says("Annas demo");
    }
    without_writes(sim, destroy(sim, &cluster.metadata(), "--yes")).await.exits(4).says("Annas demo");
    pass_hours(sim, 73).await;
    assert_eq!(verdict(sim, cluster, "").await, "due");
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn a_new_one_replaces_the_old_wherever_that_is_and_clear_removes_all() {
    let account = team_account();
    let (sim, cluster) = (&account.sim, account.target());
    sim.with(|world| world.set_tag(&cluster.workers[0], "tagsweep/keep-until", "whenever"));
    assert_eq!(verdict(sim, cluster, "").await, "uncertain");
    without_writes(sim, destroy(sim, &cluster.metadata(), "")).await.exits(4).says("whenever");

    keep(&account, "--until 2099-01-01 --reason first").await.exits(0);
    keep(&account, "--for 1h").await.exits(0);
    assert_eq!(vpc_tag(&account, "tagsweep/keep-reason"), None);
    pass_hours(sim, 2).await;
    assert_eq!(verdict(sim, cluster, "").await, "due");

    keep(&account, "--for 9d").await.exits(0);
    keep(&account, "--clear").await.exits(0);
    assert_eq!((verdict(sim, cluster, "").await, vpc_tag(&account, "tagsweep/kept-by")), ("due".into(), None));
}

#[tokio::test(start_paused = true)]
async fn a_yes_covers_only_the_reprieve_that_was_shown() {
    let account = team_account();
    let (sim, vpc) = (account.sim.clone(), account.target().network.vpc.clone());
    let meanwhile = move || sim.with(|world| world.set_tag(&vpc, "tagsweep/keep-until", "2099-01-01"));
    let line = "destroy --cluster demo-test";
    without_writes(&account.sim, confirmed(&account.sim, line, meanwhile)).await.exits(4);
    cleanly(&account.sim, &account.going(), confirmed(&account.sim, line, || ())).await.says("kept until 2099");
}

#[tokio::test(start_paused = true)]
async fn ignore_keep_goes_on() {
    let account = team_account();
    keep(&account, "--for 3d").await.exits(0);
    destroy_cleanly(&account, "--ignore-keep").await;
}

#[tokio::test(start_paused = true)]
async fn what_cannot_be_done_is_said() {
    let account = team_account();
    let sim = &account.sim;
    without_writes(sim, keep(&account, "--until 2020-01-01")).await.exits(2).says("has passed");
    without_writes(sim, keep(&account, "--for 1d --reason !?")).await.exits(2).says("no character");
    without_writes(sim, run(sim, "keep demo-test-56 --for 1d")).await.exits(4).says("not the exact name");
    deny(sim, &["ec2:CreateTags", "elasticloadbalancing:AddTags"]);
    keep(&account, "--for 1d").await.exits(3).says("ec2:CreateTags");
}

#[tokio::test(start_paused = true)]
async fn a_plan_says_that_the_keep_tag_on_a_vpc_does_not_keep_the_cluster() {
    let account = team_account();
    account.sim.with(|world| world.keep(&account.target().network.vpc));
    destroy_target(&account, "--dry-run").await.0.exits(0).says("It does not keep the cluster");
}
