//! The configs, saved plans and tags of earlier releases still open whole, and have the effect that they had.

use serde_json::{Value, json};
use tagsweep_mocks::{ACCOUNT, Cluster, ClusterSpec, Kind, MadeBy, REGION, Sim};
use tempfile::NamedTempFile;

use crate::support::*;

const SAMPLE_CONFIG: &str = include_str!("../fixtures/5217f33/sample-config.yaml");
const EVERY_KEY_CONFIG: &str = include_str!("../fixtures/5217f33/every-key-config.yaml");
const FIRST_PLAN: &str = include_str!("../fixtures/5217f33/plan.json");
const FIRST_TAGS: &str = include_str!("../fixtures/5217f33/tags.json");
const LATER_PLAN: &str = include_str!("../fixtures/9c208e9/plan.json");
const REAPING_TAGS: &str = include_str!("../fixtures/9c208e9/tags.json");

fn parse(fixture: &str) -> Value {
    serde_json::from_str(fixture).unwrap()
}

fn reap_with(flag: &str, file: &NamedTempFile, more: &str) -> String {
    format!("reap {flag} {} --output json {more}", file.path().display())
}

fn old_in(account: &str, region: &str, id: &str) -> ClusterSpec {
    ClusterSpec { account: account.into(), region: region.into(), ..old(id) }
}

/// A cluster of which only a `shared` tag on a subnet is left.
fn add_stale_tag(sim: &Sim, id: &str) -> Cluster {
    sim.with(|world| {
        let (network, dead) = (world.add_network(ACCOUNT, REGION), world.add_empty_cluster(&old(id)));
        world.share(&network.private_subnets[0], &dead);
        dead
    })
}

/// A cluster of which only an address is left, with this tag. An address has no date of its own.
fn add_address(sim: &Sim, name: &str, key: &str, value: &Value) -> Cluster {
    sim.with(|world| {
        let cluster = world.add_empty_cluster(&old("job-569wj"));
        let address = world.add_owned(&cluster, Kind::Address, name, &[]);
        world.set_tag(&address, key, value.as_str().unwrap());
        cluster
    })
}

#[tokio::test(start_paused = true)]
async fn the_first_sample_config_reaps_its_two_accounts_by_their_rules() {
    let (sim, config) = (Sim::default(), file(SAMPLE_CONFIG));
    let (first, second) = ("111111111111", "222222222222");
    let due = [old_in(first, REGION, "ci-a-569wj"), old_in(second, "us-west-2", "ci-b-569wj").hours_old(80)];
    let due = due.map(|spec| sim.add_cluster(&spec));
    for kept in [
        old_in(first, REGION, "ci-c-569wj").tagged("owner", "platform"),
        old_in(first, REGION, "dev-569wj"),
        old_in(first, "eu-west-1", "ci-d-569wj"),
        old_in(second, REGION, "ci-e-569wj"),
    ] {
        sim.add_cluster(&kept);
    }
    let report = cleanly(&sim, &[&due[0], &due[1]], run(&sim, &reap_with("--config", &config, "--yes"))).await.json();
    for (account, older_than) in items(&report["accounts"]).iter().zip(["86400s", "259200s"]) {
        let rules = json!({
            "older-than": older_than, "grace": "3600s", "expiry-tags": ["expirationDate"],
            "keep-tags": ["tagsweep/keep", "owner=platform"], "keep-names": ["*preserve*", "demo-*"],
            "names": ["ci-*"], "made-by": [], "stale-tags": "false",
        });
        assert_eq!(account["rules"], rules);
    }
}

#[tokio::test(start_paused = true)]
async fn every_key_of_the_first_config_counts() {
    let (sim, config) = (Sim::default(), file(EVERY_KEY_CONFIG));
    let hosted = sim.add_cluster(&ClusterSpec { made_by: MadeBy::HyperShift, ..old("ci-hosted-569wj") });
    let far = sim.add_cluster(&old_in("012345678901", "eu-west-1", "ci-far-569wj").hours_old(80));
    let dead = add_stale_tag(&sim, "ci-dead-569wj");
    let expired = sim.add_cluster(&old("ci-expired-569wj").hours_old(2).tagged("expires", "2020-01-01"));
    without_writes(&sim, run(&sim, &reap_with("--config", &config, "--yes"))).await.exits(4);

    sim.with(|world| world.set_tag(&expired.bucket, "hold", ""));
    let line = reap_with("--config", &config, "--yes");
    let report = cleanly(&sim, &[&hosted, &far, &dead], run(&sim, &line)).await.json();
    let mut rules = json!({
        "older-than": "86400s", "grace": "3600s", "expiry-tags": ["expirationDate", "expires"],
        "keep-tags": ["tagsweep/keep", "owner=platform", "hold"], "keep-names": ["*preserve*", "ci-demo-*"],
        "names": ["ci-*"], "made-by": ["hypershift"], "stale-tags": "true",
    });
    let [other, own] = items(&report["accounts"]) else { panic!("{report}") };
    assert_eq!((&own["rules"], &own["named_regions"]), (&rules, &json!(["us-east-1", "us-west-2"])));
    rules["older-than"] = json!("259200s");
    rules["keep-tags"] = json!(["tagsweep/keep", "owner=platform", "hold", "team=storage"]);
    rules["stale-tags"] = json!("false");
    assert_eq!((&other["rules"], &other["named_regions"]), (&rules, &json!(["eu-west-1"])));
}

#[tokio::test(start_paused = true)]
async fn the_first_plan_takes_what_it_lists_by_its_rules_and_in_its_regions() {
    let (sim, plan) = (Sim::default(), file(FIRST_PLAN));
    let (due, dead) = (sim.add_cluster(&old("ci-due-569wj")), add_stale_tag(&sim, "ci-dead-569wj"));
    sim.add_cluster(&old("ci-held-569wj").tagged("hold", "please"));
    sim.add_cluster(&old("ci-young-569wj"));
    let line = reap_with("--plan", &plan, "--account 123456789012 --yes");
    let report = cleanly(&sim, &[&due, &dead], run(&sim, &line)).await.json();

    // Such a plan has no `stale-tags` among its rules; its verdict `stale` implies it.
    let mut rules = parse(FIRST_PLAN)["accounts"][0]["rules"].take();
    rules["stale-tags"] = json!("true");
    assert_eq!(report["accounts"][0]["rules"], rules);
    assert_eq!(report["accounts"][0]["regions"], json!(["us-east-1", "us-west-2"]));
}

/// The account that the later plan was made of. Gives the two clusters that it lists as due and as stale.
fn fill_for_the_later_plan(sim: &Sim) -> [Cluster; 2] {
    deny(sim, &["autoscaling:DescribeAutoScalingGroups"]);
    sim.add_cluster(&old("ci-held-569wj").tagged("hold", "please"));
    let due = sim.with(|world| {
        let spec = old("ci-due-569wj").tagged("expires", "2020-01-01");
        let mut cluster = world.add_empty_cluster(&spec);
        let parts = [(Kind::Vpc, "vpc"), (Kind::Role, "master-role"), (Kind::Bucket, "image-registry")];
        let ids = parts.map(|(kind, suffix)| add_tagged(world, &spec, kind, suffix, &[]));
        ids.iter().for_each(|id| world.set_owner(id, Some(&cluster)));
        [cluster.network.vpc, _, cluster.bucket] = ids;
        cluster
    });
    [due, add_stale_tag(sim, "ci-dead-569wj")]
}

#[tokio::test(start_paused = true)]
async fn the_later_plan_brings_its_rules_regions_and_accepted_gaps() {
    let (sim, plan) = (Sim::default(), file(LATER_PLAN));
    let [due, dead] = fill_for_the_later_plan(&sim);
    sim.add_cluster(&old("ci-unplanned-569wj"));
    let line = reap_with("--plan", &plan, "--account 123456789012 --yes");
    let report = cleanly(&sim, &[&due, &dead], run(&sim, &line)).await.json();
    for field in ["rules", "named_regions", "accepted_gaps"] {
        assert_eq!(report["accounts"][0][field], parse(LATER_PLAN)["accounts"][0][field], "{field}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_later_plan_covers_only_the_data_that_it_lists() {
    let (sim, plan) = (Sim::default(), file(LATER_PLAN));
    let [due, _] = fill_for_the_later_plan(&sim);
    let late = sim.with(|world| world.add_owned(&due, Kind::Bucket, "late", &[]));
    run(&sim, &reap_with("--plan", &plan, "--account 123456789012 --yes")).await.exits(3).says("not-in-plan");
    assert_eq!([&late, &due.bucket, &due.network.vpc].map(|id| sim.is_alive(id)), [true, false, false]);
}

#[tokio::test(start_paused = true)]
async fn a_keep_tag_that_holds_a_past_date_keeps_for_ever() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&old("job-569wj"));
    let tags = parse(FIRST_TAGS);
    sim.with(|world| world.set_tag(&cluster.volumes[0], "tagsweep/keep", tags["tagsweep/keep"].as_str().unwrap()));
    assert_eq!(verdict(&sim, &cluster, "").await, "kept");
    destroy(&sim, &cluster.metadata(), "").await.exits(0);
    assert_eq!([0, 1].map(|at| sim.is_alive(&cluster.volumes[at])), [true, false]);
    without_writes(&sim, run(&sim, REAP)).await.exits(0);
}

#[tokio::test(start_paused = true)]
async fn a_first_seen_tag_dates_a_cluster_that_has_no_other_date() {
    let (sim, key) = (Sim::default(), "tagsweep/first-seen");
    let cluster = add_address(&sim, "job-569wj-bootstrap", key, &parse(FIRST_TAGS)[key]);
    let output = cleanly(&sim, &[&cluster], run(&sim, &format!("{REAP} --output json"))).await;
    assert_eq!(clusters_of(&output)["job-569wj"]["due_at"], "2025-08-22T14:05:00Z");
}

#[tokio::test(start_paused = true)]
async fn a_reaping_tag_gives_a_remnant_its_maker_and_its_dates() {
    for (case, maker, due_at) in
        [("by-age", "openshift", "2025-08-20T09:00:00Z"), ("by-expiry", "hypershift", "2025-08-20T10:00:00Z")]
    {
        let (sim, key) = (Sim::default(), "tagsweep/reaping");
        let cluster = add_address(&sim, "eip", key, &parse(REAPING_TAGS)[case][key]);
        let line = format!("{REAP} --grace 1h --made-by hypershift --output json");
        let row = &clusters_of(&cleanly(&sim, &[&cluster], run(&sim, &line)).await)["job-569wj"];
        assert_eq!([&row["made_by"], &row["created"], &row["due_at"]], [maker, "2025-08-19T09:00:00Z", due_at]);
    }
}

/// An earlier release may do the next night's run.
#[tokio::test(start_paused = true)]
async fn tags_are_still_written_in_the_released_formats() {
    let format = |value: &str| value.replace(|c: char| c.is_ascii_digit(), "0");
    let released = |value: &Value| format(value.as_str().unwrap());
    let sim = Sim::default();
    let written = |id: &str, key: &str| format(&sim.with(|world| world.tags(id))[key]);

    let kept = sim.add_cluster(&old("kept-569wj"));
    destroy(&sim, &kept.metadata(), "--keep bucket").await.exits(0);
    assert_eq!(written(&kept.bucket, "tagsweep/keep"), released(&parse(FIRST_TAGS)["tagsweep/keep"]));

    let undated = sim.with(|world| add_tagged(world, &old("undated-569wj"), Kind::Address, "bootstrap", &[]));
    let aged = sim.add_cluster(&old("aged-569wj"));
    let expired = ClusterSpec { made_by: MadeBy::HyperShift, ..old("expired-569wj") };
    let expired = sim.add_cluster(&expired.tagged("expirationDate", "2020-01-01"));
    deny(&sim, &["ec2:DeleteVpc"]);
    run(&sim, &format!("{REAP} --made-by hypershift")).await.exits(3);
    assert_eq!(written(&undated, "tagsweep/first-seen"), released(&parse(FIRST_TAGS)["tagsweep/first-seen"]));
    for (cluster, case) in [(aged, "by-age"), (expired, "by-expiry")] {
        let key = "tagsweep/reaping";
        assert_eq!(written(&cluster.network.vpc, key), released(&parse(REAPING_TAGS)[case][key]));
    }
}
