//! A whole destroy: every kind, several vCenters, kills, and the bootstrap node.

use tagsweep_mocks::vsphere::accounts::{self, Account};
use tagsweep_mocks::vsphere::{ClusterSpec, Folders, Kind, Machines, OnDestroy};

use crate::properties::{cleanly, killed, run_destroy, without_writes};
use crate::support::{
    account_with, after_first, audited, calls, destroy, destroy_cleanly, run, small, with_every_kind,
};

pub fn specs_to_kill() -> [ClusterSpec; 3] {
    [
        with_every_kind(),
        ClusterSpec { folders: Folders::Users, on_destroy: OnDestroy::Goes, ..small() },
        ClusterSpec { machines: Machines::Gone, detached_volumes: 2, ..small() },
    ]
}

#[tokio::test(start_paused = true)]
async fn every_kind_goes_with_no_refused_call_and_the_category_goes_last() {
    for spec in [ClusterSpec { datacenters: 2, ..with_every_kind() }, ClusterSpec { vcenters: 2, ..with_every_kind() }]
    {
        let account = account_with(&spec);
        destroy_cleanly(&account, "").await;
        assert_eq!(account.sim.stats().refused_writes, 0);
        assert_eq!(account.sim.calls().iter().rfind(|call| call.write).unwrap().action, "category.delete");
        without_writes(&account.sim, destroy(&account, "")).await.exits(0).says("Found nothing");
    }
}

#[tokio::test(start_paused = true)]
async fn the_older_file_names_one_vcenter() {
    let account = account_with(&small());
    cleanly(&account.sim, &account.going(), run_destroy(&account.sim, &account.target().old_metadata(), "")).await;
}

#[tokio::test(start_paused = true)]
async fn a_large_cluster_is_read_in_pages_and_keeps_to_the_bound_on_tasks() {
    let account = accounts::large(1.0, 300);
    destroy_cleanly(&account, "").await;
    assert_eq!(account.sim.with(|world| world.most_tasks_at_once()), 100);
    assert!(calls(&account, "ContinueRetrievePropertiesEx") > 0);
}

#[tokio::test(start_paused = true)]
async fn what_the_cluster_adds_meanwhile_goes_before_its_tag() {
    for action in ["PowerOffVM_Task", "CnsDeleteVolume"] {
        let account = account_with(&ClusterSpec { folders: Folders::Users, has_host_groups: true, ..small() });
        after_first(&account, action, |world, cluster| {
            world.add_worker(cluster);
            world.add_volume(cluster);
        });
        destroy_cleanly(&account, "").await;
    }
}

#[tokio::test(start_paused = true)]
async fn what_is_gone_and_still_listed_is_not_waited_for() {
    let account = account_with(&ClusterSpec { on_destroy: OnDestroy::Goes, ..small() });
    account.sim.with(|world| {
        world.set_stale_associations(true);
        world.set_volume_lag(std::time::Duration::from_secs(3600));
        world.remove(&account.target().workers[0]);
    });
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn a_category_with_no_tag_goes_if_the_installer_described_it() {
    let account = account_with(&ClusterSpec { machines: Machines::Gone, folders: Folders::Users, ..small() });
    account.sim.with(|world| world.remove(&account.target().tags[0]));
    destroy_cleanly(&account, "").await;
    let administrators = account.target().metadata().replace(&account.target().infra_id, "region");
    without_writes(&account.sim, run_destroy(&account.sim, &administrators, "")).await.exits(0);
}

#[tokio::test(start_paused = true)]
async fn destroy_bootstrap_takes_that_machine_alone() {
    let account = account_with(&ClusterSpec { has_bootstrap: true, ..with_every_kind() });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("metadata.json"), account.target().metadata()).unwrap();
    let line = format!("destroy bootstrap --dir {}", folder.path().display());
    let (output, audit) = audited(&account, run(&account.sim, &line)).await;
    output.exits(0);
    let deleted: Vec<_> = audit.deleted.iter().map(|item| (item.kind, Some(item.id.clone()))).collect();
    assert_eq!(deleted, [(Kind::Machine, account.target().bootstrap.clone())]);
}

#[tokio::test(start_paused = true)]
async fn a_destroy_may_be_killed_after_any_write() {
    for spec in specs_to_kill().into_iter().chain([ClusterSpec { vcenters: 2, ..small() }]) {
        killed::after_every_write(|| parts(account_with(&spec)), 3).await;
    }
}

#[tokio::test(start_paused = true)]
async fn two_destroys_may_run_at_once() {
    killed::two_runs_at_once(|| parts(account_with(&with_every_kind()))).await;
}

fn parts(account: Account) -> (tagsweep_mocks::vsphere::Sim, tagsweep_mocks::vsphere::Cluster) {
    (account.sim.clone(), account.target().clone())
}
