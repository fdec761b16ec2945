//! A due cluster is first announced, and goes only when that notice has run out.

use super::chat::Chat;
use super::*;

async fn reap(account: &Account, flags: &str) -> Output {
    run(&account.sim, &format!("{REAP} {NOTICE} {flags}")).await
}

#[tokio::test(start_paused = true)]
async fn it_is_announced_once_and_a_preview_shows_each_state() {
    let (account, chat) = (team_account(), Chat::new());
    let (sim, cluster) = (&account.sim, account.target());
    assert_eq!(verdict(sim, cluster, NOTICE).await, "unannounced");
    chat.answering(200, reap(&account, &chat.flag())).await.exits(0).says("tagsweep keep");
    let notices = chat.take_notices();
    let command = format!("tagsweep keep {ID} --region us-east-1 --account 123456789012 --for 3d");
    assert!(notices.contains("storage-team") && notices.contains(&command), "{notices}");

    pass_hours(sim, 23).await;
    assert_eq!(verdict(sim, cluster, NOTICE).await, "announced");
    without_writes(sim, chat.answering(200, reap(&account, &chat.flag()))).await.exits(0);
    assert_eq!(chat.take_notices(), "");

    pass_hours(sim, 2).await;
    assert_eq!(verdict(sim, cluster, NOTICE).await, "due");
    without_writes(sim, reap(&account, "--dry-run")).await.exits(0);
    cleanly(sim, &[cluster], reap(&account, "")).await;
}

#[tokio::test(start_paused = true)]
async fn a_notice_that_was_not_delivered_or_not_recorded_gives_3() {
    let (account, chat) = (team_account(), Chat::new());
    without_writes(&account.sim, chat.answering(404, reap(&account, &chat.flag()))).await.exits(3).says("404");
    deny(&account.sim, &["ec2:CreateTags", "elasticloadbalancing:AddTags"]);
    reap(&account, "").await.exits(3).says("could not change the cluster's tag");
}

#[tokio::test(start_paused = true)]
async fn a_cluster_that_stops_being_due_loses_its_notice() {
    let account = team_account();
    reap(&account, "").await.exits(0);
    reap(&account, "--keep-name demo").await.exits(0).says("notice withdrawn");
    assert_eq!(vpc_tag(&account, "tagsweep/announced"), None);
}

#[tokio::test(start_paused = true)]
async fn a_notice_is_void_if_the_cluster_fell_due_again_between_two_runs() {
    let account = team_account();
    let (sim, cluster) = (&account.sim, account.target());
    reap(&account, "").await.exits(0);
    pass_hours(sim, 30).await;
    let an_hour_ago = jiff::Timestamp::now() - Duration::from_secs(3600);
    sim.with(|world| world.set_tag(&cluster.network.vpc, "expirationDate", &an_hour_ago.to_string()));
    assert_eq!(verdict(sim, cluster, NOTICE).await, "unannounced");
}

#[tokio::test(start_paused = true)]
async fn a_notice_on_a_volume_does_not_speak_for_a_running_cluster() {
    let account = team_account();
    let an_hour_ago = jiff::Timestamp::now() - Duration::from_secs(3600);
    account.sim.with(|world| {
        let volume = world.owned(account.target(), tagsweep_mocks::Kind::Volume).remove(0);
        world.set_tag(&volume, "tagsweep/announced", &an_hour_ago.to_string());
    });
    assert_eq!(verdict(&account.sim, account.target(), "--notice 1m").await, "unannounced");
}

#[tokio::test(start_paused = true)]
async fn a_config_and_a_saved_plan_carry_the_notice() {
    let (account, plan) = (team_account(), file(""));
    let config = file("version: 1\nrules: {older-than: 24h, notice: 24h, names: [demo-test]}");
    let (sim, plan) = (&account.sim, plan.path().display());
    run(sim, &format!("reap --config {} --out {plan}", config.path().display())).await.exits(0);
    let output = run(sim, &format!("reap --plan {plan} --account 123456789012 --yes")).await;
    output.exits(0).says("The saved plan is").says("announced");
    assert!(is_whole(&account));
    pass_hours(sim, 25).await;
    cleanly(sim, &account.going(), run(sim, &format!("reap --plan {plan} --account 123456789012 --yes"))).await;
}

#[tokio::test(start_paused = true)]
async fn the_promised_deadline_binds_a_run_with_a_shorter_notice_or_none() {
    let account = team_account();
    let (sim, cluster) = (&account.sim, account.target());
    assert!(reap(&account, "").await.err.contains("tagsweep keep"));
    pass_hours(sim, 2).await;
    for flags in ["", "--notice 1h"] {
        assert_eq!(verdict(sim, cluster, flags).await, "announced");
    }
    pass_hours(sim, 23).await;
    assert_eq!([verdict(sim, cluster, "").await, verdict(sim, cluster, "--notice 2d").await], ["due", "announced"]);
}

#[tokio::test(start_paused = true)]
async fn a_notice_outlasts_the_oldest_instance() {
    let account = team_account();
    let (sim, cluster) = (&account.sim, account.target());
    reap(&account, "").await.exits(0);
    pass_hours(sim, 25).await;
    let just_before_the_notice = (jiff::Timestamp::now() - Duration::from_secs(26 * 3600)).to_string();
    for id in cluster.masters.iter().chain(&cluster.workers) {
        sim.with(|world| world.set_field(id, "launchTime", &just_before_the_notice));
    }
    assert_eq!(verdict(sim, cluster, NOTICE).await, "due");
}

#[tokio::test(start_paused = true)]
async fn what_a_reap_has_left_needs_a_new_notice_only_after_a_reprieve() {
    let account = team_account();
    let (sim, cluster) = (&account.sim, account.target());
    deny(sim, &["ec2:DeleteVolume"]);
    run(sim, REAP).await.exits(3);
    assert_eq!(verdict(sim, cluster, NOTICE).await, "due");
    run(sim, &format!("keep {ID} --for 1h")).await.exits(3).says("a reap began to destroy it");
    pass_hours(sim, 2).await;
    assert_eq!(verdict(sim, cluster, NOTICE).await, "unannounced");
}
