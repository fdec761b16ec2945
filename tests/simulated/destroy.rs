//! Clusters of every shape go completely, in the order of the graph.

use std::collections::BTreeSet;
use std::time::Duration;

use tagsweep_mocks::accounts::Account;
use tagsweep_mocks::{Call, ClusterSpec, Config, Kind, Stage, Waits, accounts};

use crate::services::{Databases, INCLUDE};
use crate::support::*;

#[tokio::test(start_paused = true)]
async fn a_default_cluster_goes_with_no_refused_write_and_is_then_not_found() {
    let account = default_account();
    destroy_cleanly(&account, "").await.says("Destroyed demo-test-569wj in account 123456789012, region us-east-1");
    let stats = account.sim.stats();
    assert_eq!((stats.refused_writes, stats.throttled), (0, 0));

    let again = without_writes(&account.sim, destroy(&account.sim, &account.target().metadata(), "")).await;
    again.exits(0).says("Found nothing of demo-test-569wj in account 123456789012, region us-east-1");
}

#[tokio::test(start_paused = true)]
async fn every_shape_goes_from_either_form_of_the_file() {
    let plain = ClusterSpec::default;
    let shapes = [
        plain(),
        ClusterSpec { stage: Stage::Failed, ..plain() },
        ClusterSpec { stage: Stage::IamOnly, ..plain() },
        ClusterSpec { stage: Stage::Failed, died_before_tagging: true, ..plain() },
        ClusterSpec { terraform: true, ..plain() },
        ClusterSpec { terraform: true, stage: Stage::Failed, ..plain() },
        ClusterSpec { stopped: true, ..plain() },
        ClusterSpec { controllers: true, ..plain() },
        ClusterSpec { day_two: true, controllers: true, ..plain() },
    ];
    for spec in shapes {
        destroy_cleanly(&account_with(spec.clone()), "").await;
        let account = account_with(spec);
        cleanly(&account.sim, &account.going(), destroy(&account.sim, &account.target().one_tag_metadata(), "")).await;
    }
}

#[tokio::test(start_paused = true)]
async fn every_partition_works() {
    let regions = "us-gov-east-1 cn-north-1 eusc-de-east-1 us-iso-west-1 us-isob-east-1 eu-isoe-west-1 us-isof-east-1";
    for region in regions.split(' ') {
        let account = account_with(ClusterSpec { region: region.into(), day_two: true, ..ClusterSpec::default() });
        destroy_cleanly(&account, "").await;
        assert!(account.sim.calls().iter().all(|call| call.region != "us-east-1"), "{region}");
    }
}

#[tokio::test(start_paused = true)]
async fn every_kind_is_deleted_or_named_and_is_in_the_manual() {
    let account = accounts::day_two(Config::default());
    account.sim.with(|world| Databases::add(world, account.target()));
    let result = destroy_cleanly(&account, &format!("{INCLUDE} --output json")).await.json();
    let mut seen: BTreeSet<_> =
        items(&result["resources"]).iter().filter(|r| r["status"] == "done").map(|r| r["kind"].to_string()).collect();

    let account = default_account();
    let cluster = account.target();
    account.sim.with(|world| {
        world.add_owned(cluster, Kind::VpnGateway, "office", &[&cluster.network.vpc]);
        world.add_owned(cluster, Kind::Other, "elasticache:cluster:orders", &[]);
    });
    let result = destroy_target(&account, "--output json").await.0.exits(3).json();
    seen.extend(items(&result["blockers"]).iter().map(|blocker| blocker["kind"].to_string()));

    let kinds = tagsweep_aws::kinds();
    assert_eq!(seen, kinds.iter().map(|kind| format!("{:?}", kind.name)).collect());
    let manual = include_str!("../../docs/kinds.md");
    let rows: Vec<_> = manual.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    assert_eq!(rows, kinds.iter().map(|kind| kind.name).collect::<Vec<_>>());
}

#[tokio::test(start_paused = true)]
async fn a_dry_run_writes_nothing_and_shows_the_plan_in_each_form() {
    let account = default_account();
    let (sim, cluster) = (&account.sim, account.target());
    let plan =
        async |flags| without_writes(sim, destroy(sim, &cluster.metadata(), &format!("--dry-run {flags}"))).await;
    let text = plan("").await;
    text.exits(0).says("123456789012").says("6 instances").says("1 bucket  DATA").says(&cluster.masters[0]);
    assert!(!text.out.contains("my-demo-test"));

    let json = plan("--output json").await.json();
    assert_eq!((&json["version"], &json["outcome"]), (&1.into(), &"planned".into()));
    let vpc = items(&json["resources"]).iter().find(|item| item["kind"] == "vpc").unwrap();
    assert!(items(&vpc["after"]).contains(&cluster.network.private_subnets[0].as_str().into()));
    let edges: usize = items(&json["resources"]).iter().map(|item| items(&item["after"]).len()).sum();
    assert_eq!(plan("--output dot").await.out.matches(" -> ").count(), edges);
    assert_eq!(plan("--output mermaid").await.out.matches(" --> ").count(), edges);
}

#[tokio::test(start_paused = true)]
async fn names_stay_text_in_every_form() {
    let account = default_account();
    let name = "\u{1b}[2J\"];\n<script>x</script>\u{202e}";
    account.sim.with(|world| world.set_tag(&account.target().volumes[0], "Name", &name.replace('\u{1b}', "\u{9b}")));
    for (form, harmless) in [("text", "<script>"), ("dot", "\\\"];"), ("mermaid", "#60;script#62;")] {
        let output = destroy(&account.sim, &account.target().metadata(), &format!("--dry-run --output {form}")).await;
        output.exits(0).says(harmless);
        assert!(!output.out.contains(['\u{9b}', '\u{202e}']) && !output.out.contains("\n<script>"), "{form}");
    }
}

#[tokio::test(start_paused = true)]
async fn large_clusters_take_few_calls_and_keep_to_the_rate_limits() {
    let account = accounts::nodes(Config::default(), 150);
    destroy_cleanly(&account, "").await;
    let stats = account.sim.stats();
    assert_eq!((stats.throttled, stats.refused_writes), (0, 0));
    assert_eq!((calls_of(&account.sim, "TerminateInstances"), calls_of(&account.sim, "DeleteVolume")), (1, 150));
}

#[tokio::test(start_paused = true)]
async fn the_tag_index_is_read_once_before_the_deletes_and_last_while_the_network_goes() {
    let account = default_account();
    destroy_cleanly(&account, "").await;
    let calls = account.sim.calls();
    let at = |action: &str| calls.iter().rposition(|call| call.action == action).unwrap();
    let searches = |calls: &[Call]| calls.iter().filter(|call| call.action == "GetResources").count();
    let (before, after) = calls.split_at(at("TerminateInstances"));
    // A search takes one call for each of the cluster's tags. The global listing makes the second.
    assert_eq!((searches(before), searches(after)), (4, 8));
    assert!(at("GetResources") < at("DeleteVpc") && at("DeleteVpc") < at("DescribeVolumes"));
}

#[tokio::test(start_paused = true)]
async fn what_the_last_machine_made_and_only_the_tag_index_shows_is_named() {
    for region in ["us-east-1", "eu-west-1"] {
        let account = account_with(ClusterSpec { region: region.into(), ..ClusterSpec::default() });
        let (cluster, mut is_made) = (account.target().clone(), false);
        account.sim.on_call(move |world, _| {
            if world.owned(&cluster, Kind::Instance).is_empty() && !std::mem::replace(&mut is_made, true) {
                world.add_owned(&cluster, Kind::Other, "elasticache:cluster:orders", &[]);
            }
        });
        destroy_target(&account, "").await.0.exits(3).says("cluster:orders");
    }
}

#[tokio::test(start_paused = true)]
async fn a_crowded_account_is_scanned_in_bulk_behind_the_deletes_and_its_zone_is_not_scanned() {
    let account = accounts::roles(Config::default(), 600);
    destroy_cleanly(&account, "").await;
    let calls = account.sim.calls();
    let at = |action: &str| calls.iter().rposition(|call| call.action == action).unwrap();
    assert!(at("TerminateInstances") < at("GetAccountAuthorizationDetails"));
    assert!(calls_of(&account.sim, "GetRole") == 0 && calls_of(&account.sim, "ListResourceRecordSets") < 6);
}

#[tokio::test(start_paused = true)]
async fn a_bucket_of_many_pages_and_a_zone_of_many_batches_go() {
    let account = accounts::versions(Config::default(), 4500);
    let cluster = account.target();
    account.sim.with(|world| {
        let long = format!("\"{}\"", "x".repeat(200));
        for n in 0..700 {
            let record = world.add_record(&cluster.private_zone, &format!("r{n}.{}", cluster.domain), "TXT", &long);
            world.set_owner(&record, Some(cluster));
        }
    });
    destroy_cleanly(&account, "").await;
    assert_eq!(account.sim.stats().refused_writes, 0);
}

#[tokio::test(start_paused = true)]
async fn tags_are_ored_and_need_consent() {
    let account = default_account();
    let line = format!("destroy --tag {}=owned openshiftClusterID=x --region us-east-1", account.target().tag_key());
    without_writes(&account.sim, run(&account.sim, &line)).await.exits(4).says("--yes");
    cleanly(&account.sim, &account.going(), run(&account.sim, &format!("{line} --yes"))).await;
}

#[tokio::test(start_paused = true)]
async fn the_tags_of_one_map_must_all_match() {
    let account = default_account();
    let (sim, cluster) = (&account.sim, account.target());
    let lone = sim.with(|world| world.add_owned(cluster, Kind::Volume, "scratch", &[]));
    sim.with(|world| world.set_tag(&lone, "purpose", "scratch"));
    let file = format!(
        r#"{{"aws":{{"region":"us-east-1","identifier":[{{"{}":"owned","purpose":"scratch"}}]}}}}"#,
        cluster.tag_key()
    );
    let (output, audit) = audited(sim, &[cluster], destroy(sim, &file, "")).await;
    output.exits(0);
    assert_eq!(audit.deleted.iter().map(|item| &item.id).collect::<Vec<_>>(), [&lone]);
}

#[tokio::test(start_paused = true)]
async fn destroy_bootstrap_takes_only_the_node_its_bucket_and_its_rule() {
    for terraform in [false, true] {
        let account = account_with(ClusterSpec { stage: Stage::Failed, terraform, ..ClusterSpec::default() });
        let (sim, directory) = (&account.sim, tempfile::tempdir().unwrap());
        std::fs::write(directory.path().join("metadata.json"), account.target().metadata()).unwrap();
        let line = format!("destroy bootstrap --dir {}", directory.path().display());
        let (output, audit) = audited(sim, &account.going(), run(sim, &line)).await;
        output.exits(0).says("Destroyed the bootstrap node of demo-test-569wj");
        let mut expected = vec!["demo-test-569wj-bootstrap", "openshift-bootstrap-data-demo-test-569wj"];
        if terraform {
            expected.extend(["demo-test-569wj-bootstrap-profile", "demo-test-569wj-bootstrap-role"]);
        }
        let mut deleted: Vec<_> = audit.deleted.iter().map(|item| &*item.name).collect();
        deleted.sort();
        expected.sort();
        assert_eq!(deleted, expected);
        assert_eq!(calls_of(sim, "RevokeSecurityGroupIngress"), 1);
        assert!(directory.path().join("metadata.json").exists());
        destroy_cleanly(&account, "").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_destroy_polls_the_last_gateways_interface_with_it_and_a_reap_does_not() {
    let polls_near_the_end = |account: &Account| {
        let end = times_of(&account.sim, "DeleteNatGateway")[0] + Waits::default().nat_gateway;
        let is_near_the_end = |time: &Duration| (end - Duration::from_secs(3)..end).contains(time);
        assert_eq!(account.sim.stats().refused_writes, 0);
        times_of(&account.sim, "DescribeNetworkInterfaces").into_iter().filter(is_near_the_end).count()
    };
    let account = account_with(old("demo-test-569wj"));
    destroy_cleanly(&account, "").await;
    assert!(polls_near_the_end(&account) >= 10);

    let account = account_with(old("demo-test-569wj"));
    cleanly(&account.sim, &account.going(), run(&account.sim, REAP)).await;
    assert!(polls_near_the_end(&account) <= 5);
}
