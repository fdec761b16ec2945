//! The reaper's verdicts and guards.

use std::collections::BTreeMap;
use std::time::Duration;

use tagsweep_mocks::accounts::{self, FLEET_ACCOUNTS};
use tagsweep_mocks::{ACCOUNT, ClusterSpec, Config, Faults, Kind, MadeBy, REGION, Sim, Stage};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn it_only_reports_until_told_and_then_needs_the_right_account() {
    let account = accounts::ci_account(Config::default());
    let sim = &account.sim;
    without_writes(sim, run(sim, "reap --older-than 24h")).await.exits(0).says("4 clusters due, 5 not");
    without_writes(sim, run(sim, "reap --older-than 24h --yes")).await.exits(4).says("--account");
    without_writes(sim, run(sim, "reap --older-than 24h --account 999999999999 --yes"))
        .await
        .exits(4)
        .says("not 999999999999");
    without_writes(sim, run(sim, &format!("{REAP} --max-clusters 3"))).await.exits(4).says("4 clusters are due");
    cleanly(sim, &account.going(), run(sim, &format!("{REAP} --max-clusters 4"))).await.says("4 destroyed and 0 stuck");
}

#[tokio::test(start_paused = true)]
async fn an_expiry_tag_in_any_form_overrules_the_age() {
    let now = jiff::Timestamp::now();
    let (past, future) = (now - Duration::from_secs(7200), now + Duration::from_secs(7200));
    let mut cases = vec![(1, "soon".to_owned(), "", "uncertain"), (99, "2026-13-01".into(), "", "uncertain")];
    for form in ["%Y-%m-%dT%H:%M+00:00", "%Y-%m-%dT%H:%M+0000", "%Y-%m-%dT%H:%MZ", "%Y-%m-%dT%H:%M:%S.5Z"] {
        cases.extend([
            (1, past.strftime(form).to_string(), "", "due"),
            (99, future.strftime(form).to_string(), "", "kept"),
        ]);
    }
    cases.extend([(99, future.strftime("%Y-%m-%d").to_string(), "", "kept"), (1, "2020-01-01".into(), "", "due")]);
    cases.extend([(99, past.to_string(), "--grace 3h", "kept"), (1, past.to_string(), "--grace 1h", "due")]);
    for (hours, value, flags, expected) in cases {
        let sim = Sim::default();
        let cluster = sim.add_cluster(&old("job-569wj").hours_old(hours).tagged("expirationDate", &value));
        assert_eq!(verdict(&sim, &cluster, flags).await, expected, "{value}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_latest_expiry_counts_and_shared_resources_never_do() {
    let account = accounts::shared_vpc(Config::default());
    let (sim, cluster) = (&account.sim, account.target());
    sim.with(|world| world.set_tag(&cluster.network.private_subnets[0], "expirationDate", "2020-01-01"));
    assert_eq!(verdict(sim, cluster, "").await, "kept");
    sim.with(|world| world.set_tag(&cluster.network.private_subnets[0], "tagsweep/keep", "true"));
    sim.with(|world| world.set_tag(&cluster.masters[0], "expirationDate", "2020-01-01"));
    assert_eq!(verdict(sim, cluster, "").await, "due");
    sim.with(|world| world.set_tag(&cluster.bucket, "until", "2999-01-01"));
    assert_eq!(verdict(sim, cluster, "--expiry-tag until").await, "kept");
}

#[tokio::test(start_paused = true)]
async fn names_tags_and_makers_keep() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&old("ci-job-569wj").tagged("owner", "qe"));
    for flags in [
        "--keep-tag owner",
        "--keep-tag owner=qe",
        "--keep-name ci-*",
        "--keep-name JOB",
        "--keep-name ci-job.example.com",
        "--name dev-*",
        "--name job",
    ] {
        assert_eq!(verdict(&sim, &cluster, flags).await, "kept", "{flags}");
    }
    for flags in ["", "--keep-tag owner=dev", "--keep-name dev-*", "--name ci-*", "--name ci-job"] {
        assert_eq!(verdict(&sim, &cluster, flags).await, "due", "{flags}");
    }
    let cut = sim.add_cluster(&ClusterSpec {
        name: "a-very-long-cluster-name-preserve".into(),
        ..old("a-very-long-cluster-n-569wj")
    });
    assert_eq!(verdict(&sim, &cut, "").await, "kept");
    for (made_by, maker, expected) in [(MadeBy::HyperShift, "hypershift", "due"), (MadeBy::Rosa, "rosa", "kept")] {
        let other = sim.add_cluster(&ClusterSpec { made_by, ..old(&format!("{maker}-569wj")) });
        assert_eq!(verdict(&sim, &other, "").await, "kept");
        assert_eq!(verdict(&sim, &other, &format!("--made-by {maker}")).await, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_cluster_with_no_age_is_tagged_and_counts_from_then() {
    let sim = Sim::default();
    let (cluster, address) = sim.with(|world| {
        let cluster = world.add_empty_cluster(&old("lone-569wj"));
        let address = world.add_owned(&cluster, Kind::Address, "lone-569wj-bootstrap", &[]);
        (cluster, address)
    });
    assert_eq!(verdict(&sim, &cluster, "").await, "undated");
    run(&sim, REAP).await.exits(0).says("  tagged  ");
    assert!(sim.with(|world| world.tags(&address))["tagsweep/first-seen"].parse::<jiff::Timestamp>().is_ok());
    without_writes(&sim, run(&sim, REAP)).await.exits(0).says("first seen");
    sim.with(|world| world.set_tag(&address, "tagsweep/first-seen", "2020-01-02T03:04:05Z"));
    cleanly(&sim, &[&cluster], run(&sim, REAP)).await;
}

#[tokio::test(start_paused = true)]
async fn a_cluster_whose_home_is_not_read_loses_nothing() {
    let sim = Sim::default();
    let far = sim.add_cluster(&ClusterSpec { region: "us-west-2".into(), ..old("far-569wj") });
    assert_eq!(verdict(&sim, &far, "--region us-east-1").await, "unlisted");
    let near = sim.add_cluster(&old("near-569wj"));
    sim.set_faults(Faults { forbidden_regions: vec!["us-west-2".into()], ..Faults::default() });
    assert_eq!(verdict(&sim, &far, "--region us-east-1").await, "uncertain");
    let (output, audit) = audited(&sim, &[&near], run(&sim, REAP)).await;
    output.exits(3).says("uncertain").says("could not read us-west-2");
    assert!(audit.is_clean(), "{audit}");
    // The records of the cluster point there, so accepting the gap only makes the run quiet.
    without_writes(&sim, run(&sim, &format!("{REAP} --accept-gap us-west-2"))).await.exits(0).says("uncertain");
    deny(&sim, &["iam:ListUsers"]);
    without_writes(&sim, run(&sim, REAP)).await.exits(1);
}

#[tokio::test(start_paused = true)]
async fn a_keep_tag_that_comes_after_the_verdict_still_keeps() {
    for kind in [Kind::Instance, Kind::Role, Kind::Bucket, Kind::Zone] {
        let sim = Sim::default();
        let cluster = sim.add_cluster(&old("job-569wj"));
        let (id, mut looks) = (sim.with(|world| world.owned(&cluster, kind)).remove(0), 0);
        sim.on_call(move |world, call| {
            looks += usize::from(call.action == "DescribeInstances" && call.region == REGION);
            // The first look has ended by then, and the second waits a moment before it starts.
            if looks == 1 && call.action == "DescribeInstances" {
                let id = id.clone();
                world.after(Duration::from_millis(1500), move |world| world.set_tag(&id, "tagsweep/keep", "true"));
            }
        });
        without_writes(&sim, run(&sim, REAP)).await.exits(0).says("listed again");
    }
}

#[tokio::test(start_paused = true)]
async fn a_tenant_goes_before_its_host_and_a_kept_one_refuses_it() {
    for hours in [48, 1] {
        let sim = Sim::default();
        let [host, bystander] = ["a-host-569wj", "bystander-569wj"].map(|id| sim.add_cluster(&old(id)));
        let tenant = sim
            .add_cluster(&ClusterSpec { network: Some(host.network.clone()), ..old("tenant-569wj").hours_old(hours) });
        if hours == 48 {
            cleanly(&sim, &[&host, &tenant, &bystander], run(&sim, REAP)).await;
        } else {
            let (output, audit) = audited(&sim, &[&bystander], run(&sim, REAP)).await;
            output.exits(3).says("a-host-569wj: refused");
            assert!(audit.is_clean(), "{audit}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_untagged_group_in_a_hosts_network_goes_with_the_host_and_not_with_its_tenant() {
    for hours in [1, 48] {
        let sim = Sim::default();
        let host = sim.add_cluster(&old("host-569wj").hours_old(hours));
        let tenant = ClusterSpec { network: Some(host.network.clone()), day_two: true, ..old("tenant-569wj") };
        let tenant = sim.add_cluster(&tenant);
        let going = if hours == 48 { vec![&tenant, &host] } else { vec![&tenant] };
        let report = cleanly(&sim, &going, run(&sim, &format!("{REAP} --output json"))).await.json();

        let mut takers = Vec::new();
        for row in items(&report["accounts"][0]["clusters"]).iter().filter(|row| row["verdict"] == "due") {
            let groups = items(&row["destroy"]["resources"]).iter().filter(|item| item["kind"] == "security-group");
            let groups = groups.filter(|item| item["name"].as_str().unwrap().starts_with("monitoring-"));
            takers.extend(groups.map(|item| (row["infra_id"].as_str().unwrap(), item["verdict"].as_str().unwrap())));
        }
        assert_eq!(takers, if hours == 48 { vec![("host-569wj", "contained")] } else { vec![] });
    }
}

#[tokio::test(start_paused = true)]
async fn stale_tags_go_on_request() {
    let sim = Sim::default();
    let dead = sim.with(|world| {
        let (network, dead) = (world.add_network(ACCOUNT, REGION), world.add_empty_cluster(&old("dead-569wj")));
        network.private_subnets.iter().for_each(|subnet| world.share(subnet, &dead));
        world.add_cluster(&ClusterSpec { network: Some(network), ..old("live-569wj").hours_old(1) });
        dead
    });
    without_writes(&sim, run(&sim, REAP)).await.exits(0);
    cleanly(&sim, &[&dead], run(&sim, &format!("{REAP} --stale-tags"))).await.says("untagged");
}

#[tokio::test(start_paused = true)]
async fn a_ccoctl_set_goes_only_by_name_and_after_its_owner() {
    let sim = Sim::default();
    let [orphan, served, due_set] =
        ["ci-a-569wj", "ci-b-569wj", "ci-c-569wj"].map(|id| sim.with(|world| world.add_ccoctl(&old(id))));
    sim.add_cluster(&old("ci-b-569wj").hours_old(1));
    without_writes(&sim, run(&sim, REAP)).await.exits(0).says("only when --name selects it");
    let due = sim.add_cluster(&ClusterSpec { stage: Stage::Failed, ..old("ci-c-569wj") });
    cleanly(&sim, &[&orphan, &due, &due_set], run(&sim, &format!("{REAP} --name ci-*"))).await.says("ci-b-569wj stays");
    assert!(sim.is_alive(&served.bucket));
}

#[tokio::test(start_paused = true)]
async fn a_saved_plan_limits_a_later_run_to_what_was_and_still_is_due() {
    let (sim, plan) = (Sim::default(), file(""));
    let [announced, reprieved] = ["announced-569wj", "reprieved-569wj"].map(|id| sim.add_cluster(&old(id)));
    without_writes(&sim, run(&sim, &format!("reap --older-than 24h --keep-tag hold --out {}", plan.path().display())))
        .await
        .exits(0);
    sim.add_cluster(&old("unannounced-569wj"));
    sim.with(|world| world.set_tag(&reprieved.network.vpc, "hold", "please"));
    let line = |account| format!("reap --plan {} --account {account} --yes", plan.path().display());
    without_writes(&sim, run(&sim, &line("999999999999"))).await.exits(4);
    cleanly(&sim, &[&announced], run(&sim, &line(ACCOUNT))).await.says("not in the saved plan");

    for (text, why) in [("{\"version\": 2}", "version 2"), ("{\"version\": 1}", "accounts"), ("", "empty")] {
        run(&sim, &format!("reap --plan {}", file(text).into_temp_path().keep().unwrap().display()))
            .await
            .exits(2)
            .says(why);
    }
}

fn fleet_config(more: &str) -> tempfile::NamedTempFile {
    let accounts = FLEET_ACCOUNTS.map(|id| format!("  - id: {id}\n    role: arn:aws:iam::{id}:role/reaper\n"));
    file(&format!("version: 1\nrules:\n  older-than: 24h\naccounts:\n{}{more}", accounts.concat()))
}

#[tokio::test(start_paused = true)]
async fn two_hundred_clusters_in_three_accounts_with_one_stuck() {
    let (account, config) = (accounts::fleet(Config::default(), 200, true), fleet_config(""));
    let sim = &account.sim;
    sim.set_faults(Faults { session_length: Some(Duration::from_secs(100)), ..Faults::default() });
    let (output, _) =
        audited(sim, &account.going(), run(sim, &format!("reap --config {} --yes", config.path().display()))).await;
    output
        .exits(3)
        .says("100 clusters due, 100 not, in 3 accounts: 99 destroyed and 1 stuck")
        .says(&account.target().masters[0]);
    let audit = sim.audit(&sim.snapshot(), &account.going()[1..]);
    assert!(audit.is_clean(), "{audit}");

    assert!(calls_of(sim, "AssumeRole") > 3, "the sessions were renewed");
    let kept: Vec<_> = account.others.iter().map(|cluster| &cluster.infra_id[..10]).collect();
    let is_about_a_kept_one =
        |call: &&tagsweep_mocks::Call| call.resources.iter().any(|name| kept.iter().any(|id| name.starts_with(id)));
    let mut reads = BTreeMap::new();
    for call in sim
        .calls()
        .iter()
        .filter(|call| call.code.is_none() && call.service == tagsweep_mocks::Service::Iam)
        .filter(is_about_a_kept_one)
    {
        *reads.entry(call.resources.clone()).or_insert(0) += 1;
    }
    assert!(reads.values().all(|reads| *reads == 1), "each entity is read once");
    assert!(calls_of(sim, "GetAccountAuthorizationDetails") <= 3 * 8, "one bulk scan for each account");
    assert_eq!(sim.stats().throttled, 0);
}

#[tokio::test(start_paused = true)]
async fn shards_split_the_accounts_and_overrides_add_up_or_win() {
    let account = accounts::fleet(Config::default(), 6, false);
    let config = fleet_config("    rules: {older-than: 3d, keep-names: [x]}\n");
    let of = async |flags: &str| verdicts(&account.sim, &format!("--config {} {flags}", config.path().display())).await;
    let mut shards = Vec::new();
    for shard in 0..4 {
        shards.extend(of(&format!("--shard {shard}/4")).await);
    }
    shards.sort();
    assert_eq!(shards, Vec::from_iter(of("").await));
    assert_eq!(of("").await["ci-op-0004-b7wqz"], "kept");
    assert_eq!(of("--older-than 30h").await["ci-op-0004-b7wqz"], "due");
    assert_eq!(of(&format!("--account {ACCOUNT}")).await.len(), 2);
}

#[tokio::test(start_paused = true)]
async fn an_account_that_cannot_be_reached_holds_up_no_other() {
    let (account, config) = (accounts::fleet(Config::default(), 4, false), fleet_config(""));
    account.sim.set_faults(Faults::default().denying(|_, _, resource| resource.ends_with("210987654321:role/reaper")));
    let line = format!("reap --config {} --yes", config.path().display());
    let (output, audit) = audited(&account.sim, &[account.target()], run(&account.sim, &line)).await;
    output.exits(3).says("account 210987654321").says("trust policy");
    assert!(audit.is_clean(), "{audit}");
}

#[tokio::test(start_paused = true)]
async fn a_cut_name_is_read_from_the_records_of_a_borrowed_zone() {
    let sim = Sim::default();
    let (network, zone) =
        sim.with(|w| (w.add_network(ACCOUNT, REGION), w.add_zone(ACCOUNT, REGION, "example.com", true)));
    let name = "storage-team-longevity-preserve".into();
    sim.add_cluster(&ClusterSpec {
        name,
        network: Some(network),
        shared_zone: Some(zone),
        ..old("storage-team-longevit-k4r8z")
    });
    without_writes(&sim, run(&sim, REAP)).await.exits(0).says("*preserve*");
}

#[tokio::test(start_paused = true)]
async fn a_zone_that_another_accounts_cluster_shares_is_not_stale() {
    let sim = Sim::default();
    let (network, zone) =
        sim.with(|w| (w.add_network("210987654321", REGION), w.add_zone(ACCOUNT, REGION, "example.com", true)));
    sim.add_cluster(&ClusterSpec {
        account: "210987654321".into(),
        network: Some(network),
        shared_zone: Some(zone),
        ..old("far-569wj")
    });
    without_writes(&sim, run(&sim, &format!("{REAP} --stale-tags"))).await.exits(0).says("another account");
}

#[tokio::test(start_paused = true)]
async fn a_copy_in_a_readable_region_does_not_hide_a_forbidden_home() {
    let sim = Sim::default();
    let mut far = sim.add_cluster(&ClusterSpec { region: "us-west-2".into(), ..old("far-569wj") });
    far.region = REGION.into();
    sim.with(|world| world.add_owned(&far, Kind::Snapshot, "copy", &[]));
    sim.set_faults(Faults { forbidden_regions: vec!["us-west-2".into()], ..Faults::default() });
    without_writes(&sim, run(&sim, REAP)).await.exits(3).says("it may live in us-west-2");
    without_writes(&sim, destroy(&sim, &far.metadata(), "")).await.exits(4).says("may live in us-west-2");
    deny(&sim, &["ec2:DescribeRegions"]);
    without_writes(&sim, destroy(&sim, &far.metadata(), "")).await.exits(4).says("lives in us-west-2");
}
