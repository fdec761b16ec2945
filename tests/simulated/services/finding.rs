//! These kinds are found through the tag index or without it, and cost a cluster that has none almost nothing.

use std::time::Duration;

use tagsweep_mocks::accounts::Account;
use tagsweep_mocks::{CallFault, ClusterSpec, Config, Faults, Kind, Service, Waits, accounts};

use super::*;

/// The services that a cluster of the installer's has nothing in.
const RARE_SERVICES: [Service; 9] = [
    Service::Sqs,
    Service::EventBridge,
    Service::SecretsManager,
    Service::Ssm,
    Service::Logs,
    Service::Kms,
    Service::Rds,
    Service::CloudFront,
    Service::Eks,
];

/// Each kind, with its service and that service's prefix in IAM.
const SERVICE_OF: [(Kind, Service, &str); 10] = [
    (Kind::Queue, Service::Sqs, "sqs:"),
    (Kind::EventRule, Service::EventBridge, "events:"),
    (Kind::Secret, Service::SecretsManager, "secretsmanager:"),
    (Kind::Parameter, Service::Ssm, "ssm:"),
    (Kind::LogGroup, Service::Logs, "logs:"),
    (Kind::Distribution, Service::CloudFront, "cloudfront:"),
    (Kind::Key, Service::Kms, "kms:"),
    (Kind::Database, Service::Rds, "rds:"),
    (Kind::DatabaseCluster, Service::Rds, "rds:"),
    (Kind::DatabaseSubnetGroup, Service::Rds, "rds:"),
];

fn deny_service(account: &Account, prefix: &'static str) {
    account.sim.set_faults(Faults::default().denying(move |permission, _, _| permission.starts_with(prefix)));
}

/// Adds this many untagged resources of each kind that are nobody's.
fn crowd(account: &Account, count: usize) {
    for (kind, _, _) in SERVICE_OF {
        for number in 0..count {
            add_foreign(account, kind, &format!("other-{number}"), &[]);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_default_cluster_makes_few_calls_to_these_services_however_much_they_hold() {
    let account = default_account();
    crowd(&account, 120);
    destroy_cleanly(&account, "").await;
    let calls = account.sim.calls().into_iter().filter(|call| RARE_SERVICES.contains(&call.service));
    let actions: Vec<String> = calls.map(|call| call.action).collect();
    assert!(actions.len() <= 20, "{actions:?}");
}

#[tokio::test(start_paused = true)]
async fn a_default_cluster_gets_no_warning_if_all_these_services_are_denied() {
    let account = default_account();
    let is_denied = |permission: &str| SERVICE_OF.iter().any(|(_, _, prefix)| permission.starts_with(prefix));
    account.sim.set_faults(Faults::default().denying(move |permission, _, _| {
        is_denied(permission) || ["eks:DescribeCluster", "route53:ListHostedZonesByVPC"].contains(&permission)
    }));
    let result = destroy_cleanly(&account, "--output json").await.json();
    assert!(items(&result["warnings"]).is_empty(), "{}", result["warnings"]);
}

#[tokio::test(start_paused = true)]
async fn the_index_finds_them_whatever_their_names_and_region() {
    for region in ["us-east-1", "eu-west-1"] {
        let account = account_with(ClusterSpec { region: region.into(), zones: 1, ..ClusterSpec::default() });
        add_plain_kinds(&account, "unrelated");
        add_databases(&account);
        destroy_cleanly(&account, INCLUDE).await;
    }
}

#[tokio::test(start_paused = true)]
async fn what_is_named_or_tagged_like_the_cluster_is_found_while_the_index_is_behind() {
    let account = small_account();
    account.sim.set_faults(Faults { index_lag: Duration::from_secs(3600), ..Faults::default() });
    add_plain_kinds(&account, "demo-test-569wj-events");
    add(&account, Kind::Secret, "aws.cluster.x-k8s.io/5b0c-0", &[]);
    add(&account, Kind::Parameter, "/cluster.x-k8s.io/5b0c/0", &[]);
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn what_the_last_machine_made_is_found_by_its_name_while_the_index_is_behind() {
    let account = small_account();
    account.sim.set_faults(Faults { index_lag: Duration::from_secs(3600), ..Faults::default() });
    let (cluster, mut is_made) = (account.target().clone(), false);
    account.sim.on_call(move |world, _| {
        if world.owned(&cluster, Kind::Instance).is_empty() && !std::mem::replace(&mut is_made, true) {
            world.add_owned(&cluster, Kind::Queue, "demo-test-569wj-late", &[]);
        }
    });
    destroy_cleanly(&account, "").await;
    assert_eq!(calls_of(&account.sim, "DeleteQueue"), 1);
}

#[tokio::test(start_paused = true)]
async fn it_is_found_too_if_a_listing_and_not_a_poll_shows_that_the_machines_are_gone() {
    let config =
        Config { waits: Waits { instance: Duration::from_secs(600), ..Waits::default() }, ..Config::default() };
    let account = accounts::default(config);
    account.sim.set_faults(Faults { index_lag: Duration::from_secs(3600), ..Faults::default() });
    let (cluster, mut listings) = (account.target().clone(), 0);
    account.sim.on_call(move |world, call| {
        // Only a full listing makes this call. The second is the routine one during a long wait.
        listings += usize::from(call.action == "DescribeAutoScalingGroups");
        if call.action == "DescribeAutoScalingGroups" && listings == 2 {
            world.owned(&cluster, Kind::Instance).iter().for_each(|id| world.remove(id));
            world.add_owned(&cluster, Kind::Queue, "demo-test-569wj-late", &[]);
        }
    });
    destroy_cleanly(&account, "").await;
    assert_eq!(calls_of(&account.sim, "DeleteQueue"), 1);
}

#[tokio::test(start_paused = true)]
async fn a_short_or_empty_page_does_not_end_the_search_while_the_index_is_behind() {
    for seed in 0..4 {
        let account = small_account();
        let index_lag = Duration::from_secs(3600);
        account.sim.set_faults(Faults { seed, index_lag, short_pages: 0.5, empty_pages: 0.3, ..Faults::default() });
        for number in 0..10 {
            add_plain_kinds(&account, &format!("demo-test-569wj-{number}"));
        }
        destroy_cleanly(&account, "").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_database_that_the_index_misses_is_found_by_its_interface() {
    let account = small_account();
    account.sim.set_faults(Faults { index_lag: Duration::from_secs(3600), ..Faults::default() });
    let group = add(&account, Kind::DatabaseSubnetGroup, "private", &private_subnets(account.target()));
    add(&account, Kind::Database, "orders", &[&group, &account.target().node_group]);
    destroy_cleanly(&account, INCLUDE).await;
}

#[tokio::test(start_paused = true)]
async fn with_no_index_each_service_is_listed_to_its_last_page() {
    let account = small_account();
    crowd(&account, 105);
    let aws_managed = add_foreign(&account, Kind::Key, "Default key that protects my EBS volumes", &[]);
    account.sim.with(|world| world.set_field(&aws_managed, "KeyManager", "AWS"));
    add_plain_kinds(&account, "unrelated");
    add(&account, Kind::EventRule, "orders/nightly", &[]);
    add_databases(&account);
    deny(&account.sim, &["tag:GetResources"]);
    let (output, audit) = destroy_target(&account, INCLUDE).await;
    output.exits(3).says("tag:GetResources");
    assert!(audit.is_clean(), "{audit}\n{output}");
}

#[tokio::test(start_paused = true)]
async fn what_the_index_still_lists_but_its_service_does_not_is_gone() {
    let account = small_account();
    for (kind, _, _) in SERVICE_OF {
        let id = add(&account, kind, "deleted-earlier", &[]);
        account.sim.with(|world| world.remove(&id));
    }
    destroy_cleanly(&account, "").await;
    assert!(!account.sim.calls().iter().any(|call| call.write && RARE_SERVICES.contains(&call.service)));
}

#[tokio::test(start_paused = true)]
async fn a_name_or_a_longer_tag_key_proves_nothing() {
    let account = small_account();
    for (kind, _, _) in SERVICE_OF {
        add_foreign(&account, kind, "demo-test-569wj-untagged", &[]);
        let id = add_foreign(&account, kind, "demo-test-569wj2-events", &[]);
        account.sim.with(|world| world.set_tag(&id, "kubernetes.io/cluster/demo-test-569wj2", "owned"));
    }
    destroy_cleanly(&account, INCLUDE).await;
}

#[tokio::test(start_paused = true)]
async fn a_denied_service_gives_3_if_the_index_points_to_it() {
    for (kind, _, prefix) in SERVICE_OF {
        let account = small_account();
        let id = add(&account, kind, "unrelated", &[]);
        deny_service(&account, prefix);
        destroy_target(&account, INCLUDE).await.0.exits(3).says(&id).says(prefix);
        deny(&account.sim, &[]);
        destroy_cleanly(&account, INCLUDE).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_service_that_fails_gives_3() {
    for (kind, service, _) in SERVICE_OF {
        let account = small_account();
        let id = add(&account, kind, "unrelated", &[]);
        let fault = CallFault::Error(500, "InternalFailure");
        account.sim.intercept(move |call| (call.service == service).then_some(fault));
        destroy_target(&account, INCLUDE).await.0.exits(3).says(&id);
    }
}

#[tokio::test(start_paused = true)]
async fn a_search_that_fails_gives_3_even_if_nothing_points_to_it() {
    for action in ["ListQueues", "ListRules", "ListSecrets", "DescribeParameters", "DescribeLogGroups"] {
        let account = small_account();
        spoil(&account.sim, action, CallFault::Error(500, "InternalFailure"));
        let (output, audit) = destroy_target(&account, "").await;
        output.exits(3).says(action);
        assert!(audit.is_clean(), "{action}: {audit}");
    }
}

#[tokio::test(start_paused = true)]
async fn with_no_index_a_refused_listing_gives_3() {
    for action in ["ListQueues", "ListKeys", "DescribeDBInstances"] {
        let account = small_account();
        deny(&account.sim, &["tag:GetResources"]);
        spoil(&account.sim, action, CallFault::Error(400, "ValidationException"));
        destroy_target(&account, "").await.0.exits(3).says(action);
    }
}

#[tokio::test(start_paused = true)]
async fn every_kind_goes_through_transient_faults() {
    for seed in 0..8 {
        let account = accounts::day_two(Config::default());
        add_databases(&account);
        account.sim.set_faults(Faults::transient(seed).with_an_exact_index());
        destroy_cleanly(&account, INCLUDE).await;
    }
}
