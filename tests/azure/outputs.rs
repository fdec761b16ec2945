//! Whole outputs, so that a change of wording shows in review. `INSTA_UPDATE=always` renews them.

use tagsweep_mocks::azure::{ClusterSpec, Era, LockLevel, Network};

use crate::pin::pin;
use crate::support::{WHERE, account_with, destroy, named, run, small};

#[tokio::test(start_paused = true)]
async fn plans() {
    pin("plan_day_two", &destroy(&named("day-two"), "--dry-run").await);
    let spec = ClusterSpec { era: Era::Terraform, network: Network::Existing, has_nat_gateway: true, ..small() };
    pin("plan_terraform_in_existing_network", &destroy(&account_with(&spec), "--dry-run").await);
}

#[tokio::test(start_paused = true)]
async fn an_incomplete_destroy_and_a_refusal() {
    let account = account_with(&small());
    account.sim.with(|world| {
        world.add_stranger(account.target());
        world.add_lock(&account.target().volumes[0], "audit-hold", LockLevel::CanNotDelete);
    });
    pin("incomplete", &destroy(&account, "").await);
    pin("refused_aro", &destroy(&named("aro"), "").await);
}

#[tokio::test(start_paused = true)]
async fn commands_that_change_nothing() {
    let account = account_with(&small());
    for (name, command) in [
        ("list", "list"),
        ("recover", "recover demo-test"),
        ("reap_preview", "reap --older-than 24h"),
        ("explain", "explain demo-test-569wj-vnet"),
    ] {
        pin(name, &run(&account.sim, &format!("{command} {WHERE}")).await);
    }
    pin("role", &run(&account.sim, "iam-policy --platform azure").await);
}
