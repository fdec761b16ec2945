//! Whole outputs, so that a change of wording shows in review. `INSTA_UPDATE=always` renews them.

use tagsweep_mocks::vsphere::{ClusterSpec, Faults, Folders, Machines};

use crate::pin::pin;
use crate::support::{WHERE, account_with, destroy, run, small, with_every_kind};

#[tokio::test(start_paused = true)]
async fn plans() {
    let account = account_with(&with_every_kind());
    account.sim.with(|world| world.add_borrowed_disk(&account.target().workers[0]));
    pin("plan", &destroy(&account, "--dry-run").await);
    let account = account_with(&ClusterSpec { vcenters: 2, ..small() });
    pin("plan_two_vcenters_keep_volume", &destroy(&account, "--dry-run --keep volume").await);
}

#[tokio::test(start_paused = true)]
async fn runs_that_do_not_end_well() {
    let account = account_with(&small());
    account.sim.with(|world| (world.add_stranger(account.target()), world.add_holder(&account.target().volumes[0])));
    pin("incomplete", &destroy(&account, "").await);
    pin("incomplete_again", &destroy(&account, "").await);
    account.sim.set_faults(Faults::default().denying(|privilege, _, _| privilege == "Cns.Searchable"));
    pin("denied", &destroy(&account, "").await);
    pin("denied_list", &run(&account.sim, &format!("list {WHERE}")).await);
    let spec = ClusterSpec { machines: Machines::Users, folders: Folders::Users, detached_volumes: 1, ..small() };
    pin("refused_users_machines", &destroy(&account_with(&spec), "").await);
}

#[tokio::test(start_paused = true)]
async fn commands_that_change_nothing() {
    let account = account_with(&small());
    for (name, command) in [
        ("list", "list"),
        ("recover", "recover demo-test"),
        ("reap_preview", "reap --older-than 24h"),
        ("explain", "explain demo-test-569wj-master-0"),
        ("no_such_cluster", "recover other"),
    ] {
        pin(name, &run(&account.sim, &format!("{command} {WHERE}")).await);
    }
    pin("role", &run(&account.sim, "iam-policy --platform vsphere").await);
}
