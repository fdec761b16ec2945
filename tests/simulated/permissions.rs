//! The printed policies cover the calls that are made, and `openshift-install`'s permissions are enough.

use std::collections::BTreeSet;

use tagsweep_mocks::{ClusterSpec, Config, Faults, Kind, MadeBy, Protection, Sim, accounts};

use crate::fleet::crowd_the_tag_index;
use crate::services::{Databases, INCLUDE};
use crate::support::*;

async fn allowed(flags: &str) -> BTreeSet<String> {
    let policy = run(&Sim::default(), &format!("iam-policy {flags}")).await.json();
    let actions = items(&policy["Statement"]).iter().flat_map(|statement| items(&statement["Action"]));
    actions.map(|action| action.as_str().unwrap().to_owned()).collect()
}

fn used(sim: &Sim) -> BTreeSet<String> {
    sim.calls().into_iter().flat_map(|call| call.permissions).collect()
}

#[tokio::test(start_paused = true)]
async fn the_read_only_policy_covers_every_way_of_looking() {
    let account = accounts::day_two(Config::default());
    account.sim.with(|world| Databases::add(world, account.target()));
    let previews =
        ["destroy --cluster demo-test --dry-run", "reap --older-than 1h"].map(|it| format!("{it} {INCLUDE}"));
    for line in
        ["list --who --cost", "orphans", "explain demo-test-569wj-vpc", "recover demo-test", &previews[0], &previews[1]]
    {
        run(&account.sim, line).await.exits(0);
    }
    let allowed = allowed("--read-only").await;
    assert_eq!(used(&account.sim).difference(&allowed).count(), 0, "{:?}", used(&account.sim).difference(&allowed));
    assert!(
        allowed.iter().all(|action| ["Describe", "List", "Get", "Lookup"]
            .iter()
            .any(|verb| action.contains(&format!(":{verb}"))))
    );
}

/// The permissions that are used only for another maker's cluster, with `--who` and `--cost`, where the tag index is
/// crowded or denied, or where IAM is not read in bulk.
async fn used_in_rare_cases() -> BTreeSet<String> {
    let sim = Sim::default();
    for (made_by, id) in [(MadeBy::Eks, "payments"), (MadeBy::OldHyperShift, "hosted-569wj")] {
        let cluster = sim.add_cluster(&ClusterSpec { made_by, ..ClusterSpec::new(id) });
        destroy(&sim, &cluster.one_tag_metadata(), "--dry-run").await;
    }
    crowd_the_tag_index(&sim, 600);
    run(&sim, "list --who --cost").await;
    deny(&sim, &["tag:GetResources"]);
    destroy(&sim, &sim.add_cluster(&ClusterSpec::default()).metadata(), "--dry-run").await;
    deny(&sim, &["iam:GetAccountAuthorizationDetails"]);
    destroy(&sim, &sim.add_cluster(&ClusterSpec::new("other-x2lrt")).metadata(), "").await;
    used(&sim)
}

#[tokio::test(start_paused = true)]
async fn the_full_policy_is_the_calls_that_are_made() {
    let mut seen = used_in_rare_cases().await;
    let every_kind =
        format!("--keep {}", tagsweep_aws::kinds().iter().map(|kind| kind.name).collect::<Vec<_>>().join(","));
    for (flags, is_shared) in [("--disable-protection", false), ("", false), (&*every_kind, false), ("", true)] {
        let account = accounts::day_two(Config::default());
        let cluster = account.target();
        account.sim.with(|world| {
            (0..25).for_each(|n| drop(world.add(&ClusterSpec::default(), Kind::Role, &format!("role-{n}"), &[])));
            Databases::add(world, cluster);
            let in_ec2 = [Kind::Instance, Kind::LoadBalancer, Kind::Image, Kind::AutoScalingGroup];
            for kind in in_ec2.into_iter().chain([Kind::LogGroup, Kind::Database, Kind::DatabaseCluster]) {
                let id = world.owned(cluster, kind).remove(0);
                flags.contains("protection").then(|| world.protect(&id, Protection::Deletion));
            }
            let taggable =
                [Kind::Vpc, Kind::AutoScalingGroup, Kind::FileSystem, Kind::TargetGroup, Kind::Zone, Kind::Bucket];
            let identities = [Kind::Role, Kind::User, Kind::Policy, Kind::InstanceProfile, Kind::OidcProvider];
            let messaging = [Kind::Queue, Kind::EventRule, Kind::Distribution];
            let data = [Kind::Secret, Kind::Parameter, Kind::LogGroup, Kind::Key, Kind::Database];
            for kind in taggable.into_iter().chain(identities).chain(messaging).chain(data).filter(|_| is_shared) {
                let id = world.add(&ClusterSpec::default(), kind, "borrowed", &[]);
                world.share(&id, cluster);
            }
        });
        let include = if flags == every_kind { "" } else { INCLUDE };
        for consent in ["--dry-run", "--yes"] {
            run(&account.sim, &format!("destroy --cluster demo-test {consent} {flags} {include}")).await.exits(0);
        }
        seen.extend(used(&account.sim));
    }
    let allowed = allowed("").await;
    assert_eq!(seen.difference(&allowed).collect::<Vec<_>>(), [""; 0]);
    // These serve a fallback, or a shape that the simulator does not build.
    let unseen = "ec2:DisassociateRouteTable ec2:RevokeSecurityGroupEgress route53:ListTagsForResource s3:DeleteObject \
                  s3:GetBucketLocation sts:GetCallerIdentity";
    assert_eq!(
        allowed.difference(&seen).filter(|action| !unseen.split(' ').any(|name| name == *action)).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[tokio::test(start_paused = true)]
async fn the_installers_permissions_are_enough_for_its_clusters() {
    const LACKING: [&str; 15] = [
        "autoscaling:DescribeAutoScalingGroups",
        "ec2:DescribeFlowLogs",
        "ec2:DescribeHosts",
        "ec2:DescribeLaunchTemplates",
        "ec2:DescribeSnapshots",
        "ec2:DescribeSpotInstanceRequests",
        "ec2:DescribeTransitGatewayVpcAttachments",
        "elasticfilesystem:DescribeFileSystems",
        "iam:GetAccountAuthorizationDetails",
        "iam:ListOpenIDConnectProviders",
        "iam:ListPolicies",
        "route53:ListTagsForResources",
        "s3:DeleteObjectVersion",
        "s3:ListAllMyBuckets",
        "s3:ListBucketMultipartUploads",
    ];
    const LACKING_SERVICES: [&str; 9] =
        ["cloudfront", "eks", "events", "kms", "logs", "rds", "secretsmanager", "sqs", "ssm"];
    let account = accounts::roles(Config::default(), 30);
    let lacks = |permission: &str| {
        let service = permission.split(':').next().unwrap();
        LACKING.contains(&permission) || LACKING_SERVICES.contains(&service)
    };
    account.sim.set_faults(Faults::default().denying(move |permission, _, _| lacks(permission)));
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn a_plan_and_a_reap_can_do_without_reading_protection_or_cloudfront() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&old("job-569wj"));
    deny(
        &sim,
        &[
            "cloudfront:ListDistributions",
            "ec2:DescribeInstanceAttribute",
            "elasticloadbalancing:DescribeLoadBalancerAttributes",
        ],
    );
    destroy(&sim, &cluster.metadata(), "--dry-run").await.exits(0).says("could not read the protection");
    cleanly(&sim, &[&cluster], run(&sim, REAP)).await;
}
