//! `destroy` on the toy platform.

use std::collections::BTreeSet;

use tagsweep_mocks::common::{Faults, Item};

use crate::build::Spec;
use crate::properties::{cleanly, killed, run_destroy, without_writes};
use crate::support::{audited, cloud_with, demo, run};
use crate::world::Kind;

fn ids(items: &[Item<Kind>]) -> BTreeSet<&String> {
    items.iter().map(|item| &item.id).collect()
}

#[tokio::test(start_paused = true)]
async fn a_file_with_no_identifier_destroys_the_cluster_in_the_project_that_it_names() {
    let (sim, cluster) = cloud_with(Spec { project: "staging", region: "south", ..demo() });
    sim.with(|world| world.add_cluster(demo()));
    cleanly(&sim, &[&cluster], run_destroy(&sim, &cluster.metadata(), "")).await;
    assert_eq!(sim.stats().refused_writes, 0, "each delete waits for what holds it");
}

#[tokio::test(start_paused = true)]
async fn a_cluster_is_destroyed_by_its_name_or_its_infra_id() {
    for name in ["demo", "demo-569wj"] {
        let (sim, cluster) = cloud_with(Spec { region: "south", ..demo() });
        cleanly(&sim, &[&cluster], run(&sim, &format!("destroy --cluster {name} --yes"))).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_borrowed_folder_loses_only_the_clusters_label() {
    let (sim, cluster) = cloud_with(Spec { borrows_folder: true, ..demo() });
    cleanly(&sim, &[&cluster], run_destroy(&sim, &cluster.metadata(), "")).await;
}

#[tokio::test(start_paused = true)]
async fn a_dry_run_shows_the_plan_and_writes_nothing() {
    let (sim, cluster) = cloud_with(demo());
    let plan = without_writes(&sim, run_destroy(&sim, &cluster.metadata(), "--dry-run")).await;
    for words in ["project sandbox", "demo-569wj-net", "allow-api", "api.demo.example.com"] {
        assert!(plan.exits(0).out.contains(words), "no \"{words}\" in {plan}");
    }
}

#[tokio::test(start_paused = true)]
async fn kept_disks_stay_with_their_folder() {
    let (sim, cluster) = cloud_with(demo());
    sim.with(|world| cluster.disks.iter().for_each(|disk| world.entry(disk).is_kept = true));
    let (output, audit) = audited(&sim, &[&cluster], run_destroy(&sim, &cluster.metadata(), "--keep disk")).await;
    // The folder is the cluster's, and nobody asked to keep it.
    output.exits(3);
    assert_eq!((ids(&audit.held), ids(&audit.leaked)), ([&cluster.folder].into(), [].into()), "{output}");
}

#[tokio::test(start_paused = true)]
async fn the_keep_label_keeps_a_server_with_all_that_it_needs() {
    let (sim, cluster) = cloud_with(demo());
    sim.with(|world| world.keep(&cluster.servers[0]));
    let (output, audit) = audited(&sim, &[&cluster], run_destroy(&sim, &cluster.metadata(), "")).await;
    output.exits(3);
    assert!(audit.leaked.is_empty() && ids(&audit.held).contains(&cluster.disks[0]), "{audit}\n{output}");
}

#[tokio::test(start_paused = true)]
async fn a_foreign_server_keeps_the_folder_and_the_network_until_it_is_gone() {
    let (sim, cluster) = cloud_with(demo());
    let bastion = sim.with(|world| world.add_foreign_server(&cluster));
    let (output, audit) = audited(&sim, &[&cluster], run_destroy(&sim, &cluster.metadata(), "")).await;
    assert!(output.exits(3).out.contains(&bastion), "{output}");
    assert!(audit.leaked.is_empty(), "{audit}\n{output}");
    assert!(ids(&audit.held).is_superset(&[&cluster.folder, &cluster.network].into()), "{audit}");

    sim.with(|world| world.remove(&bastion));
    cleanly(&sim, &[&cluster], run_destroy(&sim, &cluster.metadata(), "")).await;
}

#[tokio::test(start_paused = true)]
async fn a_foreign_server_in_another_region_keeps_the_global_folder_and_network_too() {
    let (sim, cluster) = cloud_with(demo());
    sim.with(|world| {
        let bastion = world.add_foreign_server(&cluster);
        world.entry(&bastion).thing.region = Some("south".into());
    });
    let (output, audit) = audited(&sim, &[&cluster], run_destroy(&sim, &cluster.metadata(), "")).await;
    assert!(output.code == 3 && audit.leaked.is_empty(), "{audit}\n{output}");
}

#[tokio::test(start_paused = true)]
async fn nothing_is_deleted_while_a_global_kind_cannot_be_listed() {
    let (sim, cluster) = cloud_with(demo());
    sim.set_faults(Faults::default().denying(|action, _, _| action == "list-disk"));
    without_writes(&sim, run_destroy(&sim, &cluster.metadata(), "")).await.exits(1);
}

#[tokio::test(start_paused = true)]
async fn another_project_than_the_named_one_is_refused() {
    let (sim, cluster) = cloud_with(demo());
    without_writes(&sim, run_destroy(&sim, &cluster.metadata(), "--account staging")).await.exits(4);
}

#[tokio::test(start_paused = true)]
async fn input_is_checked_in_the_platforms_own_forms() {
    let (sim, cluster) = cloud_with(demo());
    let outputs = [
        (run(&sim, "destroy --cluster demo --region us-east-1").await, "such as north"),
        (run(&sim, "destroy --cluster demo --account 123456789012").await, "such as sandbox"),
        (run_destroy(&sim, &cluster.metadata().replace("region", "place"), "").await, "toy.region is missing"),
        (run_destroy(&sim, &cluster.metadata().replace("infraID", "id"), "").await, "infraID is missing"),
    ];
    for (output, words) in outputs {
        assert!(output.exits(2).err.contains(words), "no \"{words}\" in {output}");
    }
    assert_eq!(sim.stats().calls, 0);
}

#[tokio::test(start_paused = true)]
async fn a_kill_after_any_write_is_survived() {
    for borrows_folder in [false, true] {
        killed::after_every_write(|| cloud_with(Spec { borrows_folder, ..demo() }), 10).await;
    }
}

#[tokio::test(start_paused = true)]
async fn two_runs_at_once_both_end_well() {
    killed::two_runs_at_once(|| cloud_with(demo())).await;
}
