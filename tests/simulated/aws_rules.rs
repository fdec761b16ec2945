//! AWS's limits, error codes and habits, as its documentation gives them.

use std::time::Duration;

use tagsweep_mocks::{CallFault, ClusterSpec, Config, Faults, Kind, Protection, Sim, accounts};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn no_request_has_more_than_200_filter_values() {
    destroy_cleanly(&accounts::nodes(Config::default(), 420), "").await;

    let sim = Sim::default();
    let clusters = ["a-569wj", "b-569wj"].map(|id| sim.add_cluster(&ClusterSpec { workers: 110, ..old(id) }));
    cleanly(&sim, &clusters.each_ref(), run(&sim, REAP)).await;
}

#[tokio::test(start_paused = true)]
async fn an_interface_whose_holder_was_gone_before_is_named_after_a_minute() {
    let account = default_account();
    let (sim, cluster) = (&account.sim, account.target());
    let interface = sim.with(|world| world.used_by(&cluster.router, Kind::Interface).remove(0));
    sim.with(|world| world.remove_leaving_interfaces(&cluster.router));
    destroy_target(&account, "").await.0.exits(3).says(&interface).says("AWS has not removed it");
    assert!(sim.elapsed() < Duration::from_secs(180));
}

#[tokio::test(start_paused = true)]
async fn the_interfaces_of_a_holder_that_this_run_deleted_are_waited_for() {
    let mut config = Config::default();
    config.waits.balancer_interfaces = Duration::from_secs(900);
    destroy_cleanly(&accounts::default(config), "").await;
}

#[tokio::test(start_paused = true)]
async fn a_detached_lambda_or_cni_interface_is_no_workload() {
    for interface_type in ["lambda", "branch", "interface"] {
        let account = default_account();
        let cluster = account.target();
        account.sim.with(|world| {
            let uses = [&*cluster.network.private_subnets[0], &cluster.node_group];
            let interface = world.add(&ClusterSpec::default(), Kind::Interface, "left behind", &uses);
            world.set_field(&interface, "interfaceType", interface_type);
            world.set_owner(&interface, Some(cluster));
        });
        destroy_cleanly(&account, "").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_flow_log_that_cannot_be_deleted_goes_with_its_vpc() {
    let account = default_account();
    let cluster = account.target();
    account.sim.with(|world| world.add_owned(cluster, Kind::FlowLog, "log", &[&cluster.network.vpc]));
    deny(&account.sim, &["ec2:DeleteFlowLogs"]);
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn images_and_snapshots_go_without_the_permission_to_describe_snapshots() {
    let account = accounts::day_two(Config::default());
    deny(&account.sim, &["ec2:DescribeSnapshots"]);
    let output = destroy_cleanly(&account, "").await;
    assert!(!output.out.contains("could not list"), "{output}");
}

#[tokio::test(start_paused = true)]
async fn a_denial_on_somebody_elses_zone_stops_nothing() {
    let account = default_account();
    let (sim, cluster) = (&account.sim, account.target());
    let zone = sim.with(|world| world.add_zone("123456789012", "us-east-1", "example.com", true));
    let theirs = zone.clone();
    sim.set_faults(Faults::default().denying(move |_, _, resource| resource == theirs));
    cleanly(sim, &[cluster], destroy(sim, &cluster.one_tag_metadata(), "")).await.says(&zone);
}

#[tokio::test(start_paused = true)]
async fn a_code_that_may_pass_is_tried_again() {
    for (action, code) in [
        ("ReleaseAddress", "InvalidNetworkInterfaceID.NotFound"),
        ("DeleteSubnet", "InvalidNetworkInterfaceID.NotFound"),
        ("DeleteVolume", "ConcurrentTagAccess"),
        ("DeleteRole", "ConcurrentModification"),
    ] {
        let account = default_account();
        spoil_once(&account.sim, action, CallFault::Error(400, code));
        destroy_cleanly(&account, "").await;
    }
    let account = accounts::shared_vpc(Config::default());
    spoil_once(&account.sim, "DeleteTags", CallFault::Error(400, "ConcurrentTagAccess"));
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn a_first_answer_may_take_many_seconds() {
    let mut config = Config::default();
    config.latency.read = Duration::from_secs(15);
    let account = accounts::default(config);
    destroy(&account.sim, &account.target().metadata(), "--dry-run").await.exits(0).says("6 instances");
}

#[tokio::test(start_paused = true)]
async fn the_global_sts_endpoint_is_signed_for_its_own_region() {
    let account = account_with(ClusterSpec { region: "us-west-2".into(), ..ClusterSpec::default() });
    let mut file: serde_json::Value = serde_json::from_str(&account.target().metadata()).unwrap();
    file["aws"]["serviceEndpoints"] = serde_json::json!([{"name": "sts", "url": "https://sts.amazonaws.com"}]);
    cleanly(&account.sim, &account.going(), destroy(&account.sim, &file.to_string(), "")).await;
}

#[tokio::test(start_paused = true)]
async fn sixty_protected_machines_cost_a_refusal_each_in_a_few_rounds() {
    let account = accounts::nodes(Config::default(), 60);
    let (sim, cluster) = (&account.sim, account.target());
    sim.with(|world| {
        world.owned(cluster, Kind::Instance).iter().for_each(|id| world.protect(id, Protection::Deletion))
    });
    destroy_target(&account, "").await.0.exits(3);
    let calls = sim.calls().into_iter().filter(|call| call.action == "TerminateInstances");
    let times: Vec<_> = calls.map(|call| call.time).collect();
    assert_eq!(times.len(), 60);
    assert!(times[59] - times[0] < 10 * Config::default().latency.write);
}

#[tokio::test(start_paused = true)]
async fn hives_command_line_destroys_without_asking() {
    let account = default_account();
    let line = format!(
        "aws-tag-deprovision {}=owned openshiftClusterID=x --region us-east-1 --loglevel debug \
         --cluster-domain example.com --hosted-zone-role= --creds-dir /etc/aws-creds",
        account.target().tag_key()
    );
    cleanly(&account.sim, &account.going(), run(&account.sim, &line)).await;
    without_writes(&account.sim, run(&account.sim, "aws-tag-deprovision team=qe")).await.exits(4);
}

#[tokio::test(start_paused = true)]
async fn the_calls_in_flight_are_bounded() {
    let account = accounts::regions(Config::default());
    run(&account.sim, "list").await.exits(0);
    let times: Vec<_> = account.sim.calls().iter().map(|call| call.time).collect();
    assert!(
        times.len() > 500 && times.windows(129).all(|calls| calls[128] - calls[0] >= Config::default().latency.read)
    );
}
