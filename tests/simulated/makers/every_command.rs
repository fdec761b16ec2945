//! Every way of naming a cluster works for every maker, and leaves a neighbour of the same maker whole.

use tagsweep_mocks::accounts::{self, Account};
use tagsweep_mocks::{Config, Faults, MadeBy, Stage};

use super::{account_by, listed};
use crate::support::*;

/// Each maker's cluster in a state in which it may be destroyed, with the maker's name in flags and JSON.
const MAKERS: [(MadeBy, Stage, &str); 8] = [
    (MadeBy::Kops, Stage::Installed, "kops"),
    (MadeBy::Capa, Stage::Installed, "cluster-api"),
    (MadeBy::HyperShift, Stage::Installed, "hypershift"),
    (MadeBy::OldHyperShift, Stage::Installed, "hypershift"),
    (MadeBy::Eks, Stage::Abandoned, "eks"),
    (MadeBy::Upi, Stage::Abandoned, "openshift"),
    (MadeBy::Rancher, Stage::Installed, "rancher"),
    (MadeBy::Gardener, Stage::Abandoned, "gardener"),
];

fn each_makers_account() -> impl Iterator<Item = (Account, &'static str)> {
    MAKERS.into_iter().map(|(made_by, stage, maker)| {
        // Shown only when the test fails.
        println!("{made_by:?}");
        (account_by(made_by, stage), maker)
    })
}

async fn run_cleanly(account: &Account, line: &str) -> Output {
    cleanly(&account.sim, &account.going(), run(&account.sim, line)).await
}

#[tokio::test(start_paused = true)]
async fn destroy_by_file() {
    for (account, _) in each_makers_account() {
        destroy_cleanly(&account, "").await;
    }
}

#[tokio::test(start_paused = true)]
async fn destroy_by_name() {
    for (account, _) in each_makers_account() {
        run_cleanly(&account, &format!("destroy --cluster {} --yes", account.target().infra_id)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn destroy_by_tag() {
    for (account, _) in each_makers_account() {
        let key = account.target().tag_key();
        run_cleanly(&account, &format!("destroy --tag {key}=owned --region us-east-1 --yes")).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_second_destroy_has_nothing_to_do() {
    for (account, _) in each_makers_account() {
        destroy_cleanly(&account, "").await;
        without_writes(&account.sim, destroy(&account.sim, &account.target().metadata(), "")).await.exits(0);
    }
}

#[tokio::test(start_paused = true)]
async fn list_names_the_maker() {
    for (account, maker) in each_makers_account() {
        let running = listed(&account.sim, &account.others[0]).await;
        assert_eq!([&running["made_by"], &running["state"]], [maker, "running"]);
        assert_eq!(listed(&account.sim, account.target()).await["made_by"], maker);
    }
}

#[tokio::test(start_paused = true)]
async fn a_recovered_file_destroys_the_cluster() {
    for (account, _) in each_makers_account() {
        let (sim, cluster) = (&account.sim, account.target());
        let recovered = without_writes(sim, run(sim, &format!("recover {}", cluster.infra_id))).await;
        assert_eq!(recovered.exits(0).json()["infraID"], *cluster.infra_id);
        cleanly(sim, &[cluster], destroy(sim, &recovered.out, "")).await;
    }
}

#[tokio::test(start_paused = true)]
async fn reap_takes_only_the_makers_that_it_is_given() {
    for (account, maker) in each_makers_account() {
        if maker != "openshift" {
            without_writes(&account.sim, run(&account.sim, REAP)).await.exits(0);
        }
        let line = format!("{REAP} --made-by {maker} --output json");
        let rows = clusters_of(&run_cleanly(&account, &line).await);
        assert_eq!(rows[&account.target().infra_id]["result"], "destroyed");
        assert_eq!(rows[&account.others[0].infra_id]["verdict"], "kept");
        without_writes(&account.sim, run(&account.sim, &line)).await.exits(0);
    }
}

#[tokio::test(start_paused = true)]
async fn queues_rules_and_secrets_go_although_the_tag_index_misses_them() {
    for made_by in [MadeBy::Kops, MadeBy::Capa] {
        let build = || {
            let account = account_by(made_by, Stage::Installed);
            account.sim.set_faults(Faults { index_misses: 1.0, ..Faults::default() });
            account
        };
        destroy_cleanly(&build(), "").await;
        run_cleanly(&build(), &format!("{REAP} --made-by kops,cluster-api")).await;
    }
}

#[tokio::test(start_paused = true)]
async fn every_ready_made_account_has_a_target_that_is_listed() {
    // The large fleet has nothing in the caller's own account.
    for name in accounts::NAMES.iter().filter(|name| **name != "large-fleet") {
        let account = accounts::named(name, Config::default(), Some(4)).expect(name);
        assert_ne!(listed(&account.sim, account.target()).await["resources"], 0, "{name}");
    }
}
