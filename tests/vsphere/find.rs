//! Commands that have no file, and the files that they write.

use tagsweep_mocks::vsphere::{ClusterSpec, Machines};

use crate::properties::output::items;
use crate::properties::{cleanly, file, run_destroy, without_writes};
use crate::support::{REAP, WHERE, account_with, assert_has_no_secret, destroy, run, small, with_every_kind};

#[tokio::test(start_paused = true)]
async fn list_shows_the_clusters_and_none_of_the_administrators_categories() {
    let account = account_with(&small());
    let list = without_writes(&account.sim, run(&account.sim, &format!("list {WHERE} -o json"))).await.exits(0).json();
    let ids: Vec<_> = items(&list["clusters"]).iter().map(|row| row["infra_id"].as_str().unwrap()).collect();
    assert_eq!(ids, ["demo-test-569wj", "demo-test-b-k4r8z"]);
    run(&account.sim, &format!("list {WHERE} --region us-east-1")).await.exits(2).says("searched whole");
}

#[tokio::test(start_paused = true)]
async fn a_recovered_file_has_no_password_and_destroys_the_cluster() {
    let account = account_with(&with_every_kind());
    let recovered = run(&account.sim, &format!("recover demo-test {WHERE}")).await;
    cleanly(&account.sim, &account.going(), run_destroy(&account.sim, &recovered.exits(0).out, "")).await;
}

#[tokio::test(start_paused = true)]
async fn a_saved_plan_a_report_and_the_audit_trail_have_no_secret_and_the_plan_covers_a_new_volume() {
    let (account, files) = (account_with(&with_every_kind()), [file(""), file(""), file("")]);
    let [plan, report, audit] = files.each_ref().map(|file| file.path().display());
    destroy(&account, &format!("--dry-run --out {plan}")).await.exits(0);
    account.sim.with(|world| world.add_volume(account.target()));
    let line = format!("destroy --plan {plan} --report {report} --audit {audit} --log-level debug");
    cleanly(&account.sim, &account.going(), run(&account.sim, &line)).await;
    for text in files.map(|file| std::fs::read_to_string(file.path()).unwrap()) {
        assert!(text.contains(&account.target().infra_id));
        assert_has_no_secret(&account.sim, &text);
    }
}

#[tokio::test(start_paused = true)]
async fn volumes_that_have_outlived_the_tag_and_the_policy_are_found_but_not_reaped() {
    let account = account_with(&ClusterSpec { machines: Machines::Gone, detached_volumes: 1, ..small() });
    let cluster = account.target();
    let others = cluster.templates.iter().chain(&cluster.folders).chain(&cluster.categories).chain(&cluster.policies);
    account.sim.with(|world| others.for_each(|id| world.remove(id)));
    run(&account.sim, &format!("orphans {WHERE}")).await.exits(0).says(&cluster.infra_id);
    without_writes(&account.sim, run(&account.sim, REAP)).await.exits(0).says("--made-by");
    let line = format!("destroy --cluster {} --yes {WHERE}", cluster.infra_id);
    cleanly(&account.sim, &account.going(), run(&account.sim, &line)).await;
}

#[tokio::test(start_paused = true)]
async fn explain_takes_a_name_or_an_id_within_the_vcenter() {
    let account = account_with(&small());
    let master = &account.target().masters[0];
    for asked in [master, master.rsplit('/').next().unwrap(), "demo-test-569wj-master-0"] {
        run(&account.sim, &format!("explain {asked} {WHERE}"))
            .await
            .exits(0)
            .says("category openshift-demo-test-569wj");
    }
}

#[tokio::test(start_paused = true)]
async fn a_file_that_names_no_cluster_or_no_vcenter_is_bad_input() {
    let account = account_with(&small());
    let metadata = account.target().metadata();
    for (bad, words) in [
        (metadata.replace("demo-test-569wj", ""), "infraID is missing"),
        (metadata.replace("vcenter.example.com", ""), "vCenter"),
        (metadata.replace("vcenter.example.com", "http://vcenter.example.com"), "in clear"),
        (metadata[..metadata.len() - 20].to_owned(), "ends too soon"),
    ] {
        run_destroy(&account.sim, &bad, "").await.exits(2).says(words);
    }
    assert!(account.sim.calls().is_empty());
}
