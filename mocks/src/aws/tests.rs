//! The simulator's own rules, checked through its wire protocols.

mod services;

use std::time::Duration;

use bytes::Bytes;
use tokio::time::{sleep, timeout};

use crate::aws::accounts::{self, Account, Ending};
use crate::aws::wire::elements;
use crate::aws::world::Version;
use crate::aws::{Config, Faults, Kind, Protection, REGION, Sim};

async fn post(sim: &Sim, service: &str, region: &str, body: String) -> String {
    let (name, value) = match service {
        "tagging" => ("x-amz-target", "Tagging.GetResources"),
        _ => ("content-type", "application/x-www-form-urlencoded"),
    };
    send(sim, service, region, http::Request::post("/").header(name, value), body).await
}

async fn send(sim: &Sim, service: &str, region: &str, request: http::request::Builder, body: String) -> String {
    let credential = format!("AWS4-HMAC-SHA256 Credential=test/20260101/{region}/{service}/aws4_request");
    sim.handle(request.header("authorization", credential).body(Bytes::from(body)).unwrap()).await.into_body()
}

async fn get(sim: &Sim, service: &str, uri: &str) -> String {
    send(sim, service, REGION, http::Request::get(uri), String::new()).await
}

fn texts(reply: &str, element: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(reply).unwrap();
    elements(document.root(), element).filter_map(|node| node.text()).map(String::from).collect()
}

async fn ec2(sim: &Sim, action: &str, parameters: &str) -> String {
    post(sim, "ec2", REGION, format!("Action={action}&{parameters}")).await
}

async fn terminate(sim: &Sim, instances: &[&String]) -> String {
    let ids: Vec<String> = (1..).zip(instances).map(|(index, id)| format!("InstanceId.{index}={id}")).collect();
    ec2(sim, "TerminateInstances", &ids.join("&")).await
}

fn default_account() -> Account {
    accounts::default(Config::default())
}

#[tokio::test(start_paused = true)]
async fn a_volume_is_free_once_its_instance_has_ended_and_the_dead_stay_listed() {
    let account = default_account();
    let (sim, worker) = (&account.sim, &account.target().workers[0]);
    let volume = format!("VolumeId={}", account.target().volumes[0]);
    terminate(sim, &[worker]).await;
    assert!(ec2(sim, "DeleteVolume", &volume).await.contains("VolumeInUse"));
    sleep(Duration::from_secs(60)).await;
    assert!(ec2(sim, "DeleteVolume", &volume).await.contains("<return>true"));
    assert!(ec2(sim, "DescribeInstances", &format!("InstanceId.1={worker}")).await.contains("terminated"));
    assert!(post(sim, "tagging", REGION, r#"{"ResourcesPerPage":100}"#.into()).await.contains(worker));
}

#[tokio::test(start_paused = true)]
async fn a_protected_instance_saves_only_its_own_zone() {
    let account = default_account();
    let (sim, cluster) = (&account.sim, account.target());
    sim.with(|world| world.protect(&cluster.masters[0], Protection::Deletion));
    let reply = terminate(sim, &[&cluster.masters[0], &cluster.workers[0], &cluster.workers[1]]).await;
    assert!(reply.contains("disableApiTermination"));
    assert!(sim.is_alive(&cluster.workers[0]) && !sim.is_alive(&cluster.workers[1]));
}

#[tokio::test(start_paused = true)]
async fn taking_a_neighbours_machine_or_a_foreign_workloads_way_out_is_harm() {
    let account = default_account();
    let (sim, cluster) = (&account.sim, account.target());
    sim.with(|world| world.add_database(&cluster.network.private_subnets[0]));
    let (gateways, before) = (sim.with(|world| world.owned(cluster, Kind::NatGateway)), sim.snapshot());
    ec2(sim, "DeleteNatGateway", &format!("NatGatewayId={}", gateways[1])).await;
    assert!(sim.audit(&before, &[cluster]).is_harmless());

    ec2(sim, "DeleteNatGateway", &format!("NatGatewayId={}", gateways[0])).await;
    terminate(sim, &[&account.others[0].workers[0]]).await;
    let audit = sim.audit(&before, &[cluster]);
    let harmed: Vec<&String> = audit.harmed.iter().map(|item| &item.id).collect();
    assert_eq!(harmed, [&gateways[0], &account.others[0].workers[0]]);
    assert!(audit.held.iter().any(|item| item.id == cluster.network.vpc));
    assert!(audit.leaked.iter().any(|item| item.id == cluster.router));
}

#[tokio::test(start_paused = true)]
async fn only_the_clusters_own_shared_tag_may_go() {
    let account = accounts::shared_vpc(Config::default());
    let (sim, before) = (&account.sim, account.sim.snapshot());
    let subnet = &account.target().network.private_subnets[0];
    for (cluster, harmed) in [(account.target(), 0), (&account.others[0], 1)] {
        ec2(sim, "DeleteTags", &format!("ResourceId.1={subnet}&Tag.1.Key={}", cluster.tag_key())).await;
        assert_eq!(sim.audit(&before, &account.going()).harmed.len(), harmed);
    }
}

#[tokio::test(start_paused = true)]
async fn requests_that_name_nothing_or_sign_in_the_wrong_region_are_violations() {
    let account = default_account();
    let (sim, before) = (&account.sim, account.sim.snapshot());
    terminate(sim, &[]).await;
    ec2(sim, "DeleteTags", &format!("ResourceId.1={}", account.target().network.vpc)).await;
    ec2(sim, "DescribeVpcs", "Filter.1.Name=vpc-id").await;
    ec2(sim, "RunInstances", "").await;
    post(sim, "iam", "cn-northwest-1", "Action=ListRoles".into()).await;
    assert_eq!(sim.audit(&before, &[]).violations.len(), 5);
}

#[tokio::test(start_paused = true)]
async fn filter_values_are_counted_over_all_filters() {
    let sim = Sim::default();
    for (ids, expected) in [(199, "reservationSet"), (200, "FilterLimitExceeded")] {
        let values: String = (1..=ids).map(|n| format!("&Filter.2.Value.{n}=i-{n}")).collect();
        let filters =
            format!("Filter.1.Name=instance-state-name&Filter.1.Value.1=running&Filter.2.Name=instance-id{values}");
        assert!(ec2(&sim, "DescribeInstances", &filters).await.contains(expected), "{ids}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_global_sts_host_takes_only_signatures_for_us_east_1() {
    let sim = Sim::default();
    for (region, expected) in [("us-east-1", "<Account>"), ("us-west-2", "SignatureDoesNotMatch")] {
        let request = http::Request::post("https://sts.amazonaws.com/?Action=GetCallerIdentity");
        assert!(send(&sim, "sts", region, request, String::new()).await.contains(expected), "{region}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_machine_that_stays_needs_its_clusters_bucket_and_shared_tags() {
    let account = accounts::shared_vpc(Config::default());
    let (sim, cluster, before) = (&account.sim, account.target(), account.sim.snapshot());
    let subnet = &cluster.network.private_subnets[0];
    ec2(sim, "DeleteTags", &format!("ResourceId.1={subnet}&Tag.1.Key={}", cluster.tag_key())).await;
    send(sim, "s3", REGION, http::Request::delete(format!("/{}/key", cluster.bucket)), String::new()).await;
    assert!(sim.audit(&before, &[cluster]).is_harmless());
    sim.with(|world| world.keep(&cluster.workers[0]));
    let harmed: Vec<_> = sim.audit(&before, &[cluster]).harmed.into_iter().map(|item| item.id).collect();
    assert_eq!(harmed, [cluster.bucket.clone(), subnet.clone()]);
}

#[tokio::test(start_paused = true)]
async fn calls_beyond_the_burst_are_throttled() {
    let sim = Sim::default();
    for _ in 0..5 {
        ec2(&sim, "DeleteVpcEndpoints", "VpcEndpointId.1=vpce-1").await;
    }
    assert_eq!((sim.stats().throttled, sim.stats().refused_writes), (1, 4));
}

#[tokio::test(start_paused = true)]
async fn a_lost_reply_takes_effect_and_a_frozen_call_does_not() {
    let account = default_account();
    let (sim, workers) = (&account.sim, &account.target().workers);
    sim.set_faults(Faults { lost_replies: 1.0, ..Faults::default() });
    sim.freeze_after_writes(1);
    assert!(terminate(sim, &[&workers[0]]).await.contains("InternalError"));
    sim.frozen().await;
    assert!(timeout(Duration::from_secs(600), terminate(sim, &[&workers[1]])).await.is_err());
    sim.thaw();
    assert!(!sim.is_alive(&workers[0]) && sim.is_alive(&workers[1]));
}

#[tokio::test(start_paused = true)]
async fn controllers_replace_a_worker_while_a_master_exists() {
    let spec = crate::aws::ClusterSpec { controllers: true, ..Default::default() };
    let account = accounts::with_neighbour(Config::default(), &spec);
    terminate(&account.sim, &[&account.target().workers[0]]).await;
    sleep(Duration::from_secs(15)).await;
    assert_eq!(account.sim.with(|world| world.owned(account.target(), Kind::Instance).len()), 6);
}

#[tokio::test(start_paused = true)]
async fn current_objects_are_listed_once_and_not_behind_a_delete_marker() {
    use Version::{DeleteMarker, Object};
    let account = default_account();
    let (sim, bucket) = (&account.sim, &account.target().bucket);
    let histories = [("a &%", [Object, Object]), ("b", [Object, DeleteMarker]), ("c", [DeleteMarker, Object])];
    let versions = histories.iter().flat_map(|&(key, all)| (1..).zip(all).map(move |(n, it)| ((key.into(), n), it)));
    sim.with(|world| world.contents(world.key(bucket)).versions = versions.collect());
    let uri = format!("/{bucket}?list-type=2&max-keys=1");
    let first = get(sim, "s3", &uri).await;
    assert_eq!(texts(&first, "Key"), ["a &%"]);
    let token = texts(&first, "NextContinuationToken")[0].replace('%', "%25");
    let second = get(sim, "s3", &format!("{uri}&continuation-token={token}")).await;
    assert_eq!(texts(&second, "Key"), ["c"]);
    assert_eq!(texts(&second, "IsTruncated"), ["false"]);
}

#[tokio::test(start_paused = true)]
async fn zones_are_listed_by_reversed_name_from_the_given_one() {
    let account = default_account();
    let list =
        async |query: &str| get(&account.sim, "route53", &format!("/2013-04-01/hostedzonesbyname?{query}")).await;
    assert_eq!(texts(&list("").await, "Name"), ["example.com.", "demo-test.example.com.", "my-demo-test.example.com."]);
    let reply = list("dnsname=demo-test.example.com&maxitems=1").await;
    assert_eq!(texts(&reply, "Name"), ["demo-test.example.com."]);
    assert_eq!(texts(&reply, "NextHostedZoneId"), [account.others[0].private_zone.as_str()]);
}

#[tokio::test(start_paused = true)]
async fn deleting_a_listener_frees_its_target_group() {
    let account = default_account();
    let first = |kind| account.sim.with(|world| world.owned(account.target(), kind).remove(0));
    let listener = format!("Action=DeleteListener&ListenerArn={}", first(Kind::Listener));
    let group = format!("Action=DeleteTargetGroup&TargetGroupArn={}", first(Kind::TargetGroup));
    let steps = [(&group, "ResourceInUse"), (&listener, "Result"), (&listener, "ListenerNotFound"), (&group, "Result")];
    for (call, expected) in steps {
        let reply = post(&account.sim, "elasticloadbalancing", REGION, call.clone()).await;
        assert!(reply.contains(expected), "{call}: {reply}");
    }
}

#[tokio::test(start_paused = true)]
async fn untagging_by_arn_fails_only_for_an_arn_of_another_region() {
    let account = accounts::shared_vpc(Config::default());
    let (sim, cluster) = (&account.sim, account.target());
    let subnets = &cluster.network.private_subnets;
    let arn = |region: &str, id: &str| format!("arn:aws:ec2:{region}:{}:subnet/{id}", crate::aws::ACCOUNT);
    let arns = [arn("eu-west-1", &subnets[0]), arn(REGION, &subnets[1])];
    let body = serde_json::json!({ "ResourceARNList": arns, "TagKeys": [cluster.tag_key()] }).to_string();
    let request = http::Request::post("/").header("x-amz-target", "Tagging.UntagResources");
    let reply = send(sim, "tagging", REGION, request, body).await;
    assert!(reply.contains(&arns[0]) && !reply.contains(&arns[1]));
    let is_tagged = |id: &str| sim.with(|world| world.tags(id).contains_key(&cluster.tag_key()));
    assert!(is_tagged(&subnets[0]) && !is_tagged(&subnets[1]));
}

#[tokio::test(start_paused = true)]
async fn a_deleted_nat_gateway_can_be_deleted_again_only_if_so_configured() {
    for (idempotent_nat_delete, expected) in [(false, "NatGatewayNotFound"), (true, "<return>true")] {
        let account = accounts::default(Config { idempotent_nat_delete, ..Config::default() });
        let id = account.sim.with(|world| world.owned(account.target(), Kind::NatGateway).remove(0));
        ec2(&account.sim, "DeleteNatGateway", &format!("NatGatewayId={id}")).await;
        sleep(Duration::from_secs(60)).await;
        assert!(ec2(&account.sim, "DeleteNatGateway", &format!("NatGatewayId={id}")).await.contains(expected));
    }
}

#[test]
fn the_floor_follows_the_slowest_wait_or_rate() {
    let floor = |account: Account| account.sim.floor(&account.going()).as_secs();
    assert_eq!(floor(default_account()), 60);
    assert_eq!(floor(accounts::nodes(Config::default(), 1200)), 164);
}

#[test]
fn in_random_accounts_something_is_held_exactly_when_the_ending_is_incomplete() {
    for seed in 0..300 {
        let random = accounts::random(seed);
        let audit = random.sim.audit(&random.sim.snapshot(), &[&random.target]);
        if random.ending != Ending::Refused && random.gap.is_none() && !random.has_denied_delete {
            assert_eq!(audit.held.is_empty(), random.ending == Ending::Complete, "{}\n{audit}", random.description);
        }
    }
}
