//! Starting from an ID or a kubeconfig, `explain` and `orphans`.

use tagsweep_mocks::{ClusterSpec, Config, Kind, Stage, accounts};

use super::*;

#[tokio::test(start_paused = true)]
async fn an_instance_a_vpc_a_url_and_a_kubeconfig_each_name_the_cluster() {
    let account = team_account();
    let cluster = account.target();
    let kubeconfig = file(
        "current-context: c\ncontexts: [{name: c, context: {cluster: k}}]\nusers: [{name: u, user: {token: hunter2}}]\n\
         clusters: [{name: k, cluster: {server: 'https://api.demo-test.example.com:6443'}}]",
    );
    let (by_file, console) =
        (format!("--kubeconfig {}", kubeconfig.path().display()), "https://console.apps.demo-test.example.com/x");
    for name in [&cluster.workers[0], &cluster.network.vpc, console, &by_file] {
        assert_eq!(run(&account.sim, &format!("recover {name}")).await.exits(0).json()["infraID"], ID);
    }
    let output =
        cleanly(&account.sim, &account.going(), run(&account.sim, &format!("destroy {by_file} --yes -v"))).await;
    assert!(!output.to_string().contains("hunter2"));
}

#[tokio::test(start_paused = true)]
async fn a_borrowed_vpc_or_a_foreign_instance_is_no_licence() {
    let account = accounts::shared_vpc(Config::default());
    let (sim, network) = (&account.sim, &account.target().network);
    let bastion = sim.with(|world| world.add_bastion(&network.public_subnets[0]));
    for (id, code) in [(&network.vpc, 4), (&bastion, 1)] {
        without_writes(sim, run(sim, &format!("destroy --cluster {id} --yes"))).await.exits(code);
    }
}

#[tokio::test(start_paused = true)]
async fn explain_gives_the_verdict_the_effect_and_what_is_in_the_way() {
    let account = team_account();
    let (sim, cluster) = (&account.sim, account.target());
    let subnet = &cluster.network.public_subnets[0];
    let (bastion, kept) = sim.with(|world| {
        let kept = world.add_owned(cluster, Kind::Volume, "ledger", &[]);
        world.keep(&kept);
        (world.add_bastion(subnet), kept)
    });
    for (id, expected) in [
        (&*cluster.workers[0], ["owned", "deleted"]),
        (subnet, ["owned", "blocked"]),
        (&bastion, ["foreign", "untouched"]),
        (&kept, ["spared", "kept"]),
        ("api-int.demo-test.example.com", ["part", "deleted"]),
    ] {
        let result = without_writes(sim, run(sim, &format!("explain {id} --output json"))).await.exits(0).json();
        let [tie] = items(&result["clusters"]) else { panic!("{result}") };
        assert_eq!([&tie["verdict"], &tie["effect"]], expected, "{id}");
    }
    run(sim, &format!("explain {subnet}")).await.says(ID).says(&bastion);
    run(sim, "explain vol-0000").await.exits(1).says("found no resource");
}

#[tokio::test(start_paused = true)]
async fn orphans_names_what_is_dead_and_its_commands_remove_it() {
    let account = team_account();
    let (sim, cluster) = (&account.sim, account.target());
    run(sim, "orphans --check").await.exits(0).says("No orphans");

    sim.add_cluster(&ClusterSpec { stage: Stage::IamOnly, ..old("left-x9z2b") });
    let records = sim.with(|world| {
        world.add_ccoctl(&ClusterSpec::new("unused-q5r6s"));
        world.add_ccoctl(&ClusterSpec::new(ID));
        let subnet = world.add_network("123456789012", "us-east-1").private_subnets.remove(0);
        world.set_tag(&subnet, "kubernetes.io/cluster/gone-m2n4p", "shared");
        world.add_record(&cluster.public_zone, "api.shop.example.com", "A", "198.51.100.7");
        [
            ("www.example.com", "CNAME", "gone-0123456789abcdef.elb.us-east-1.amazonaws.com"),
            ("api.old.example.com", "A", "198.51.100.8"),
            ("*.apps.old.example.com", "A", "198.51.100.9"),
        ]
        .map(|(name, record_type, value)| world.add_record(&cluster.public_zone, name, record_type, value))
    });
    let result = without_writes(sim, run(sim, "orphans --check --output json")).await.exits(3).json();
    let types: Vec<_> = items(&result["orphans"]).iter().map(|orphan| orphan["type"].as_str().unwrap()).collect();
    assert_eq!(
        types,
        ["dangling-record", "dangling-record", "dangling-record", "remnant", "stale-tags", "unused-set"],
        "{result}"
    );

    for command in items(&result["orphans"]).iter().filter_map(|orphan| orphan["command"].as_str()) {
        run(sim, &format!("{} --yes", command.strip_prefix("tagsweep ").unwrap())).await.exits(0);
    }
    sim.with(|world| records.iter().for_each(|record| world.remove(record)));
    run(sim, "orphans --check").await.exits(0);
    assert!(is_whole(&account));

    deny(sim, &["route53:ListResourceRecordSets"]);
    run(sim, "orphans").await.exits(3).says("as far as it could be read");
}

#[tokio::test(start_paused = true)]
async fn a_remnant_that_somebody_keeps_is_no_orphan() {
    for (key, value) in
        [("tagsweep/keep", "yes"), ("tagsweep/keep-until", "2099-01-01"), ("tagsweep/keep-until", "soon")]
    {
        let sim = Sim::default();
        let remnant = sim.add_cluster(&ClusterSpec { stage: Stage::IamOnly, ..old("left-x9z2b") });
        run(&sim, "orphans --check").await.exits(3);
        sim.with(|world| world.set_tag(&world.owned(&remnant, Kind::Role).remove(0), key, value));
        run(&sim, "orphans --check").await.exits(0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_set_is_not_called_unused_while_its_cluster_may_run_in_a_forbidden_region() {
    let sim = Sim::default();
    sim.add_cluster(&ClusterSpec { region: "us-west-2".into(), ..old(ID) });
    sim.with(|world| world.add_ccoctl(&ClusterSpec::new(ID)));
    sim.set_faults(tagsweep_mocks::Faults::default().denying(|_, region, _| region == "us-west-2"));
    let output = run(&sim, "orphans --output json").await;
    output.says("could not read us-west-2");
    assert!(items(&output.json()["orphans"]).iter().all(|orphan| orphan["type"] != "unused-set"), "{output}");
}
