//! A UPI cluster runs on its stacks' machines. Once they are gone, it loses what it owns and the stacks are named.

use tagsweep_mocks::{ClusterSpec, Kind, MadeBy, Sim, Stage};

use super::{account_by, runs_and_is_not_ours_to_stop};
use crate::support::*;

#[tokio::test(start_paused = true)]
async fn it_runs_while_its_stacks_machines_do() {
    let account = account_by(MadeBy::Upi, Stage::Installed);
    let masters = &account.target().masters;
    runs_and_is_not_ours_to_stop(&account, masters, "the stack demo-test-569wj-control-plane").await;
}

#[tokio::test(start_paused = true)]
async fn it_goes_once_its_machines_have_and_a_warning_names_the_stacks_that_remain() {
    let account = account_by(MadeBy::Upi, Stage::Installed);
    account.sim.with(|world| account.target().masters.iter().for_each(|master| world.remove(master)));
    let warnings = destroy_cleanly(&account, "--output json").await.json()["warnings"].to_string();
    for stack in ["demo-test-569wj-network", "demo-test-569wj-infra", "demo-test-569wj-security"] {
        assert!(warnings.contains(stack), "no {stack} in {warnings}");
    }
    assert!(!warnings.contains("control-plane") && !warnings.contains("my-demo-test"), "{warnings}");
}

#[tokio::test(start_paused = true)]
async fn its_subnets_are_not_stale_while_it_has_only_shared_machines() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&ClusterSpec { made_by: MadeBy::Upi, ..old("upi-569wj") });
    sim.with(|world| {
        let kinds = [Kind::Zone, Kind::ClassicLoadBalancer, Kind::SecurityGroup, Kind::Bucket, Kind::User];
        kinds.map(|kind| world.owned(&cluster, kind)).concat().iter().for_each(|id| world.remove(id));
    });
    without_writes(&sim, run(&sim, &format!("{REAP} --stale-tags"))).await.exits(0).says("running");
}
