//! `reap` on the toy platform, where tagsweep's own labels and their dates are spelt otherwise.

use tagsweep_mocks::common::Faults;

use crate::build::Spec;
use crate::properties::{cleanly, file, without_writes};
use crate::support::{audited, cloud_with, demo, run};
use crate::world::Sim;

const RULES: &str = "--older-than 24h --made-by toyctl";
const REAP: &str = "reap --older-than 24h --made-by toyctl --account sandbox --yes";

/// The usual cluster's verdict in a preview.
async fn verdict(sim: &Sim, rules: &str) -> String {
    let preview = without_writes(sim, run(sim, &format!("reap --output json {rules}"))).await;
    preview.exits(0).reaped_clusters()[demo().infra_id]["verdict"].as_str().unwrap().into()
}

#[tokio::test(start_paused = true)]
async fn an_old_cluster_goes_and_a_young_one_stays() {
    let (sim, cluster) = cloud_with(demo());
    without_writes(&sim, run(&sim, &format!("reap {RULES}"))).await.exits(0);
    cleanly(&sim, &[&cluster], run(&sim, REAP)).await;
}

#[tokio::test(start_paused = true)]
async fn the_toys_own_maker_must_be_asked_for() {
    for (maker, expected) in [("toyctl", "kept"), ("openshift", "due")] {
        let (sim, _) = cloud_with(Spec { maker, ..demo() });
        assert_eq!(verdict(&sim, "--older-than 24h").await, expected, "{maker}");
    }
}

#[tokio::test(start_paused = true)]
async fn keep_and_expiry_labels_are_read_in_the_toys_spelling() {
    for (hours_old, key, value, expected) in [
        (48, "tagsweep-keep", "true", "kept"),
        (48, "expires", "2999-01-01-00-00-00", "kept"),
        (1, "expires", "2020-01-01-00-00-00", "due"),
        (48, "expires", "soon", "uncertain"),
    ] {
        let (sim, cluster) = cloud_with(Spec { hours_old, ..demo() });
        sim.with(|world| world.set_label(&cluster.folder, key, value));
        assert_eq!(verdict(&sim, RULES).await, expected, "{key}={value}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_config_and_a_saved_plan_reach_several_projects() {
    let (sim, cluster) = cloud_with(demo());
    let staged = sim.with(|world| world.add_cluster(Spec { project: "staging", ..Spec::new("other-x2lrt") }));
    let config = file(
        "version: 1\nregions: [north, south]\nrules: {older-than: 24h, made-by: [toyctl]}\n\
         accounts: [{id: sandbox}, {id: staging}]\n",
    );
    let plan = file("");
    let (config, plan) = (config.path().display(), plan.path().display());
    without_writes(&sim, run(&sim, &format!("reap --config {config} --out {plan}"))).await.exits(0);

    sim.with(|world| world.add_cluster(Spec::new("late-b7wqz")));
    cleanly(&sim, &[&cluster, &staged], run(&sim, &format!("reap --config {config} --plan {plan} --yes"))).await;
}

#[tokio::test(start_paused = true)]
async fn an_undated_cluster_is_labelled_as_first_seen_and_goes_once_that_is_past_the_limit() {
    let (sim, cluster) = cloud_with(Spec { servers: 0, ..demo() });
    let rules = format!("{RULES} --name demo");
    assert_eq!(verdict(&sim, &rules).await, "undated");

    let (output, audit) = audited(&sim, &[], run(&sim, REAP)).await;
    output.exits(0);
    assert!(audit.added.iter().any(|item| item.id == cluster.folder && item.note == "tagsweep-first-seen"), "{audit}");
    assert_eq!(verdict(&sim, &rules).await, "kept");

    // Dates are read from the real clock, so the limit has to come down to the label, which is in whole seconds.
    let reap = REAP.replace("24h", "0");
    cleanly(&sim, &[&cluster], run(&sim, &format!("{reap} --name demo"))).await;
}

#[tokio::test(start_paused = true)]
async fn a_reap_that_was_held_up_is_finished_from_its_reaping_label() {
    let (sim, cluster) = cloud_with(demo());
    let folder = cluster.folder.clone();
    sim.set_faults(Faults::default().denying(move |action, _, id| action == "delete" && id == folder));
    let (output, audit) = audited(&sim, &[&cluster], run(&sim, REAP)).await;
    output.exits(3);
    assert!(audit.added.iter().any(|item| item.id == cluster.folder && item.note == "tagsweep-reaping"), "{audit}");

    sim.set_faults(Faults::default());
    cleanly(&sim, &[&cluster], run(&sim, REAP)).await;
}

#[tokio::test(start_paused = true)]
async fn a_cluster_with_a_foreign_server_is_left_whole() {
    let (sim, cluster) = cloud_with(demo());
    sim.with(|world| world.add_foreign_server(&cluster));
    without_writes(&sim, run(&sim, REAP)).await.exits(3);
}
