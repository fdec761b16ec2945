//! What each maker's cluster comes to. `every_command.rs` has what holds for all of them.

mod cluster_api;
mod eks;
mod every_command;
mod gardener;
mod hypershift;
mod kops;
mod openshift;
mod rancher;
mod upi;

use serde_json::Value;
use tagsweep_mocks::accounts::{self, Account};
use tagsweep_mocks::{Cluster, Config, MadeBy, Sim, Stage};

use crate::support::*;

/// An account whose target is due by `REAP`, beside a younger cluster of the same maker's.
fn account_by(made_by: MadeBy, stage: Stage) -> Account {
    accounts::by(Config::default(), made_by, stage)
}

/// The cluster's row in the JSON of `list`.
async fn listed(sim: &Sim, cluster: &Cluster) -> Value {
    let output = without_writes(sim, run(sim, "list --output json")).await;
    let listing = output.exits(0).json();
    let row = items(&listing["clusters"]).iter().find(|row| row["infra_id"] == *cluster.infra_id);
    row.unwrap_or_else(|| panic!("{} is not listed: {output}", cluster.infra_id)).clone()
}

/// Runs a destroy of the target that must be refused before any write.
async fn refused(account: &Account) -> Output {
    let output = without_writes(&account.sim, destroy(&account.sim, &account.target().metadata(), "")).await;
    output.exits(4);
    output
}

/// Checks a cluster that runs on machines which it does not own. Its refusal must have these words.
async fn runs_and_is_not_ours_to_stop(account: &Account, machines: &[String], words: &str) {
    let (sim, cluster) = (&account.sim, account.target());
    refused(account).await.says(&machines[0]).says(words);

    sim.with(|world| world.set_tag(&machines[0], "expirationDate", "2020-01-01"));
    let row = listed(sim, cluster).await;
    assert_eq!(row["expires"], "2020-01-01T23:59:59Z");
    assert_eq!((&row["state"], &row["machines"]), (&"running".into(), &machines.len().into()));

    let reap = format!("{REAP} --made-by {} --stale-tags", row["made_by"].as_str().unwrap());
    without_writes(sim, run(sim, &reap)).await.exits(0).says("instances that it does not own");
    sim.with(|world| world.set_tag(&machines[0], "tagsweep/keep", "true"));
    without_writes(sim, run(sim, &reap)).await.exits(0).says("has the tag tagsweep/keep");
}
