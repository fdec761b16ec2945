//! Plans: as a dry run prints them, at the prompt, and as graphs.

use tagsweep_mocks::{ACCOUNT, Cluster, ClusterSpec, Kind, Protection, REGION, Sim, Stage};

use super::scenes::*;
use super::snapshot::*;
use crate::support::*;

fn full_size() -> ClusterSpec {
    ClusterSpec::default().hours_old(100)
}

/// A foreign machine, a protected one, and a kind that cannot be deleted.
fn add_blockers(sim: &Sim, cluster: &Cluster) {
    sim.with(|world| {
        world.add_bastion(&cluster.network.private_subnets[0]);
        world.protect(&cluster.masters[0], Protection::Deletion);
        world.add_owned(cluster, Kind::Other, "elasticache:cluster:orders", &[]);
    });
}

#[tokio::test(start_paused = true)]
async fn a_default_cluster() {
    pin_destroy_of("plan_default", "--dry-run", |sim| sim.add_cluster(&full_size())).await;
}

#[tokio::test(start_paused = true)]
async fn a_cluster_in_a_shared_vpc() {
    pin_destroy_of("plan_shared_vpc", "--dry-run", add_in_shared_vpc).await;
}

#[tokio::test(start_paused = true)]
async fn a_cluster_with_blockers() {
    pin_destroy("plan_blockers", "--dry-run", add_blockers).await;
}

#[tokio::test(start_paused = true)]
async fn a_cluster_of_which_some_is_kept() {
    let flags = "--dry-run --keep volume --keep-tag retain=yes --keep-tag backup";
    pin_destroy("plan_keep", flags, |sim, cluster| {
        sim.with(|world| {
            world.set_tag(&cluster.bucket, "retain", "yes");
            world.keep(&role_of(cluster));
            let backup = add_tagged(world, &small(DEMO), Kind::Snapshot, "nightly", &[]);
            world.set_tag(&backup, "velero.io/backup", "nightly");
        });
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_cluster_among_things_that_look_like_its_own() {
    pin_destroy("plan_warnings", "--dry-run", |sim, cluster| {
        deny(sim, &["ec2:DescribeKeyPairs"]);
        sim.with(|world| {
            let volume = world.add(&small(DEMO), Kind::Volume, "theirs", &[]);
            world.set_tag(&volume, &cluster.tag_key(), "true");
            let role = world.add(&small(DEMO), Kind::Role, "somebodys", &[]);
            world.add(&small(DEMO), Kind::InstanceProfile, "demo-test-569wj-bootstrap-profile", &[&role]);
            let zone = world.add_zone(ACCOUNT, REGION, "example.com", false);
            world.add_record(&zone, "api.demo-test.example.com", "A", "192.0.2.7");
            let gone = world.add_empty_cluster(&small("gone-p9q2w"));
            world.share(&cluster.network.private_subnets[0], &gone);
            world.add_ccoctl(&small(DEMO));
        });
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_file_with_an_endpoint() {
    pin_both("plan_endpoint", async |format| {
        let (sim, cluster) = tiny_account();
        let endpoints = r#""serviceEndpoints":[{"name":"ec2","url":"http://127.0.0.1:9"}],"region""#;
        destroy(&sim, &cluster.metadata().replace(r#""region""#, endpoints), &format!("--dry-run {format}")).await
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_day_two_cluster() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&ClusterSpec { day_two: true, ..small(DEMO) });
    pin_text("plan_day_two", destroy(&sim, &cluster.metadata(), "--dry-run")).await;
}

#[tokio::test(start_paused = true)]
async fn the_prompt_answered_with_yes() {
    let sim = Sim::default();
    let metadata = file(&sim.add_cluster(&full_size()).metadata());
    let line = format!("destroy --metadata {}", metadata.path().display());
    pin_text("prompt_confirmed", confirmed(&sim, &line, || ())).await;
}

#[tokio::test(start_paused = true)]
async fn at_a_terminal_a_default_plan_fits_one_screen_and_all_lists_what_a_pipe_gets() {
    let sim = Sim::default();
    let metadata = file(&sim.add_cluster(&full_size()).metadata());
    let line = format!("destroy --metadata {} --dry-run", metadata.path().display());
    let short = answered(&sim, &line, "").await.out;
    // One line is left for the question.
    assert!(short.lines().count() < 24 && short.lines().all(|line| line.len() <= 80), "{short}");

    let (all, piped) = (answered(&sim, &format!("{line} --all"), "").await.out, run(&sim, &line).await.out);
    assert_eq!(all, piped);
    let plan = run(&sim, &format!("{line} --output json")).await.json();
    for resource in items(&plan["resources"]) {
        let is_named =
            |field: &str| resource[field].as_str().is_some_and(|text| !text.is_empty() && all.contains(text));
        assert!(is_named("id") || is_named("name"), "{resource}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_prompt_names_what_somebody_may_want_to_save() {
    let (sim, cluster) = tiny_account();
    let at_risk = sim.with(|world| {
        let mut at_risk = vec![world.add(&small(DEMO), Kind::SecurityGroup, "by-hand", &[&cluster.network.vpc])];
        at_risk.extend((0..8).map(|n| add_tagged(world, &small(DEMO), Kind::Bucket, &format!("data-{n}"), &[])));
        at_risk
    });
    let plan = run(&sim, &format!("destroy --cluster {DEMO} --dry-run --output json")).await.json();
    let untagged_data = items(&plan["resources"]).iter().filter(|it| it["data"] == true && it["verdict"] == "part");
    let untagged_data: Vec<_> = untagged_data.map(|it| it["id"].as_str().unwrap().to_owned()).collect();
    assert_eq!(untagged_data.len(), 1, "the machine's disk has no tag");

    let prompt = answered(&sim, &format!("destroy --cluster {DEMO}"), "n").await;
    for id in at_risk.iter().chain(&untagged_data) {
        prompt.exits(4).says(id);
    }
}

#[tokio::test(start_paused = true)]
async fn a_plan_does_not_promise_that_all_will_go_after_a_failed_listing() {
    let (sim, cluster) = tiny_account();
    let promises = async || destroy(&sim, &cluster.metadata(), "--dry-run").await.exits(0).out.contains("will stay.");
    assert!(promises().await);
    deny(&sim, &["ec2:DescribeKeyPairs"]);
    assert!(!promises().await);
}

#[tokio::test(start_paused = true)]
async fn the_prompt_answered_with_no() {
    pin_both("prompt_declined", async |format| {
        let (sim, cluster) = tiny_account();
        add_blockers(&sim, &cluster);
        answered(&sim, &format!("destroy --cluster {DEMO} --keep bucket {format}"), "n").await
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn the_bootstrap_node() {
    for (name, flags) in [("bootstrap_plan", "--dry-run"), ("bootstrap_destroyed", "")] {
        pin_both(name, async |format| {
            let sim = Sim::default();
            let directory = install_directory(&sim.add_cluster(&ClusterSpec { stage: Stage::Failed, ..small(DEMO) }));
            run(&sim, &format!("destroy bootstrap --dir {} {flags} {format}", directory.path().display())).await
        })
        .await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_graphs() {
    for format in ["dot", "mermaid"] {
        let (sim, cluster) = tiny_account();
        sim.with(|world| world.add_database(&cluster.network.private_subnets[0]));
        let flags = format!("--dry-run --output {format}");
        pin_text(&format!("graph_{format}"), destroy(&sim, &cluster.metadata(), &flags)).await;
    }
}
