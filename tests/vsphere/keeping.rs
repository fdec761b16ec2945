//! Marks, and the flags that keep.

use tagsweep_mocks::vsphere::{ClusterSpec, Folders, Machines, OnDestroy};

use crate::properties::{cleanly, without_writes};
use crate::support::{
    REAP, WHERE, account_with, after_first, audited, destroy, destroy_cleanly, run, small, with_every_kind,
};

#[tokio::test(start_paused = true)]
async fn keep_volume_keeps_both_sorts_with_their_policy_and_no_later_run_takes_them() {
    let account = account_with(&ClusterSpec { on_destroy: OnDestroy::Goes, ..with_every_kind() });
    let (sim, cluster) = (&account.sim, account.target());
    let kept = cluster.volumes.iter().chain(&cluster.detached_volumes).chain(&cluster.in_tree_disks);
    sim.with(|world| kept.for_each(|id| world.expect_to_stay(id)));
    let (output, audit) = audited(&account, destroy(&account, "--keep volume")).await;
    assert!(output.code == 0 && audit.is_clean(), "{audit}\n{output}");
    output.says("kubevols/");
    assert!(sim.is_alive(&cluster.policies[0]) && sim.is_alive(&cluster.tags[0]));
    without_writes(sim, run(sim, REAP)).await.exits(0).says("tagsweep/keep");
    without_writes(sim, destroy(&account, "")).await.exits(0);
}

#[tokio::test(start_paused = true)]
async fn a_kept_machine_keeps_its_folder_its_volume_and_its_group() {
    let account = account_with(&ClusterSpec { has_host_groups: true, ..small() });
    let cluster = account.target();
    account.sim.with(|world| world.keep(&cluster.workers[0]));
    audited(&account, destroy(&account, "")).await.0.exits(3).says("tagsweep/keep");
    for id in [&cluster.folders, &cluster.volumes, &cluster.groups, &cluster.rules, &cluster.tags].map(|ids| &ids[0]) {
        assert!(account.sim.is_alive(id), "{id}");
    }
    assert!(!account.sim.is_alive(&cluster.masters[0]));
}

#[tokio::test(start_paused = true)]
async fn the_reaper_honours_a_keep_mark_in_each_form() {
    for form in 0..6 {
        let account = account_with(&small());
        let cluster = account.target();
        account.sim.with(|world| match form {
            0 => world.keep(&cluster.folders[0]),
            1 => world.keep(&cluster.tags[0]),
            2 => world.keep(&cluster.volumes[0]),
            5 => {
                let users_folder = world.add_folder(&account.others[0].folders[0], &cluster.infra_id);
                world.set_tag(&users_folder, "tagsweep/keep", "true");
            }
            3 => drop(world.add_admin_tag(&cluster.masters[0], "lifecycle", "tagsweep/keep")),
            _ => drop(world.add_admin_tag(&cluster.masters[0], "tagsweep/keep", "for the audit")),
        });
        without_writes(&account.sim, run(&account.sim, REAP)).await.exits(0).says("tagsweep/keep");
    }
}

#[tokio::test(start_paused = true)]
async fn keep_tag_takes_any_of_a_categorys_tags_and_is_written_down_as_an_attribute() {
    let account = account_with(&small());
    let master = &account.target().masters[0];
    account.sim.with(|world| {
        ["audit", "production"].iter().for_each(|name| drop(world.add_admin_tag(master, "use", name)));
        world.expect_to_stay(master);
    });
    audited(&account, destroy(&account, "--keep-tag use=production")).await.0.exits(0);
    assert!(account.sim.with(|world| world.tags_of(master)).contains_key("tagsweep/keep"));
}

#[tokio::test(start_paused = true)]
async fn a_reprieve_holds_until_it_is_cleared_whatever_the_cluster_has_to_write_on() {
    let remnant = ClusterSpec { machines: Machines::Gone, folders: Folders::Users, ..small() };
    for spec in [small(), remnant] {
        let account = account_with(&spec);
        let (sim, tag) = (&account.sim, &account.target().tags[0]);
        let description = sim.with(|world| world.description_of(tag));
        audited(&account, run(sim, &format!("keep demo-test --for 3d --reason <a&b> {WHERE}"))).await.0.exits(0);
        without_writes(sim, run(sim, REAP)).await.exits(0).says("<a&b>");
        without_writes(sim, destroy(&account, "")).await.exits(4);
        run(sim, &format!("keep demo-test --clear {WHERE}")).await.exits(0);
        assert_eq!(sim.with(|world| world.description_of(tag)), description);
        cleanly(sim, &account.going(), run(sim, REAP)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_label_that_looks_like_a_clusters_mark_proves_nothing() {
    let account = account_with(&small());
    account.sim.with(|world| {
        let machine = world.add_outsider("payroll");
        world.set_tag(&machine, "openshift-demo-test-569wj/demo-test-569wj", "owned");
        world.set_tag(&account.others[0].volumes[0], "container-cluster/demo-test-569wj", "owned");
    });
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn keep_tag_also_takes_a_tags_name_alone() {
    let account = account_with(&small());
    let master = &account.target().masters[0];
    account
        .sim
        .with(|world| (world.add_admin_tag(master, "protection", "do-not-delete"), world.expect_to_stay(master)));
    audited(&account, destroy(&account, "--keep-tag do-not-delete")).await.0.exits(0).says("Kept on purpose");
}

#[tokio::test(start_paused = true)]
async fn a_machine_that_gets_the_keep_mark_during_the_run_is_not_destroyed() {
    let account = account_with(&small());
    after_first(&account, "PowerOffVM_Task", |world, cluster| world.set_tag(&cluster.masters[0], "tagsweep/keep", "1"));
    destroy(&account, "").await.exits(0).says("Kept on purpose");
    assert!(account.sim.is_alive(&account.target().masters[0]));
}
