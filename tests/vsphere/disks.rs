//! Destroying a virtual machine deletes its disks, so none that is not the cluster's may be on it then.

use tagsweep_mocks::vsphere::{ClusterSpec, OnDestroy};

use crate::support::{account_with, after_first, audited, destroy, destroy_cleanly, destroy_in_part, small};

/// Its volumes lack `keepAfterDeleteVm`, as some real ones do.
fn careless() -> ClusterSpec {
    ClusterSpec { on_destroy: OnDestroy::Goes, ..small() }
}

#[tokio::test(start_paused = true)]
async fn a_plain_disk_and_a_neighbours_volume_are_detached_and_named() {
    let account = tagsweep_mocks::vsphere::accounts::with_neighbour(1.0, &careless());
    let (node, volume) = (&account.target().workers[0], &account.others[0].volumes[0]);
    let name = account.sim.with(|world| {
        world.add_borrowed_disk(node);
        world.attach(node, volume);
        world.name_of(volume)
    });
    destroy_cleanly(&account, "").await.says("team-data/archive").says(&name).says("detached");
}

#[tokio::test(start_paused = true)]
async fn a_disk_that_is_attached_during_the_run_survives_too() {
    for action in ["PowerOffVM_Task", "ReconfigVM_Task"] {
        let account = account_with(&careless());
        after_first(&account, action, |world, cluster| drop(world.add_borrowed_disk(&cluster.workers[0])));
        destroy_cleanly(&account, "").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_volume_that_is_labelled_during_the_run_survives() {
    let account = account_with(&careless());
    after_first(&account, "PowerOffVM_Task", |world, cluster| world.keep(&cluster.volumes[0]));
    destroy_cleanly(&account, "").await.says("Kept on purpose");
}

#[tokio::test(start_paused = true)]
async fn a_volume_that_another_cluster_has_taken_over_stays_and_is_named() {
    let account = account_with(&small());
    let name = account.sim.with(|world| {
        let volume = world.add_adopted_volume(account.target(), &account.others[0].infra_id);
        world.name_of(&volume)
    });
    destroy_cleanly(&account, "").await.says(&name).says("another cluster has registered");
}

#[tokio::test(start_paused = true)]
async fn a_volume_that_somebody_holds_keeps_the_policy_and_the_tag_in_every_run() {
    let account = account_with(&ClusterSpec { detached_volumes: 2, ..small() });
    account.sim.with(|world| world.add_holder(&account.target().detached_volumes[0]));
    for _ in 0..2 {
        destroy_in_part(&account, "").await.says("backup-proxy");
    }
}

#[tokio::test(start_paused = true)]
async fn a_template_stays_while_somebodys_linked_clone_needs_its_disk() {
    let account = account_with(&small());
    let template = &account.target().templates[0];
    account.sim.with(|world| {
        for clone in [world.add_outsider("lab-clone"), account.target().workers[0].clone()] {
            world.make_linked_clone(&clone, template);
        }
    });
    audited(&account, destroy(&account, "")).await.0.exits(3).says("lab-clone");
    assert!(account.sim.is_alive(template) && !account.sim.is_alive(&account.target().workers[0]));
}

#[tokio::test(start_paused = true)]
async fn a_machine_whose_disks_cannot_be_detached_or_read_is_not_touched() {
    let account = account_with(&small());
    let (master, worker) = (&account.target().masters[0], &account.target().workers[0]);
    account.sim.with(|world| {
        world.orphan(master);
        world.add_snapshot(worker);
    });
    audited(&account, destroy(&account, "")).await.0.exits(3).says("orphaned").says("Delete its snapshots");
    assert!(account.sim.is_alive(master) && account.sim.with(|world| world.is_powered_on(worker)));
}
