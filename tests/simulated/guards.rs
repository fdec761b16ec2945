//! Each guard refuses before the first write, and names its cause.

use tagsweep_mocks::{CallFault, ClusterSpec, Faults, Kind, MadeBy, Sim, Stage, accounts::Account};

use crate::support::*;

async fn refused(account: &Account, metadata: &str, flags: &str) -> Output {
    let output = without_writes(&account.sim, destroy(&account.sim, metadata, flags)).await;
    output.exits(4);
    output
}

#[tokio::test(start_paused = true)]
async fn a_living_tenant_refuses_and_goes_first() {
    let account = default_account();
    let (sim, host) = (&account.sim, account.target());
    let tenant =
        sim.add_cluster(&ClusterSpec { network: Some(host.network.clone()), ..ClusterSpec::new("tenant-p9q2w") });
    refused(&account, &host.metadata(), "").await.says("tenant-p9q2w");
    cleanly(sim, &[&tenant], destroy(sim, &tenant.metadata(), "")).await;
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn a_dead_clusters_tag_is_a_warning_unless_it_owns_anything_or_we_cannot_look() {
    let account = default_account();
    let (sim, host) = (&account.sim, account.target());
    let role = sim.with(|world| {
        let gone = world.add_empty_cluster(&ClusterSpec::new("gone-p9q2w"));
        world.share(&host.network.private_subnets[0], &gone);
        world.add_owned(&gone, Kind::Role, "gone-p9q2w-master-role", &[])
    });
    refused(&account, &host.metadata(), "").await.says("gone-p9q2w shares subnet");
    sim.with(|world| world.remove(&role));
    deny(sim, &["iam:ListRoles"]);
    refused(&account, &host.metadata(), "").await;
    deny(sim, &[]);
    destroy_cleanly(&account, "").await.says("gone-p9q2w, which no longer exists");
}

#[tokio::test(start_paused = true)]
async fn a_zone_that_a_cluster_in_another_region_shares_refuses() {
    let account = default_account();
    account.sim.with(|world| {
        let far = world.add_empty_cluster(&ClusterSpec { region: "us-west-2".into(), ..ClusterSpec::new("far-p9q2w") });
        world.add_owned(&far, Kind::Vpc, "far-p9q2w-vpc", &[]);
        world.share(&account.target().private_zone, &far);
    });
    refused(&account, &account.target().metadata(), "").await.says("far-p9q2w shares hosted zone");
}

#[tokio::test(start_paused = true)]
async fn a_conflict_in_iam_keeps_only_that_entity() {
    let account = default_account();
    let role = account.sim.with(|world| {
        let role = world.owned(account.target(), Kind::Role).remove(0);
        world.share(&role, &account.others[0]);
        role
    });
    let (output, audit) = destroy_target(&account, "").await;
    output.exits(3).says("my-demo-test-87ndj");
    assert_eq!(audit.leaked.iter().map(|item| &item.id).collect::<Vec<_>>(), [&role]);
}

#[tokio::test(start_paused = true)]
async fn the_wrong_region_refuses_and_a_forbidden_one_warns() {
    let account = account_with(ClusterSpec { region: "us-west-2".into(), ..ClusterSpec::default() });
    refused(&account, &account.target().metadata().replace("us-west-2", "us-east-1"), "")
        .await
        .says("lives in us-west-2");

    let account = account_with(ClusterSpec { stage: Stage::IamOnly, ..ClusterSpec::default() });
    account.sim.set_faults(Faults { forbidden_regions: vec!["eu-west-1".into()], ..Faults::default() });
    destroy_cleanly(&account, "").await.says("could not check whether the cluster lives in eu-west-1");
}

#[tokio::test(start_paused = true)]
async fn a_namesake_in_another_region_keeps_the_global_resources() {
    let sim = Sim::default();
    let [here, there] = ["us-east-1", "us-west-2"].map(|region| {
        sim.with(|world| {
            let cluster = world.add_empty_cluster(&ClusterSpec { region: region.into(), ..ClusterSpec::new("prod") });
            world.add_owned(&cluster, Kind::Vpc, "prod", &[]);
            cluster
        })
    });
    sim.with(|world| world.add_owned(&there, Kind::Role, "prod-nodes", &[]));
    without_writes(&sim, run(&sim, "destroy --cluster prod --yes")).await.exits(4).says("us-west-2");
    audited(&sim, &[&here], run(&sim, "destroy --cluster prod --region us-east-1 --yes"))
        .await
        .0
        .exits(3)
        .says("prod-nodes");
    cleanly(&sim, &[&here, &there], run(&sim, "destroy --cluster prod --yes")).await;
}

#[tokio::test(start_paused = true)]
async fn another_account_refuses() {
    let account = default_account();
    refused(&account, &account.target().metadata(), "--account 999999999999")
        .await
        .says("123456789012, not 999999999999");
    destroy_cleanly(&account, "--account 1234-5678-9012").await;
}

#[tokio::test(start_paused = true)]
async fn a_managed_cluster_refuses_until_the_flag() {
    for (made_by, service) in [(MadeBy::Rosa, "ROSA"), (MadeBy::Eks, "EKS")] {
        let account = account_with(ClusterSpec { made_by, ..ClusterSpec::default() });
        refused(&account, &account.target().metadata(), "--yes").await.says(service).says("--allow-managed");
        destroy_cleanly(&account, "--allow-managed").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_file_that_names_no_cluster_is_no_consent_and_cannot_take_one() {
    let account = account_with(ClusterSpec::default().tagged("team", "qe"));
    let file = r#"{"aws":{"region":"us-east-1","identifier":[{"team":"qe"}]}}"#;
    refused(&account, file, "").await.says("--yes");
    refused(&account, file, "--yes").await.says("demo-test-569wj");
}

#[tokio::test(start_paused = true)]
async fn a_cluster_of_which_only_iam_shows_may_live_in_a_region_that_is_not_read() {
    let account = account_with(ClusterSpec { stage: Stage::IamOnly, ..ClusterSpec::default() });
    let (sim, by_name) = (&account.sim, "destroy --cluster demo-test-569wj --yes");
    sim.intercept(|call| (call.region == "eu-west-1").then_some(CallFault::Error(503, "Unavailable")));
    without_writes(sim, destroy(sim, &account.target().metadata(), "")).await.exits(1).says("may live in eu-west-1");

    sim.intercept(|_| None);
    sim.set_faults(Faults { forbidden_regions: vec!["eu-west-1".into()], ..Faults::default() });
    without_writes(sim, run(sim, by_name)).await.exits(4).says("may live in eu-west-1").says("--region");
    cleanly(sim, &account.going(), run(sim, &format!("{by_name} --region us-east-1"))).await;
}
