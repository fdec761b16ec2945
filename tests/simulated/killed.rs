//! A run may be killed after any write, or have a twin, and the cluster still goes.

use tagsweep_mocks::accounts::{self, Account};
use tagsweep_mocks::{ClusterSpec, Config};

use crate::support::*;

async fn kill_after_every_write(build: fn() -> Account, step: usize) {
    for n in (1..).step_by(step) {
        let account = build();
        let (sim, cluster) = (&account.sim, account.target());
        let (before, metadata) = (sim.snapshot(), cluster.metadata());
        sim.freeze_after_writes(n);
        tokio::select! {
            () = sim.frozen() => sim.thaw(),
            whole = destroy(sim, &metadata, "") => {
                whole.exits(0);
                return assert!(n > 30, "only {n} writes");
            }
        }
        let output = destroy(sim, &cluster.one_tag_metadata(), "").await;
        let audit = sim.audit(&before, &[cluster]);
        assert!(output.code == 0 && audit.is_clean(), "killed after write {n}: {audit}\n{output}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_default_cluster() {
    kill_after_every_write(default_account, 1).await;
}

#[tokio::test(start_paused = true)]
async fn a_cluster_in_a_shared_vpc_and_zone() {
    kill_after_every_write(|| accounts::shared_vpc(Config::default()), 1).await;
}

#[tokio::test(start_paused = true)]
async fn a_cluster_with_every_kind_that_fights_back() {
    kill_after_every_write(
        || account_with(ClusterSpec { day_two: true, controllers: true, zones: 1, ..ClusterSpec::default() }),
        1,
    )
    .await;
}

#[tokio::test(start_paused = true)]
async fn two_runs_at_once_both_end_well() {
    for build in [accounts::default, accounts::day_two, accounts::shared_vpc] {
        for milliseconds in [0, 300, 1000, 2500, 30_000, 61_000] {
            let account = build(Config::default());
            let (sim, metadata) = (&account.sim, account.target().metadata());
            let late = async {
                tokio::time::sleep(std::time::Duration::from_millis(milliseconds)).await;
                destroy(sim, &metadata, "").await
            };
            let both = async {
                let (first, second) = tokio::join!(destroy(sim, &metadata, ""), late);
                first.exits(0);
                second
            };
            cleanly(sim, &account.going(), both).await;
        }
    }
}
