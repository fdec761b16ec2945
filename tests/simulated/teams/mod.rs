//! What a team that shares an account needs, and what these tests share.

mod answers;
mod approved_plan;
mod audit_trail;
mod chat;
mod listing;
mod notice;
mod reprieve;
mod week;

use std::time::Duration;

use tagsweep_mocks::Sim;
use tagsweep_mocks::accounts::Account;

use crate::support::*;

const ID: &str = "demo-test-569wj";

/// A small cluster with an owner, which is due by `REAP`, and a neighbour that `NOTICE` never takes.
fn team_account() -> Account {
    account_with(old(ID).tagged("Owner", "storage-team"))
}

/// The flags that add a notice to `REAP`, for the target alone.
const NOTICE: &str = "--notice 24h --name demo-test";

/// Lets time pass, both for the simulator's paused clock and for the dates that tagsweep compares with the real one.
async fn pass_hours(sim: &Sim, hours: u64) {
    let time = Duration::from_secs(3600 * hours);
    tokio::time::sleep(time).await;
    sim.with(|world| world.make_older(time));
}

fn vpc_tag(account: &Account, key: &str) -> Option<String> {
    account.sim.with(|world| world.tags(&account.target().network.vpc).get(key).cloned())
}

fn is_whole(account: &Account) -> bool {
    account.target().masters.iter().all(|master| account.sim.is_alive(master))
}
