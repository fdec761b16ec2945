//! The reaper takes a cluster whole or not at all, does what its preview said, and answers alike each night.

use std::time::Duration;

use tagsweep_mocks::{ClusterSpec, Faults, Kind, Protection, Sim, World};
use tempfile::NamedTempFile;

use crate::support::*;

async fn next_night() {
    tokio::time::sleep(Duration::from_secs(86_400)).await;
}

fn with_plan(plan: &NamedTempFile) -> String {
    format!("reap --account 123456789012 --yes --plan {}", plan.path().display())
}

#[tokio::test(start_paused = true)]
async fn a_cluster_of_which_something_must_stay_is_left_whole_and_the_preview_says_so() {
    type Obstacle = fn(&mut World, &tagsweep_mocks::Cluster);
    let obstacles: [(Obstacle, &str); 5] = [
        (
            |world, it| it.masters.iter().for_each(|id| world.protect(id, Protection::Deletion)),
            "termination protection",
        ),
        (|world, it| world.protect(&it.workers[0], Protection::Stop), "stop protection"),
        (|world, it| world.protect(&it.api_load_balancer, Protection::Deletion), "deletion protection"),
        (|world, it| drop(world.add_bastion(&it.network.public_subnets[0])), "bastion"),
        (|world, it| drop(world.add_owned(it, Kind::Other, "elasticache:cluster:orders", &[])), "cluster:orders"),
    ];
    for (obstacle, words) in obstacles {
        let sim = Sim::default();
        let cluster = sim.add_cluster(&old("job-569wj"));
        sim.with(|world| obstacle(world, &cluster));
        for (line, code, standing) in
            [("reap --older-than 24h", 0, "job-569wj: blocked"), (REAP, 3, "job-569wj: refused")]
        {
            let output = without_writes(&sim, run(&sim, line)).await;
            output.exits(code).says(standing).says(words);
            assert!(!output.out.contains("--disable-protection") && !output.out.contains("--keep "), "{output}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn protection_is_read_only_for_a_cluster_that_is_due() {
    let sim = Sim::default();
    sim.add_cluster(&old("job-569wj").hours_old(1));
    run(&sim, REAP).await.exits(0);
    assert_eq!(calls_of(&sim, "DescribeInstanceAttribute"), 0);
}

#[tokio::test(start_paused = true)]
async fn the_preview_meets_the_guard_for_a_tenant_that_stays_and_not_for_one_that_goes() {
    for (hours, is_blocked) in [(1, true), (48, false)] {
        let sim = Sim::default();
        let host = sim.add_cluster(&old("host-569wj"));
        sim.add_cluster(&ClusterSpec { network: Some(host.network), ..old("tenant-569wj").hours_old(hours) });
        let preview = without_writes(&sim, run(&sim, "reap --older-than 24h")).await;
        assert_eq!(preview.exits(0).out.contains("host-569wj: blocked"), is_blocked, "{preview}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_cluster_that_is_stuck_stays_stuck_although_its_dates_and_names_have_gone() {
    for denied in [&["ec2:DeleteVpc"], &["ec2:ReleaseAddress"], &["ec2:DeleteVolume"]] {
        for expires in [false, true] {
            let sim = Sim::default();
            let cluster = sim.add_cluster(&old("job-569wj").hours_old(if expires { 2 } else { 48 }));
            if expires {
                sim.with(|world| world.set_tag(&cluster.masters[0], "expirationDate", "2020-01-01"));
            }
            deny(&sim, denied);
            for _ in 0..2 {
                audited(&sim, &[&cluster], run(&sim, REAP)).await.0.exits(3).says("1 stuck").says(denied[0]);
                next_night().await;
            }
            sim.set_faults(Faults::default());
            cleanly(&sim, &[&cluster], run(&sim, REAP)).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_saved_plan_remembers_stale_tags() {
    let (sim, plan) = (Sim::default(), file(""));
    let dead = sim.with(|world| {
        let (network, dead) =
            (world.add_network("123456789012", "us-east-1"), world.add_empty_cluster(&old("dead-569wj")));
        world.share(&network.private_subnets[0], &dead);
        dead
    });
    run(&sim, &format!("reap --stale-tags --out {}", plan.path().display())).await.exits(0);
    cleanly(&sim, &[&dead], run(&sim, &with_plan(&plan))).await;
}

#[tokio::test(start_paused = true)]
async fn carrying_out_one_plan_and_saving_the_next_reaps_a_new_cluster_a_night_later() {
    let (sim, first, second) = (Sim::default(), file(""), file(""));
    run(&sim, &format!("reap --older-than 24h --out {}", first.path().display())).await.exits(0);
    let cluster = sim.add_cluster(&old("job-569wj"));
    let line = format!("{} --out {}", with_plan(&first), second.path().display());
    without_writes(&sim, run(&sim, &line)).await.exits(0).says("not in the saved plan");
    next_night().await;
    cleanly(&sim, &[&cluster], run(&sim, &with_plan(&second))).await;
}

#[tokio::test(start_paused = true)]
async fn data_that_came_after_a_saved_plan_stays_and_is_named() {
    let (sim, plan) = (Sim::default(), file(""));
    let cluster = sim.add_cluster(&old("job-569wj"));
    run(&sim, &format!("reap --older-than 24h --out {}", plan.path().display())).await.exits(0);
    let [snapshot, volume] =
        [Kind::Snapshot, Kind::Volume].map(|kind| sim.with(|world| world.add_owned(&cluster, kind, "new", &[])));
    audited(&sim, &[&cluster], run(&sim, &with_plan(&plan))).await.0.exits(3).says(&snapshot).says("save a new plan");
    assert!(sim.is_alive(&snapshot) && !sim.is_alive(&volume) && !sim.is_alive(&cluster.network.vpc));
}

#[tokio::test(start_paused = true)]
async fn a_plan_without_the_fields_that_were_added_to_version_1_is_carried_out() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&old("job-569wj"));
    let dead = sim.with(|world| {
        let (network, dead) =
            (world.add_network("123456789012", "us-east-1"), world.add_empty_cluster(&old("dead-569wj")));
        world.share(&network.private_subnets[0], &dead);
        dead
    });
    let entry = |id, verdict| serde_json::json!({"infra_id": id, "made_by": "openshift", "regions": ["us-east-1"], "verdict": verdict});
    let plan = serde_json::json!({"version": 1, "accounts": [{
        "account": "123456789012",
        "rules": {"grace": "0s", "expiry-tags": ["expirationDate"], "keep-tags": ["tagsweep/keep"],
                  "keep-names": ["*preserve*"], "made-by": [], "older-than": "86400s"},
        "clusters": [entry("job-569wj", "due"), entry("dead-569wj", "stale")],
    }]});
    cleanly(&sim, &[&cluster, &dead], run(&sim, &with_plan(&file(&plan.to_string())))).await;
}

#[tokio::test(start_paused = true)]
async fn a_chain_of_plans_keeps_to_its_regions_and_its_accepted_gaps() {
    let (sim, plans) = (Sim::default(), [file(""), file(""), file("")]);
    let near = sim.add_cluster(&old("near-569wj"));
    sim.add_cluster(&ClusterSpec { region: "us-west-2".into(), ..old("far-569wj") });
    deny(&sim, &["autoscaling:DescribeAutoScalingGroups"]);
    let config = file("version: 1\nregions: [us-east-1]\naccept-gaps: [auto-scaling-group]\nrules: {older-than: 24h}");
    run(&sim, &format!("reap --config {} --out {}", config.path().display(), plans[0].path().display())).await.exits(0);
    for pair in plans.windows(2) {
        let line = format!("{} --out {}", with_plan(&pair[0]), pair[1].path().display());
        cleanly(&sim, &[&near], run(&sim, &line)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_report_of_a_reap_that_could_not_start_is_no_plan() {
    let (sim, plan) = (Sim::default(), file(""));
    run(&sim, &format!("reap --config /no/such/file --out {}", plan.path().display())).await.exits(2);
    run(&sim, &with_plan(&plan)).await.exits(2).says("could not start");
}

#[tokio::test(start_paused = true)]
async fn a_saved_plan_lists_the_data_that_a_dry_run_shows() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&ClusterSpec { day_two: true, ..old("job-569wj") });
    let plan = destroy(&sim, &cluster.metadata(), "--dry-run --output json").await.json();
    let data = items(&plan["resources"]).iter().filter(|item| item["data"] == true && item["status"] == "planned");
    let mut shown: Vec<_> = data.map(|item| item["id"].as_str().unwrap()).collect();
    shown.sort();
    let preview = run(&sim, "reap --older-than 24h --output json").await;
    assert_eq!(items(&clusters_of(&preview)["job-569wj"]["data"]), shown);
}

#[tokio::test(start_paused = true)]
async fn nothing_is_deleted_from_around_machines_that_cannot_be_terminated() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&old("job-569wj"));
    deny(&sim, &["ec2:TerminateInstances"]);
    for _ in 0..2 {
        let (output, audit) = audited(&sim, &[&cluster], run(&sim, REAP)).await;
        output.exits(3).says("none of its instances could be deleted");
        assert!(audit.deleted.is_empty() && calls_of(&sim, "DeleteObjects") == 0, "{:?}", audit.deleted);
    }
}

#[tokio::test(start_paused = true)]
async fn a_later_snapshot_leaves_a_stuck_cluster_due_and_a_later_machine_starts_a_new_one() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&old("job-569wj"));
    deny(&sim, &["ec2:DeleteVolume"]);
    run(&sim, REAP).await.exits(3);
    next_night().await;
    for (kind, expected) in [(Kind::Snapshot, "due"), (Kind::Instance, "kept")] {
        sim.with(|world| world.add_owned(&cluster, kind, "job-569wj-master-0", &[]));
        assert_eq!(verdict(&sim, &cluster, "").await, expected);
    }
}
