//! Gardener's machines and network have the cluster's key with the value `1`, and are Gardener's to remove.

use tagsweep_mocks::{MadeBy, Stage};

use super::{account_by, runs_and_is_not_ours_to_stop};
use crate::support::*;

#[tokio::test(start_paused = true)]
async fn a_shoot_runs_while_its_machines_do() {
    let account = account_by(MadeBy::Gardener, Stage::Installed);
    runs_and_is_not_ours_to_stop(&account, &account.target().workers, "shoot--team--dev=1").await;
    run(&account.sim, "list").await.exits(0).says("Gardener");
}

#[tokio::test(start_paused = true)]
async fn without_machines_its_volumes_and_balancer_go_and_its_network_is_named() {
    let account = account_by(MadeBy::Gardener, Stage::Abandoned);
    destroy_cleanly(&account, "").await.says(&account.target().network.vpc);
}
