//! `list`, `recover` and `destroy --cluster`.

use serde_json::{Value, json};
use tagsweep_mocks::{ACCOUNT, ClusterSpec, Config, Faults, Kind, MadeBy, REGION, Sim, Stage, accounts};

use crate::support::*;

async fn rows(sim: &Sim, flags: &str, columns: &[&str]) -> Vec<String> {
    let listing = without_writes(sim, run(sim, &format!("list --output json {flags}"))).await.exits(0).json();
    let cell = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    items(&listing["clusters"])
        .iter()
        .map(|row| columns.iter().map(|name| cell(&row[*name])).collect::<Vec<_>>().join(" "))
        .collect()
}

#[tokio::test(start_paused = true)]
async fn list_tells_makers_and_states_from_any_trace() {
    let sim = Sim::default();
    let spec = |id: &str| ClusterSpec { zones: 1, ..ClusterSpec::new(id) };
    sim.with(|world| {
        world.add_cluster(&ClusterSpec { stopped: true, ..spec("a-569wj") });
        world.add_cluster(&ClusterSpec { stage: Stage::Failed, region: "eu-west-1".into(), ..spec("b-569wj") });
        world.add_cluster(&ClusterSpec { stage: Stage::IamOnly, ..spec("c-569wj") });
        for (id, made_by) in
            [("d-569wj", MadeBy::Rosa), ("e-eks", MadeBy::Eks), ("f-kops", MadeBy::Kops), ("g-capa", MadeBy::Capa)]
        {
            world.add_cluster(&ClusterSpec { made_by, ..spec(id) });
        }
        world.add_cluster(&ClusterSpec { made_by: MadeBy::HyperShift, ..spec("h-569wj") });
        let [lone, stale] = ["i-569wj", "j-569wj"].map(|id| world.add_empty_cluster(&spec(id)));
        world.add_owned(&lone, Kind::Address, "", &[]);
        let network = world.add_network(ACCOUNT, REGION);
        world.share(&network.private_subnets[0], &stale);
        world.set_tag(&network.public_subnets[0], "kubernetes.io/cluster/unmanaged", "shared");
        world.set_tag(&network.vpc, "Name", "k-569wj-vpc");
        world.add_ccoctl(&spec("sts-569wj"));
    });
    let expected = [
        "a-569wj us-east-1 openshift stopped",
        "b-569wj eu-west-1 openshift failed-install",
        "c-569wj null openshift remnant",
        "d-569wj us-east-1 rosa running",
        "e-eks us-east-1 eks running",
        "f-kops us-east-1 kops running",
        "g-capa us-east-1 cluster-api running",
        "h-569wj us-east-1 hypershift running",
        "i-569wj us-east-1 unknown remnant",
        "j-569wj us-east-1 openshift stale-tags",
        "sts us-east-1 ccoctl remnant",
        "k-569wj us-east-1 unknown weak-lead",
    ];
    assert_eq!(rows(&sim, "", &["infra_id", "region", "made_by", "state"]).await, expected);
    assert_eq!((calls_of(&sim, "ListRoles"), calls_of(&sim, "ListHostedZones")), (1, 1));
    run(&sim, "list").await.exits(0).says("failed install").says("10 clusters in account 123456789012");
    run(&sim, "recover k").await.exits(1).says("proves nothing");
}

#[tokio::test(start_paused = true)]
async fn list_goes_on_past_a_region_and_keeps_to_those_given() {
    let account = accounts::regions(Config::default());
    assert_eq!(rows(&account.sim, "--region us-east-1", &["infra_id", "machines"]).await, ["demo-test-569wj 6"]);
    account.sim.set_faults(Faults { forbidden_regions: vec!["us-east-2".into()], ..Faults::default() });
    run(&account.sim, "list").await.exits(0).says("could not read us-east-2").says("5 clusters");
    run(&account.sim, "list --region us-east-2").await.exits(1);
    run(&account.sim, "list --region xx-east-9").await.exits(1);
    deny(&account.sim, &["iam:ListRoles"]);
    run(&account.sim, "list").await.exits(3).says("could not read IAM");
}

#[tokio::test(start_paused = true)]
async fn recover_gives_the_installers_fields_and_invents_none() {
    let account = accounts::shared_vpc(Config::default());
    let expected = json!({
        "clusterName": "demo-test", "infraID": "demo-test-569wj", "featureSet": "", "customFeatureSet": null,
        "aws": {"region": "us-east-1", "clusterDomain": "demo-test.example.com", "identifier": [
            {"kubernetes.io/cluster/demo-test-569wj": "owned"},
            {"sigs.k8s.io/cluster-api-provider-aws/cluster/demo-test-569wj": "owned"},
        ]},
    });
    let urls = ["api.demo-test.example.com:6443", "https://console-openshift-console.apps.demo-test.example.com/k8s"];
    for asked in ["demo-test", "Demo-Test", "demo", "demo-test-569wj", "demo-test.example.com."].iter().chain(&urls) {
        let output = run(&account.sim, &format!("recover {asked}")).await;
        assert_eq!(output.exits(0).says("clusterID             not recovered").json(), expected, "{asked}");
    }
    account.sim.with(|world| world.set_tag(&account.target().masters[0], "openshiftClusterID", "6f84551a"));
    assert_eq!(run(&account.sim, "recover demo-test").await.json()["clusterID"], "6f84551a");
    run(&account.sim, "recover demo-tset").await.exits(1).says("Did you mean demo-test-569wj");
}

#[tokio::test(start_paused = true)]
async fn recover_never_writes_over_a_file_unless_told() {
    let (account, old) = (default_account(), file("precious"));
    let line = format!("recover demo-test --out {}", old.path().display());
    run(&account.sim, &line).await.exits(2).says("--force");
    assert_eq!(std::fs::read_to_string(old.path()).unwrap(), "precious");
    run(&account.sim, &format!("{line} --force")).await.exits(0);
    assert!(std::fs::read_to_string(old.path()).unwrap().contains("demo-test-569wj"));
}

#[tokio::test(start_paused = true)]
async fn among_several_it_never_picks_and_a_prefix_is_not_enough() {
    let account = default_account();
    let sim = &account.sim;
    sim.add_cluster(&ClusterSpec { stage: Stage::Failed, ..ClusterSpec::new("demo-test-87ndj").hours_old(30) });
    for line in ["recover demo-test", "destroy --cluster demo-test --yes"] {
        let output = without_writes(sim, run(sim, line)).await;
        output
            .exits(4)
            .says("demo-test-569wj (us-east-1, running")
            .says("demo-test-87ndj (us-east-1, failed install, 30h old");
    }
    without_writes(sim, run(sim, "destroy --cluster my-demo --yes"))
        .await
        .exits(4)
        .says("--cluster my-demo-test-87ndj");
    without_writes(sim, run(sim, "destroy --cluster demo-test-569wj")).await.exits(4).says("--yes");
    cleanly(sim, &account.going(), run(sim, "destroy --cluster demo-test-569wj --yes")).await;
}

#[tokio::test(start_paused = true)]
async fn a_long_name_is_not_taken_for_another_with_the_same_stem() {
    let sim = Sim::default();
    let spec =
        ClusterSpec { name: "a-very-long-cluster-name-two".into(), ..ClusterSpec::new("a-very-long-cluster-n-569wj") };
    let cluster = sim.add_cluster(&spec);
    let line = "destroy --cluster a-very-long-cluster-name-one --yes";
    without_writes(&sim, run(&sim, line)).await.exits(1);
    sim.with(|world| {
        [world.owned(&cluster, Kind::Record), world.owned(&cluster, Kind::Zone)]
            .concat()
            .iter()
            .for_each(|id| world.remove(id))
    });
    without_writes(&sim, run(&sim, line)).await.exits(4).says("not the exact name");
}

#[tokio::test(start_paused = true)]
async fn a_ccoctl_set_is_mentioned_and_goes_by_its_tag() {
    let account = default_account();
    let set = account.sim.with(|world| world.add_ccoctl(&ClusterSpec::default()));
    let line = "destroy --tag openshift.io/cloud-credential-operator/demo-test=owned --region us-east-1";
    destroy_cleanly(&account, "").await.says(line);
    cleanly(&account.sim, &[&set], run(&account.sim, &format!("{line} --yes"))).await;
}
