//! What is in a cluster's folder or category, or has its name, and is not the cluster's.

use tagsweep_mocks::vsphere::{ClusterSpec, Folders, Machines};

use crate::properties::without_writes;
use crate::support::{
    REAP, WHERE, account_with, after_first, audited, destroy, destroy_cleanly, destroy_in_part, run, small,
};

#[tokio::test(start_paused = true)]
async fn a_machine_in_the_folder_or_in_a_subfolder_keeps_it_and_is_named() {
    let account = account_with(&small());
    account.sim.with(|world| (world.add_stranger(account.target()), world.add_stranger_in_subfolder(account.target())));
    without_writes(&account.sim, run(&account.sim, REAP)).await.exits(3);
    destroy_in_part(&account, "").await.says("bastion").says("jump-host").says("tools");
}

#[tokio::test(start_paused = true)]
async fn so_does_one_that_arrives_just_before_the_folders_delete() {
    let account = account_with(&small());
    after_first(&account, "CnsDeleteVolume", |world, cluster| drop(world.add_stranger(cluster)));
    destroy_in_part(&account, "").await.says("bastion");
}

#[tokio::test(start_paused = true)]
async fn a_clone_that_never_got_its_tag_stays_and_is_named() {
    for (folders, exit) in [(Folders::Own, 3), (Folders::Users, 0)] {
        let account = account_with(&ClusterSpec { folders, ..small() });
        account.sim.with(|world| world.add_untagged_clone(account.target()));
        audited(&account, destroy(&account, "")).await.0.exits(exit).says("demo-test-569wj-worker-0-zzzzz");
    }
}

#[tokio::test(start_paused = true)]
async fn a_category_with_somebodys_tag_loses_only_the_clusters() {
    let account = account_with(&small());
    account.sim.with(|world| world.add_tag_in_category(account.target()));
    audited(&account, destroy(&account, "")).await.0.exits(0).says("tag category openshift-demo-test-569wj");
    assert!(!account.sim.is_alive(&account.target().tags[0]));
}

#[tokio::test(start_paused = true)]
async fn a_group_that_somebodys_machine_joins_during_the_run_stays() {
    let account = account_with(&ClusterSpec { has_host_groups: true, ..small() });
    after_first(&account, "PowerOffVM_Task", |world, cluster| {
        let machine = world.add_outsider("licence-server");
        world.add_member(&cluster.groups[0], &machine);
    });
    destroy(&account, "").await.exits(0);
    assert!(account.sim.is_alive(&account.target().groups[0]) && account.sim.is_alive(&account.target().rules[0]));
}

#[tokio::test(start_paused = true)]
async fn a_machine_that_has_a_living_clusters_tag_too_refuses_the_run() {
    let account = account_with(&small());
    account.sim.with(|world| world.add_member(&account.others[0].tags[0], &account.target().workers[0]));
    without_writes(&account.sim, destroy(&account, "")).await.exits(4).says(&account.others[0].infra_id);
}

#[tokio::test(start_paused = true)]
async fn a_cluster_on_the_users_machines_is_running_until_they_are_gone() {
    let spec = ClusterSpec { machines: Machines::Users, folders: Folders::Users, detached_volumes: 1, ..small() };
    let account = account_with(&spec);
    let (sim, cluster) = (&account.sim, account.target());
    let list = run(sim, &format!("list {WHERE} {} -o json", cluster.infra_id)).await.exits(0).json();
    assert_eq!(list["clusters"][0]["state"], "running");
    without_writes(sim, run(sim, REAP)).await.exits(0).says("does not own");
    without_writes(sim, destroy(&account, "")).await.exits(4).says("holds a volume");
    sim.with(|world| cluster.masters.iter().chain(&cluster.workers).for_each(|machine| world.remove(machine)));
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn so_is_one_with_any_other_sign_of_an_untagged_control_plane_whatever_else_has_the_tag() {
    for (sign, machines) in (0..3).flat_map(|sign| [(sign, Machines::Gone), (sign, Machines::Own)]) {
        let account = account_with(&ClusterSpec { machines, folders: Folders::Users, detached_volumes: 2, ..small() });
        let cluster = account.target();
        let name = account.sim.with(|world| {
            cluster.masters.iter().filter(|_| machines == Machines::Own).for_each(|master| world.remove(master));
            let node = match sign {
                0 => world.add_outsider("demo-test-569wj-master-7"),
                1 => world.add_holder(&cluster.detached_volumes[0]),
                _ => {
                    let folder = world.add_folder(&cluster.folders[0], &cluster.infra_id);
                    let inner = world.add_folder(&folder, "masters");
                    let node = world.add_vm(&inner, "control-plane-0");
                    world.set_power(&node, false);
                    node
                }
            };
            world.name_of(&node)
        });
        without_writes(&account.sim, run(&account.sim, REAP)).await.exits(0).says(&name);
        without_writes(&account.sim, destroy(&account, "")).await.exits(4).says(&name);
    }
}

#[tokio::test(start_paused = true)]
async fn beside_a_tagged_control_plane_an_untagged_machine_is_somebody_elses() {
    let account = account_with(&ClusterSpec { folders: Folders::Users, ..small() });
    account.sim.with(|world| {
        let folder = world.add_folder(&account.target().folders[0], &account.target().infra_id);
        world.add_vm(&folder, "demo-test-569wj-master-7")
    });
    destroy_cleanly(&account, "").await.says("demo-test-569wj-master-7");
}
