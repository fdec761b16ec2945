//! `doctor` foretells what a destroy does with these credentials.

use tagsweep_mocks::accounts::Account;
use tagsweep_mocks::{CallFault, ClusterSpec, Faults, Kind, Service, World};

use crate::patient::{Patient, doctor_tests};
use crate::support::{add_tagged, calls_of, default_account as account, deny, destroy_target, run};

fn patient(account: &Account) -> Patient<'_, World> {
    Patient {
        sim: &account.sim,
        cluster: account.target(),
        place: "--region us-east-1",
        read: "ec2:DescribeSubnets",
        delete: "ec2:DeleteNatGateway",
        question: "SimulatePrincipalPolicy",
        service: Service::Ec2,
        denial: CallFault::Error(403, "AccessDenied"),
        bad_credentials: CallFault::Error(403, "InvalidClientTokenId"),
    }
}

doctor_tests!();

#[tokio::test(start_paused = true)]
async fn its_exit_code_is_the_destroys() {
    let cases: [(&[&str], i32); 7] = [
        (&["iam:ListRoles"], 3),
        (&["tag:GetResources"], 3),
        (&["route53:ListResourceRecordSets"], 1),
        (&["ec2:DescribeFlowLogs"], 0),
        (&["s3:ListAllMyBuckets"], 0),
        (&["s3:DeleteObjectVersion", "s3:ListBucketMultipartUploads", "sqs:DeleteQueue"], 0),
        (&["iam:DeleteRolePolicy"], 3),
    ];
    for (denied, code) in cases {
        let account = account();
        patient(&account).deny(denied);
        patient(&account).run("").await.exits(code);
        destroy_target(&account, "").await.0.exits(code);
    }
}

#[tokio::test(start_paused = true)]
async fn a_rare_kind_counts_once_a_cluster_has_one() {
    let account = account();
    let patient = patient(&account);
    patient.deny(&["ec2:DeleteKeyPair"]);
    patient.run("").await.exits(0).says("If a cluster has key pairs");
    account.sim.with(|world| add_tagged(world, &ClusterSpec::default(), Kind::KeyPair, "key", &[]));
    patient.run("").await.exits(3).says("Key pairs stay");
}

#[tokio::test(start_paused = true)]
async fn permissions_are_asked_about_for_the_region() {
    let account = account();
    let only_at_home = |action: &str, region: &str, _: &str| action == "ec2:DeleteVpc" && region != "us-east-1";
    account.sim.set_faults(Faults::default().denying(only_at_home));
    run(&account.sim, "doctor --region us-east-1").await.exits(0);
    run(&account.sim, "doctor --region us-west-2").await.exits(3).says("ec2:DeleteVpc");
}

#[tokio::test(start_paused = true)]
async fn a_session_is_checked_as_its_role_and_the_root_user_not_at_all() {
    let account = account();
    let act_as = |arn: &str| account.sim.with(|world| world.caller_arn = Some(arn.into()));
    act_as("arn:aws:iam::123456789012:root");
    patient(&account).run("").await.exits(0).says("deleting could not be checked");
    assert_eq!(calls_of(&account.sim, "SimulatePrincipalPolicy"), 0);

    account.sim.with(|world| world.add(&ClusterSpec::default(), Kind::Role, "cleaner", &[]));
    act_as("arn:aws:sts::123456789012:assumed-role/cleaner/alice");
    patient(&account).run("").await.exits(0).says("Ready to destroy");
}

#[tokio::test(start_paused = true)]
async fn another_account_is_refused() {
    patient(&account()).run("--account 111111111111").await.exits(4);
}

#[tokio::test(start_paused = true)]
async fn actions_that_iam_will_not_simulate_together_are_asked_about_singly() {
    let (account, mut is_first) = (account(), true);
    patient(&account).deny(&["ec2:DeleteVpc"]);
    account.sim.intercept(move |call| {
        let is_refused = call.action == "SimulatePrincipalPolicy" && std::mem::take(&mut is_first);
        is_refused.then_some(CallFault::Error(400, "InvalidInput"))
    });
    patient(&account).run("").await.exits(3).says("ec2:DeleteVpc");
}

#[tokio::test(start_paused = true)]
async fn what_the_tag_index_shows_and_its_service_will_not_makes_a_destroy_incomplete() {
    let account = account();
    account.sim.with(|world| add_tagged(world, &ClusterSpec::default(), Kind::Queue, "events", &[]));
    deny(&account.sim, &["sqs:ListQueues", "sqs:GetQueueUrl", "sqs:ListQueueTags", "sqs:GetQueueAttributes"]);
    patient(&account).run("").await.exits(3).says("could not read arn:aws:sqs");
    destroy_target(&account, "").await.0.exits(3);
}
