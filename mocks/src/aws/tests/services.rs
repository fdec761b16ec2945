//! The rules of the simulated queues, rules, secrets, keys, databases and distributions.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::sleep;

use super::{default_account, ec2, get, post, send, texts};
use crate::aws::accounts::Account;
use crate::aws::{Faults, Kind, Protection, REGION, Sim};

async fn call(sim: &Sim, service: &str, action: &str, input: Value) -> String {
    let request = http::Request::post("/").header("x-amz-target", format!("Service.{action}"));
    send(sim, service, REGION, request, input.to_string()).await
}

async fn rds(sim: &Sim, action: &str, parameters: &str) -> String {
    post(sim, "rds", REGION, format!("Action={action}&{parameters}")).await
}

fn add(account: &Account, kind: Kind, name: &str, uses: &[&str]) -> String {
    account.sim.with(|world| world.add_owned(account.target(), kind, name, uses))
}

#[tokio::test(start_paused = true)]
async fn a_deleted_queue_is_listed_for_a_minute() {
    let account = default_account();
    let sim = &account.sim;
    add(&account, Kind::Queue, "jobs", &[]);
    let url = "https://sqs.us-east-1.amazonaws.com/123456789012/jobs";
    call(sim, "sqs", "DeleteQueue", json!({ "QueueUrl": url })).await;
    assert!(call(sim, "sqs", "ListQueues", json!({})).await.contains(url));
    sleep(Duration::from_secs(60)).await;
    assert!(call(sim, "sqs", "GetQueueUrl", json!({ "QueueName": "jobs" })).await.contains("QueueDoesNotExist"));
}

#[tokio::test(start_paused = true)]
async fn a_rule_goes_only_after_its_targets_and_may_be_deleted_twice() {
    let account = default_account();
    let sim = &account.sim;
    let queue = add(&account, Kind::Queue, "jobs", &[]);
    let rule = add(&account, Kind::EventRule, "orders/nightly", &[&queue]);
    let delete =
        async || call(sim, "events", "DeleteRule", json!({ "Name": "nightly", "EventBusName": "orders" })).await;
    assert!(delete().await.contains("has targets"));
    let targets = json!({ "Rule": "nightly", "EventBusName": "orders", "Ids": ["target-1"] });
    call(sim, "events", "RemoveTargets", targets).await;
    assert_eq!([delete().await, delete().await], ["{}", "{}"]);
    assert!(!sim.is_alive(&rule));
}

#[tokio::test(start_paused = true)]
async fn a_scheduled_delete_stays_in_the_index_and_a_forced_one_is_harm() {
    let account = default_account();
    let (sim, before) = (&account.sim, account.sim.snapshot());
    let [key, secret, forced] = [Kind::Key, Kind::Secret, Kind::Secret].map(|kind| add(&account, kind, "token", &[]));
    call(sim, "kms", "ScheduleKeyDeletion", json!({ "KeyId": key })).await;
    call(sim, "secretsmanager", "DeleteSecret", json!({ "SecretId": secret })).await;
    assert!(sim.audit(&before, &account.going()).is_harmless());

    sleep(Duration::from_secs(24 * 3600)).await;
    let index = call(sim, "tagging", "GetResources", json!({ "ResourceTypeFilters": ["kms", "secretsmanager"] })).await;
    assert!(index.contains(&key) && index.contains(&secret));
    assert!(call(sim, "kms", "DescribeKey", json!({ "KeyId": key })).await.contains("PendingDeletion"));
    assert!(!call(sim, "secretsmanager", "ListSecrets", json!({})).await.contains(&secret));

    call(sim, "secretsmanager", "DeleteSecret", json!({ "SecretId": forced, "ForceDeleteWithoutRecovery": true }))
        .await;
    let harmed: Vec<String> = sim.audit(&before, &account.going()).harmed.into_iter().map(|item| item.id).collect();
    assert_eq!(harmed, [forced]);
}

#[tokio::test(start_paused = true)]
async fn a_database_holds_its_subnet_and_subnet_group_for_minutes() {
    let account = default_account();
    let (sim, subnet) = (&account.sim, &account.target().network.private_subnets[0]);
    let group = add(&account, Kind::DatabaseSubnetGroup, "private", &[subnet]);
    add(&account, Kind::Database, "orders", &[&group]);
    rds(sim, "DeleteDBInstance", "DBInstanceIdentifier=orders&SkipFinalSnapshot=true").await;
    for (seconds, is_held) in [(200, true), (100, false)] {
        sleep(Duration::from_secs(seconds)).await;
        assert_eq!(ec2(sim, "DescribeNetworkInterfaces", "").await.contains("RDSNetworkInterface"), is_held);
        let reply = rds(sim, "DeleteDBSubnetGroup", "DBSubnetGroupName=private").await;
        assert_eq!(reply.contains("InvalidDBSubnetGroupStateFault"), is_held);
    }
}

#[tokio::test(start_paused = true)]
async fn taking_the_instance_of_a_protected_database_cluster_succeeds_and_is_harm() {
    let account = default_account();
    let (sim, before) = (&account.sim, account.sim.snapshot());
    let cluster = add(&account, Kind::DatabaseCluster, "orders", &[]);
    let instance = add(&account, Kind::Database, "orders-1", &[&cluster]);
    sim.with(|world| world.protect(&cluster, Protection::Deletion));
    rds(sim, "DeleteDBInstance", "DBInstanceIdentifier=orders-1").await;
    let harmed: Vec<String> = sim.audit(&before, &account.going()).harmed.into_iter().map(|item| item.id).collect();
    assert_eq!(harmed, [instance]);
}

#[tokio::test(start_paused = true)]
async fn a_distribution_goes_only_when_disabled_and_deployed_and_with_its_latest_etag() {
    let account = default_account();
    let sim = &account.sim;
    let arn = add(&account, Kind::Distribution, "assets", &[&account.target().bucket]);
    let uri = format!("/2020-05-31/distribution/{}", arn.rsplit('/').next().unwrap());
    let etag = async || texts(&get(sim, "cloudfront", "/2020-05-31/distribution").await, "ETag").remove(0);
    let delete = async |etag: &str| {
        send(sim, "cloudfront", REGION, http::Request::delete(&uri).header("if-match", etag), String::new()).await
    };
    let first = etag().await;
    assert!(delete(&first).await.contains("DistributionNotDisabled"));

    let whole = get(sim, "cloudfront", &uri).await;
    let configuration = &whole[whole.find("<DistributionConfig>").unwrap()..whole.find("</Distribution>").unwrap()];
    let update = http::Request::put(format!("{uri}/config")).header("if-match", &first);
    send(sim, "cloudfront", REGION, update, configuration.replace("<Enabled>true", "<Enabled>false")).await;
    assert!(delete(&etag().await).await.contains("DistributionNotDisabled"));

    sleep(Duration::from_secs(180)).await;
    assert!(delete(&first).await.contains("PreconditionFailed"));
    delete(&etag().await).await;
    assert!(!sim.is_alive(&arn));
}

#[tokio::test(start_paused = true)]
async fn a_denial_can_name_a_resource_in_a_json_request() {
    let account = default_account();
    let sim = &account.sim;
    sim.set_faults(Faults::default().denying(|permission, _, name| (permission, name) == ("logs:DeleteLogGroup", "a")));
    for (name, expected) in [("a", "AccessDeniedException"), ("b", "ResourceNotFoundException")] {
        assert!(call(sim, "logs", "DeleteLogGroup", json!({ "logGroupName": name })).await.contains(expected));
    }
}

#[tokio::test(start_paused = true)]
async fn an_instance_shows_its_addresses_until_it_has_ended() {
    let account = default_account();
    let (sim, master) = (&account.sim, &account.target().masters[0]);
    sim.with(|world| world.set_addresses(master, &["10.0.1.5", "198.51.100.20", "2001:db8::5"]));
    let describe = async || ec2(sim, "DescribeInstances", &format!("InstanceId.1={master}")).await;
    let reply = describe().await;
    let first = ["privateIpAddress", "ipAddress", "ipv6Address"].map(|element| texts(&reply, element).remove(0));
    assert_eq!(first, ["10.0.1.5", "198.51.100.20", "2001:db8::5"]);
    sim.with(|world| world.remove(master));
    assert!(!describe().await.contains("10.0.1.5"));
}
