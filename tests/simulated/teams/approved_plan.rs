//! A saved plan is carried out as it was approved.

use serde_json::Value;
use tagsweep_mocks::{ClusterSpec, Config, Kind, MadeBy, Stage, accounts};
use tempfile::NamedTempFile;

use super::*;

async fn saved(account: &Account, flags: &str) -> NamedTempFile {
    let plan = file("");
    destroy_target(account, &format!("--dry-run --out {} {flags}", plan.path().display())).await.0.exits(0);
    plan
}

fn edited(plan: &NamedTempFile, edit: impl FnOnce(&mut Value)) -> NamedTempFile {
    let mut json: Value = serde_json::from_slice(&std::fs::read(plan).unwrap()).unwrap();
    edit(&mut json);
    file(&json.to_string())
}

async fn carry_out(account: &Account, plan: &NamedTempFile) -> Output {
    run(&account.sim, &format!("destroy --plan {}", plan.path().display())).await
}

#[tokio::test(start_paused = true)]
async fn an_unchanged_cluster_goes_whole() {
    for build in [accounts::day_two, accounts::shared_vpc, accounts::private_hypershift] {
        let account = build(Config::default());
        let plan = saved(&account, "").await;
        cleanly(&account.sim, &account.going(), carry_out(&account, &plan)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn new_instances_and_volumes_go_but_other_new_data_stays() {
    let account = team_account();
    let (sim, cluster, plan) = (&account.sim, account.target(), saved(&account, "").await);
    let [instance, volume, bucket] = sim.with(|world| {
        let mut add = |kind, uses: &[&str]| add_tagged(world, &ClusterSpec::new(ID).hours_old(0), kind, "new", uses);
        [add(Kind::Instance, &[&cluster.network.private_subnets[0]]), add(Kind::Volume, &[]), add(Kind::Bucket, &[])]
    });
    carry_out(&account, &plan).await.exits(3).says(&format!("{ID}-new"));
    assert_eq!(
        [&instance, &volume, &bucket, &cluster.network.vpc].map(|id| sim.is_alive(id)),
        [false, false, true, false]
    );
}

#[tokio::test(start_paused = true)]
async fn what_lost_its_proof_was_struck_out_or_was_kept_stays() {
    let account = team_account();
    let (sim, cluster) = (&account.sim, account.target());
    let (users, bucket) =
        sim.with(|world| (world.owned(cluster, Kind::User), world.owned(cluster, Kind::Bucket).remove(0)));
    let plan = edited(&saved(&account, "--keep bucket").await, |plan| {
        let entries = plan["delete"].as_array_mut().unwrap();
        let length = entries.len();
        entries
            .retain(|entry| !users[0].ends_with(entry["name"].as_str().filter(|name| !name.is_empty()).unwrap_or("?")));
        assert_eq!(entries.len(), length - 1);
    });
    sim.with(|world| world.remove_tag(&users[1], &cluster.tag_key()));
    carry_out(&account, &plan).await.exits(3);
    assert_eq!([&users[0], &users[1], &bucket, &users[2]].map(|id| sim.is_alive(id)), [true, true, true, false]);
}

#[tokio::test(start_paused = true)]
async fn a_plan_for_another_account_or_in_another_form_changes_nothing() {
    let account = team_account();
    let plan = saved(&account, "").await;
    for (field, value, code, words) in [
        ("account", Value::from("111111111111"), 4, "not 111111111111"),
        ("version", 2.into(), 2, "version 2"),
        ("document", Value::Null, 2, "not a destroy's plan"),
        ("identifier", serde_json::json!([{}]), 2, "would match everything"),
        ("existing", Value::Null, 2, "line 1"),
    ] {
        let plan = edited(&plan, |plan| plan[field] = value);
        without_writes(&account.sim, carry_out(&account, &plan)).await.exits(code).says(words);
    }
    destroy_target(&account, &format!("--out {}", plan.path().display())).await.0.exits(2).says("needs --dry-run");
}

#[tokio::test(start_paused = true)]
async fn a_record_that_was_struck_out_stays_with_its_zone() {
    let account = team_account();
    let plan = edited(&saved(&account, "").await, |plan| {
        plan["delete"].as_array_mut().unwrap().retain(|entry| entry["name"] != "api-int.demo-test.example.com");
    });
    carry_out(&account, &plan).await.exits(3).says("api-int.demo-test.example.com");
    assert!(account.sim.is_alive(&account.target().private_zone) && !is_whole(&account));
}

#[tokio::test(start_paused = true)]
async fn a_new_cluster_of_the_same_name_is_refused() {
    let account = accounts::by(Config::default(), MadeBy::Capa, Stage::Installed);
    let plan = saved(&account, "").await;
    carry_out(&account, &plan).await.exits(0);
    carry_out(&account, &plan).await.exits(0);
    account.sim.add_cluster(&ClusterSpec::by(MadeBy::Capa, &account.target().infra_id));
    without_writes(&account.sim, carry_out(&account, &plan)).await.exits(4).says("may be a new cluster");
}

#[tokio::test(start_paused = true)]
async fn no_plan_is_saved_for_a_mere_prefix() {
    let (account, plan) = (team_account(), file(""));
    run(&account.sim, &format!("destroy --cluster demo-te --dry-run --out {}", plan.path().display())).await.exits(4);
    assert_eq!(std::fs::read(&plan).unwrap(), b"");
}
