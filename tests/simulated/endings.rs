//! A run that cannot finish ends soon, and says what is left, why, and what to do.

use std::collections::BTreeSet;
use std::time::Duration;

use tagsweep_mocks::{ClusterSpec, Config, Faults, Kind, Protection, accounts};
use tokio_util::sync::CancellationToken;

use crate::support::*;

/// The writes without which a day-two cluster goes all the same.
const DISPENSABLE_WRITES: [&str; 4] =
    ["ec2:CreateTags", "ec2:DeleteFlowLogs", "ec2:DeleteRoute", "s3:AbortMultipartUpload"];

/// The reads whose denial the result need not name.
const UNMENTIONED_READS: [&str; 9] = [
    "cloudfront:ListDistributions",
    "ec2:DescribeSnapshots",
    "ec2:DescribeVpcEndpointConnections",
    "elasticloadbalancing:DescribeLoadBalancerAttributes",
    "events:ListRules",
    "route53:ListTagsForResources",
    "secretsmanager:ListSecrets",
    "sqs:ListQueues",
    "ssm:DescribeParameters",
];

/// The exit code of a day-two cluster's destroy when this read is denied, and whether all of the cluster goes.
fn ending_without(read: &str) -> (i32, bool) {
    match read {
        // No plan can be made without these.
        "ec2:DescribeAddresses"
        | "ec2:DescribeInstances"
        | "ec2:DescribeInternetGateways"
        | "ec2:DescribeNatGateways"
        | "ec2:DescribeNetworkInterfaces"
        | "ec2:DescribeRouteTables"
        | "ec2:DescribeSecurityGroups"
        | "ec2:DescribeSubnets"
        | "ec2:DescribeVolumes"
        | "ec2:DescribeVpcEndpoints"
        | "ec2:DescribeVpcs"
        | "elasticloadbalancing:DescribeLoadBalancers"
        | "elasticloadbalancing:DescribeTargetGroups"
        | "route53:ListHostedZones"
        | "route53:ListResourceRecordSets" => (1, false),
        // Another call stands in for these, or nothing of the cluster's depends on them.
        "cloudfront:ListDistributions"
        | "ec2:DescribeSnapshots"
        | "ec2:DescribeVpnGateways"
        | "elasticloadbalancing:DescribeLoadBalancerAttributes"
        | "events:ListRules"
        | "route53:ListTagsForResources"
        | "s3:ListAllMyBuckets"
        | "secretsmanager:ListSecrets"
        | "sqs:ListQueues"
        | "ssm:DescribeParameters" => (0, true),
        // A rare kind to which nothing points is a warning.
        "autoscaling:DescribeAutoScalingGroups" => (0, false),
        // All goes, but the run cannot tell that it has.
        "ec2:DescribeFlowLogs" | "elasticfilesystem:DescribeAccessPoints" | "tag:GetResources" => (3, true),
        _ => (3, false),
    }
}

#[tokio::test(start_paused = true)]
async fn any_one_denied_write_is_named_and_a_later_run_finishes() {
    let trial = accounts::day_two(Config::default());
    destroy_cleanly(&trial, "").await;
    let writes = trial.sim.calls().into_iter().filter(|call| call.write).flat_map(|call| call.permissions);
    for denied in writes.collect::<BTreeSet<_>>() {
        let account = accounts::day_two(Config::default());
        let name = denied.clone();
        account.sim.set_faults(Faults::default().denying(move |permission, _, _| permission == name));
        let (output, audit) = destroy_target(&account, "").await;
        if DISPENSABLE_WRITES.contains(&&*denied) {
            assert!(output.code == 0 && audit.is_clean(), "{denied}: {audit}\n{output}");
        } else {
            assert!(!audit.is_clean(), "{denied}: {output}");
            output.exits(3).says(&denied);
        }
        assert!(account.sim.elapsed() < Duration::from_secs(300), "{denied}: {output}");
        deny(&account.sim, &[]);
        destroy_cleanly(&account, "").await;
    }
}

#[tokio::test(start_paused = true)]
async fn any_one_denied_read_harms_nothing_and_is_never_taken_for_an_empty_list() {
    let trial = accounts::day_two(Config::default());
    destroy(&trial.sim, &trial.target().metadata(), "--dry-run").await.exits(0);
    for denied in trial.sim.calls().into_iter().flat_map(|call| call.permissions).collect::<BTreeSet<_>>() {
        let account = accounts::day_two(Config::default());
        let name = denied.clone();
        account.sim.set_faults(Faults::default().denying(move |permission, _, _| permission == name));
        let (output, audit) = destroy_target(&account, "").await;
        let (code, is_clean) = ending_without(&denied);
        let has_written = account.sim.stats().writes > 0;
        assert_eq!((output.code, audit.is_clean(), has_written), (code, is_clean, code != 1), "{denied}: {output}");
        if !UNMENTIONED_READS.contains(&&*denied) {
            output.says(&denied);
        }
        assert!(account.sim.elapsed() < Duration::from_secs(600), "{denied}: {output}");
    }
}

#[tokio::test(start_paused = true)]
async fn could_not_look_is_not_found_nothing() {
    let account = default_account();
    let nobody = account.target().one_tag_metadata().replace("569wj", "zzzzz");
    for denied in [&["ec2:DescribeInstances"], &["route53:ListHostedZones"], &["iam:ListUsers"]] {
        deny(&account.sim, denied);
        let output = without_writes(&account.sim, destroy(&account.sim, &nobody, "--output json")).await;
        assert_eq!(output.exits(1).says(denied[0]).json()["outcome"], "error");
    }
    destroy_target(&account, "").await.0.exits(3).says("iam:ListUsers");
}

#[tokio::test(start_paused = true)]
async fn a_rare_kinds_failed_listing_is_a_warning_until_a_tag_points_to_it() {
    let account = default_account();
    deny(&account.sim, &["ec2:DescribeKeyPairs"]);
    destroy_cleanly(&account, "").await.says("warning: could not list key pairs");
    let pair = account.sim.with(|world| world.add_owned(account.target(), Kind::KeyPair, "key", &[]));
    destroy_target(&account, "").await.0.exits(3).says(&pair);
}

#[tokio::test(start_paused = true)]
async fn an_unreadable_role_matters_only_if_it_is_named_like_the_cluster() {
    for (name, code) in [("somebodys", 0), ("demo-test-569wj-extra", 3)] {
        let account = accounts::roles(Config::default(), 30);
        account.sim.with(|world| world.add(&ClusterSpec::default(), Kind::Role, name, &[]));
        account.sim.set_faults(Faults { unreadable: vec![name.into()], ..Faults::default() });
        let (output, audit) = destroy_target(&account, "").await;
        output.exits(code).says(name);
        assert!(audit.is_clean(), "{audit}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_kind_that_cannot_be_deleted_is_named() {
    let account = default_account();
    account.sim.with(|world| world.add_owned(account.target(), Kind::Other, "elasticache:cluster:orders", &[]));
    destroy_target(&account, "").await.0.exits(3).says("cluster:orders");
    destroy_target(&account, "--keep other").await.0.exits(0);
}

#[tokio::test(start_paused = true)]
async fn a_failure_inside_a_200_is_read() {
    let account = default_account();
    account.sim.with(|world| world.protect(&account.target().bucket, Protection::Deletion));
    destroy(&account.sim, &account.target().metadata(), "").await.exits(3).says("audit/locked.log").says("Object Lock");
}

#[tokio::test(start_paused = true)]
async fn an_unseen_holder_ends_the_run_soon_with_awss_own_words() {
    let account = default_account();
    account
        .sim
        .with(|world| world.add(&ClusterSpec::default(), Kind::VpnGateway, "office", &[&account.target().network.vpc]));
    deny(&account.sim, &["ec2:DescribeVpnGateways"]);
    destroy_target(&account, "").await.0.exits(3).says("DependencyViolation").says("VPN gateways");
    assert!(account.sim.elapsed() < Duration::from_secs(180));
}

#[tokio::test(start_paused = true)]
async fn something_that_remakes_resources_for_ever_does_not_keep_the_run_going() {
    let account = default_account();
    let (cluster, mut made) = (account.target().clone(), 0);
    account.sim.on_call(move |world, call| {
        if call.action == "DeleteVolume" {
            made += 1;
            world.add_owned(&cluster, Kind::Volume, &format!("again-{made}"), &[]);
        }
    });
    destroy_target(&account, "").await.0.exits(3).says("keeps making new resources");
}

#[tokio::test(start_paused = true)]
async fn the_deadline_ends_the_run_and_the_next_one_waits_for_what_is_going() {
    let account = default_account();
    destroy_target(&account, "--timeout 20s").await.0.exits(3).says("the time ran out").says("being deleted");
    assert!(account.sim.elapsed() < Duration::from_secs(23));
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn an_interrupt_says_what_is_left() {
    let account = default_account();
    let (sim, file, cancel) = (&account.sim, file(&account.target().metadata()), CancellationToken::new());
    let trigger = cancel.clone();
    sim.with(|world| world.after(Duration::from_secs(10), move |_| trigger.cancel()));
    let output = run_until(sim, &format!("destroy --metadata {}", file.path().display()), cancel).await;
    output.exits(130).says("Interrupted").says(&account.target().network.vpc);
}

#[tokio::test(start_paused = true)]
async fn expired_credentials_end_the_run() {
    for (after, code) in [(0, 1), (20, 3)] {
        let account = default_account();
        account.sim.set_faults(Faults { credentials_expire_at: Some(Duration::from_secs(after)), ..Faults::default() });
        destroy_target(&account, "").await.0.exits(code).says("expired").says("aws sso login");
        assert!(account.sim.elapsed() < Duration::from_secs(after + 10));
    }
}

#[tokio::test(start_paused = true)]
async fn a_last_look_that_fails_is_no_success() {
    let account = default_account();
    account.sim.on_call(|world, call| {
        if call.action == "DeleteVpc" {
            world.set_faults(Faults::default().denying(|permission, _, _| permission == "ec2:DescribeVolumes"));
        }
    });
    destroy_target(&account, "").await.0.exits(3).says("ec2:DescribeVolumes");
}

#[tokio::test(start_paused = true)]
async fn an_instance_points_to_its_group_when_groups_cannot_be_listed() {
    let account = default_account();
    account.sim.with(|world| world.set_tag(&account.target().workers[0], "aws:autoscaling:groupName", "nodes"));
    deny(&account.sim, &["autoscaling:DescribeAutoScalingGroups"]);
    destroy_target(&account, "").await.0.exits(3).says("the Auto Scaling group nodes would replace it");
}

#[tokio::test(start_paused = true)]
async fn a_shared_zone_whose_tags_cannot_be_read_is_no_success() {
    let account = accounts::shared_vpc(Config::default());
    deny(&account.sim, &["route53:ListTagsForResource", "route53:ListTagsForResources", "tag:GetResources"]);
    destroy_target(&account, "").await.0.exits(3).says("route53:ListTagsForResource");
}

#[tokio::test(start_paused = true)]
async fn what_was_given_up_goes_after_all_when_the_last_look_finds_its_holder() {
    let account = default_account();
    let (cluster, mut refusals) = (account.target().clone(), 0);
    let mut holder = None;
    account.sim.on_call(move |world, call| {
        let vpc = cluster.network.vpc.as_str();
        refusals += usize::from(call.action == "DeleteVpc");
        // A holder that cannot be listed gives way, after the looks that refusals bring, to one that can.
        if call.action == "TerminateInstances" {
            holder = Some(world.add(&ClusterSpec::default(), Kind::VpnGateway, "unseen", &[vpc]));
        } else if let Some(unseen) = holder.take_if(|_| refusals == 5) {
            world.remove(&unseen);
            world.add_owned(&cluster, Kind::SecurityGroup, "late", &[vpc]);
        }
    });
    deny(&account.sim, &["ec2:DescribeVpnGateways"]);
    destroy_cleanly(&account, "").await;
}
