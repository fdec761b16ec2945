//! What is not the cluster's, or is protected, or is to be kept, stays with all that it uses.

use std::time::Duration;

use tagsweep_mocks::{CallFault, ClusterSpec, Config, Kind, MadeBy, Protection, Sim, Waits, World, accounts};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn a_foreign_workload_keeps_what_it_needs_and_is_named() {
    type Add = fn(&mut World, &str) -> String;
    let workloads: [(Add, &str); 3] = [
        (World::add_bastion, "Terminate or move it"),
        (World::add_database, "RDSNetworkInterface"),
        (World::add_mount_target, "EFS"),
    ];
    for (add, words) in workloads {
        let account = accounts::day_two(Config::default());
        let workload = account.sim.with(|world| add(world, &account.target().network.private_subnets[0]));
        let (output, audit) = destroy_target(&account, "").await;
        output.exits(3).says(&workload).says(words).says(&account.target().network.vpc);
        // What serves the network as a whole stays with it.
        let network_wide = [Kind::FlowLog, Kind::CarrierGateway, Kind::Endpoint];
        assert!(audit.leaked.iter().all(|item| network_wide.contains(&item.kind)), "{audit}");
        assert!(account.sim.elapsed() < Duration::from_secs(200), "it must not wait for it");
    }
}

#[tokio::test(start_paused = true)]
async fn a_foreign_workload_that_arrives_during_the_run_is_found_by_the_refusal() {
    let account = default_account();
    let subnet = account.target().network.public_subnets[0].clone();
    account.sim.with(|world| world.after(Duration::from_secs(20), move |world| drop(world.add_database(&subnet))));
    destroy(&account.sim, &account.target().metadata(), "").await.exits(3).says("RDSNetworkInterface");
}

#[tokio::test(start_paused = true)]
async fn what_a_foreign_workload_borrows_stays() {
    let account = accounts::shared_vpc(Config::default());
    let cluster = account.target();
    let borrowed = account.sim.with(|world| {
        let bastion = world.add_bastion(&cluster.network.public_subnets[0]);
        let volume = world.add_owned(cluster, Kind::Volume, "moved", &[]);
        let borrowed =
            [volume, cluster.node_group.clone(), world.used_by(&cluster.workers[0], Kind::InstanceProfile).remove(0)];
        borrowed.iter().for_each(|id| world.attach(&bastion, id));
        borrowed
    });
    destroy_target(&account, "").await.0.exits(3).says("bastion");
    assert!(borrowed.iter().all(|id| account.sim.is_alive(id)));
}

#[tokio::test(start_paused = true)]
async fn a_protected_instance_holds_back_no_other_and_yields_to_the_flag() {
    for protection in [Protection::Deletion, Protection::Stop] {
        let account = default_account();
        let (sim, cluster) = (&account.sim, account.target());
        sim.with(|world| world.protect(&cluster.workers[1], protection));
        destroy_target(&account, "").await.0.exits(3).says(&cluster.workers[1]).says("--disable-protection");
        assert_eq!(sim.with(|world| world.owned(cluster, Kind::Instance)), [cluster.workers[1].clone()]);
        assert_eq!(sim.with(|world| world.owned(cluster, Kind::NatGateway)).len(), 1);
        destroy_cleanly(&account, "--disable-protection").await;
    }
}

#[tokio::test(start_paused = true)]
async fn other_protections_are_respected_until_the_flag() {
    for kind in [Kind::LoadBalancer, Kind::Image, Kind::AutoScalingGroup, Kind::Instance] {
        let account = accounts::day_two(Config::default());
        let id = account.sim.with(|world| {
            let mut ids = world.owned(account.target(), kind);
            // Auto Scaling itself would ignore its instance's protection.
            ids.retain(|id| kind != Kind::Instance || !world.used_by(id, Kind::AutoScalingGroup).is_empty());
            world.protect(&ids[0], Protection::Deletion);
            ids.remove(0)
        });
        destroy(&account.sim, &account.target().metadata(), "").await.exits(3).says("--disable-protection");
        assert!(account.sim.is_alive(&id), "{kind:?}");
        destroy_cleanly(&account, "--disable-protection").await;
    }
}

#[tokio::test(start_paused = true)]
async fn kept_data_survives_its_instance_and_is_tagged_against_the_reaper() {
    let account = account_with(ClusterSpec::default().hours_old(100));
    let (sim, cluster) = (&account.sim, account.target());
    let mut kept = sim.with(|world| world.owned(cluster, Kind::Volume));
    kept.push(cluster.bucket.clone());
    let output = destroy(sim, &cluster.metadata(), "--keep volumes,bucket").await;
    assert_eq!(output.exits(0).out.matches("--keep volume").count(), 8, "{output}");
    assert!(kept.iter().all(|id| sim.is_alive(id) && sim.with(|world| world.tags(id)).contains_key("tagsweep/keep")));
    assert!(!sim.is_alive(&cluster.network.vpc) && calls_of(sim, "DeleteObjects") == 0);

    without_writes(sim, run(sim, "reap --older-than 24h --account 123456789012 --yes")).await.exits(0);
    without_writes(sim, destroy(sim, &cluster.metadata(), "")).await.exits(0).says("Nothing to delete");
}

#[tokio::test(start_paused = true)]
async fn a_keep_flag_counts_on_either_side_of_the_subcommand() {
    let account = default_account();
    let (sim, cluster, directory) = (&account.sim, account.target(), tempfile::tempdir().unwrap());
    std::fs::write(directory.path().join("metadata.json"), cluster.metadata()).unwrap();
    run(sim, &format!("destroy --keep volume cluster --keep bucket --dir {}", directory.path().display()))
        .await
        .exits(0);
    assert!(sim.is_alive(&cluster.volumes[0]) && sim.is_alive(&cluster.bucket));
}

#[tokio::test(start_paused = true)]
async fn a_keep_tag_spares_only_its_own_value() {
    let account = default_account();
    let (sim, volumes) = (&account.sim, &account.target().volumes);
    sim.with(|world| {
        world.set_tag(&volumes[0], "retain", "yes");
        world.set_tag(&volumes[1], "retain", "no");
    });
    destroy(sim, &account.target().metadata(), "--keep-tag Retain --dry-run")
        .await
        .exits(4)
        .says("Retain matches nothing");
    destroy(sim, &account.target().metadata(), "--keep-tag retain=yes").await.exits(0);
    assert_eq!((sim.is_alive(&volumes[0]), sim.is_alive(&volumes[1])), (true, false));
}

#[tokio::test(start_paused = true)]
async fn a_kept_instance_keeps_its_disk_and_its_network() {
    let account = default_account();
    let (sim, cluster) = (&account.sim, account.target());
    sim.with(|world| {
        world.set_tag(&cluster.masters[0], "tagsweep/keep", "");
        world.set_owner(&cluster.masters[0], None);
    });
    destroy_target(&account, "").await.0.exits(3).says("tagged tagsweep/keep");
}

#[tokio::test(start_paused = true)]
async fn an_untagged_profile_goes_only_if_nothing_else_is_in_it_or_on_it() {
    for with_foreign_role in [false, true] {
        let account = accounts::shared_vpc(Config::default());
        let (cluster, at) = (account.target(), ClusterSpec::default());
        account.sim.with(|world| {
            let role = world.add(&at, Kind::Role, "somebodys", &[]);
            let roles: &[&str] = if with_foreign_role { &[] } else { &[&role] };
            let profile = world.add(&at, Kind::InstanceProfile, "demo-test-569wj-bootstrap-profile", roles);
            if with_foreign_role {
                let bastion = world.add_bastion(&cluster.network.public_subnets[0]);
                world.attach(&bastion, &profile);
            }
        });
        destroy_cleanly(&account, "").await.says("demo-test-569wj-bootstrap-profile");
    }
}

#[tokio::test(start_paused = true)]
async fn a_policy_stays_attached_to_somebody_elses_role() {
    let account = default_account();
    let policy = account.sim.with(|world| {
        let policy = world.add_owned(account.target(), Kind::Policy, "efs", &[]);
        world.add(&ClusterSpec::default(), Kind::Role, "somebodys", &[&policy]);
        policy
    });
    destroy_target(&account, "").await.0.exits(3).says("role somebodys");
    assert!(account.sim.is_alive(&policy));
}

#[tokio::test(start_paused = true)]
async fn what_is_shared_survives_this_run_and_the_next_whatever_else_would_doom_it() {
    let account = default_account();
    let (sim, cluster, at) = (&account.sim, account.target(), ClusterSpec::default());
    let shared = sim.with(|world| {
        let doubly_tagged = world.add(&at, Kind::Volume, "theirs", &[]);
        world.set_tag(&doubly_tagged, "sigs.k8s.io/cluster-api-provider-aws/cluster/demo-test-569wj", "owned");
        let in_our_network = world.add(&at, Kind::SecurityGroup, "theirs", &[&cluster.network.vpc]);
        let named_like_ours = world.add(&at, Kind::InstanceProfile, "demo-test-569wj-bootstrap-profile", &[]);
        let shared = [doubly_tagged, in_our_network, named_like_ours];
        shared.iter().for_each(|id| world.share(id, cluster));
        shared
    });
    for _ in 0..2 {
        destroy(sim, &cluster.metadata(), "").await.exits(3).says(&shared[1]);
        assert!(shared.iter().all(|id| sim.is_alive(id)));
    }
    assert!(!sim.with(|world| world.tags(&shared[0])).keys().any(|key| key.contains("569wj")));
}

#[tokio::test(start_paused = true)]
async fn machines_that_are_kept_keep_the_bucket_and_the_shared_tags() {
    let account = accounts::shared_vpc(Config::default());
    let (sim, cluster) = (&account.sim, account.target());
    destroy(sim, &cluster.metadata(), "--keep instance").await.exits(3).says("is kept");
    assert!(sim.is_alive(&cluster.bucket) && calls_of(sim, "DeleteObjects") == 0);
    assert!(sim.with(|world| world.tags(&cluster.network.private_subnets[0])).contains_key(&cluster.tag_key()));
    assert!(!sim.is_alive(&cluster.router));
}

#[tokio::test(start_paused = true)]
async fn a_dry_run_shows_protection_and_a_real_destroy_does_not_ask() {
    let account = default_account();
    let (sim, cluster) = (&account.sim, account.target());
    sim.with(|world| world.protect(&cluster.masters[0], Protection::Stop));
    destroy_target(&account, "--dry-run").await.0.exits(0).says("cannot be deleted: instance").says("stop protection");
    let reads = calls_of(sim, "DescribeInstanceAttribute");
    destroy_target(&account, "").await.0.exits(3);
    assert_eq!(calls_of(sim, "DescribeInstanceAttribute"), reads);
}

#[tokio::test(start_paused = true)]
async fn a_backup_and_a_volume_restored_from_one_stay_although_they_have_the_tag() {
    let account = default_account();
    let (cluster, at) = (account.target(), ClusterSpec::default());
    let copies = account.sim.with(|world| {
        let copies = [Kind::Snapshot, Kind::Volume, Kind::Volume].map(|kind| world.add(&at, kind, "copy", &[]));
        copies.iter().for_each(|id| world.set_tag(id, &cluster.tag_key(), "owned"));
        copies[..2].iter().for_each(|id| world.set_tag(id, "velero.io/backup", "nightly"));
        world.set_field(&copies[2], "snapshotId", &copies[0]);
        copies
    });
    let output = destroy_cleanly(&account, "").await;
    copies.iter().for_each(|id| _ = output.says(id).says("Velero"));
}

#[tokio::test(start_paused = true)]
async fn a_lifecycle_managers_snapshot_stays() {
    let account = default_account();
    let snapshot = account.sim.with(|world| {
        let snapshot = world.add_owned(account.target(), Kind::Snapshot, "nightly", &[]);
        world.set_tag(&snapshot, "aws:dlm:lifecycle-policy-id", "policy-0123");
        world.set_owner(&snapshot, None);
        snapshot
    });
    destroy_cleanly(&account, "").await.says(&snapshot).says("Data Lifecycle Manager");
}

#[tokio::test(start_paused = true)]
async fn another_services_endpoint_is_somebodys_work() {
    let account = default_account();
    let subnet = &account.target().network.private_subnets[0];
    let endpoint = account.sim.with(|world| {
        let endpoint = world.add(&ClusterSpec::default(), Kind::Endpoint, "com.amazonaws.rds-proxy", &[subnet]);
        world.set_field(&endpoint, "requesterManaged", "true");
        endpoint
    });
    destroy_target(&account, "").await.0.exits(3).says(&endpoint);
    assert_eq!(account.sim.stats().refused_writes, 0);
}

#[tokio::test(start_paused = true)]
async fn a_bucket_stays_with_its_objects_while_cloudfront_serves_it() {
    let unreadable = &["cloudfront:ListDistributions", "cloudfront:GetDistribution"][..];
    for (is_tagged, denied) in [(false, &[][..]), (true, unreadable)] {
        let (sim, key) = (Sim::default(), "openshift.io/cloud-credential-operator/demo-test");
        let set = sim.with(|world| world.add_ccoctl(&ClusterSpec::default()));
        let distribution = sim.with(|world| world.add_distribution(&set.bucket));
        if is_tagged {
            sim.with(|world| world.set_tag(&distribution, key, "owned"));
        }
        deny(&sim, denied);
        let line = format!("destroy --tag {key}=owned --region us-east-1 --yes");
        audited(&sim, &[&set], run(&sim, &line)).await.0.exits(3).says("CloudFront distribution E");
        assert!(sim.is_alive(&set.bucket) && calls_of(&sim, "DeleteObjects") == 0);
        sim.with(|world| world.remove(&distribution));
        // Until then the tag index lists it, and only CloudFront could say that it is gone.
        tokio::time::sleep(Waits::default().dead_listed).await;
        cleanly(&sim, &[&set], run(&sim, &line)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_volume_that_may_come_from_a_backup_stays_while_snapshots_cannot_be_listed() {
    let account = default_account();
    let (sim, volumes) = (&account.sim, &account.target().volumes);
    sim.with(|world| world.set_field(&volumes[0], "snapshotId", "snap-0123456789abcdef0"));
    spoil(sim, "DescribeSnapshots", CallFault::Error(500, "InternalError"));
    destroy_target(&account, "").await.0.exits(3).says("may be a backup");
    assert_eq!((sim.is_alive(&volumes[0]), sim.is_alive(&volumes[1])), (true, false));
}

#[tokio::test(start_paused = true)]
async fn nodes_without_the_clusters_tag_keep_what_a_machine_needs_and_stop_the_reaper() {
    for made_by in [MadeBy::OpenShift, MadeBy::Upi] {
        let sim = Sim::default();
        let cluster = sim.add_cluster(&ClusterSpec { made_by, ..old("job-569wj") });
        sim.with(|world| {
            for (n, master) in cluster.masters.iter().enumerate() {
                world.tags(master).keys().for_each(|key| world.remove_tag(master, key));
                world.set_tag(master, "Name", &format!("job-569wj-master-{n}"));
            }
        });
        without_writes(&sim, run(&sim, REAP)).await.exits(3).says("job-569wj: refused");
        destroy(&sim, &cluster.metadata(), "").await.exits(3).says(&cluster.masters[0]);
        assert!(sim.is_alive(&cluster.bucket) && calls_of(&sim, "DeleteObjects") + calls_of(&sim, "DeleteTags") == 0);
    }
}
