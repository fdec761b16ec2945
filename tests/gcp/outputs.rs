//! Whole outputs, so that a change of wording shows in review. `INSTA_UPDATE=always` renews them.

use crate::pin::pin;
use crate::support::{WHERE, destroy, named, project_with, run, small};

#[tokio::test(start_paused = true)]
async fn plans() {
    pin("plan_day_two", &destroy(&named("day-two"), "--dry-run").await);
    pin("plan_shared_vpc", &destroy(&named("shared-vpc"), "--dry-run").await);
}

#[tokio::test(start_paused = true)]
async fn an_incomplete_destroy() {
    let account = project_with(&small());
    account.sim.with(|world| {
        world.add_stranger(account.target());
        world.protect(&account.target().masters[0]);
    });
    pin("incomplete", &destroy(&account, "").await);
}

#[tokio::test(start_paused = true)]
async fn commands_that_change_nothing() {
    let account = project_with(&small());
    for (name, command) in [
        ("list", "list"),
        ("recover", "recover demo-test"),
        ("reap_preview", "reap --older-than 24h"),
        ("explain", "explain demo-test-569wj-network"),
    ] {
        pin(name, &run(&account.sim, &format!("{command} {WHERE}")).await);
    }
    pin("role_read_only", &run(&account.sim, "iam-policy --platform gcp --read-only").await);
    pin("role", &run(&account.sim, "iam-policy --platform gcp").await);
}
