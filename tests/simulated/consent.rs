//! A yes covers the plan that was shown, and a keep tag counts whenever it comes.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tagsweep_mocks::accounts::Account;
use tagsweep_mocks::{Cluster, Kind, World};

use crate::support::*;

/// Destroys the target at a terminal, with a change while the question waits. Also gives the id that the change gave.
async fn destroy_after(
    account: &Account,
    change: impl Fn(&mut World, &Cluster) -> String + Send + Sync + 'static,
) -> (Output, String) {
    let (sim, cluster, changed) = (account.sim.clone(), account.target().clone(), Arc::new(OnceLock::new()));
    let (metadata, id) = (file(&cluster.metadata()), changed.clone());
    let line = format!("destroy --metadata {}", metadata.path().display());
    let meanwhile = move || id.set(sim.with(|world| change(world, &cluster))).unwrap();
    let (output, _) = audited(&account.sim, &account.going(), confirmed(&account.sim, &line, meanwhile)).await;
    (output, changed.get().unwrap().clone())
}

#[tokio::test(start_paused = true)]
async fn a_keep_tag_that_is_added_while_the_question_waits_keeps() {
    // The last two need the VPC.
    let kinds = [Kind::Bucket, Kind::Volume, Kind::User, Kind::Zone, Kind::ClassicLoadBalancer, Kind::TargetGroup];
    for (kind, code) in kinds.into_iter().zip([0, 0, 0, 0, 3, 3]) {
        let account = default_account();
        let (output, kept) = destroy_after(&account, move |world, cluster| {
            let id = world.owned(cluster, kind).pop().unwrap();
            world.set_tag(&id, "tagsweep/keep", "true");
            id
        })
        .await;
        output.exits(code).says("tagged tagsweep/keep");
        assert!(account.sim.is_alive(&kept), "{kind:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_keep_tag_that_is_added_during_the_run_keeps_data() {
    let account = default_account();
    let volume = account.target().volumes[0].clone();
    let kept = volume.clone();
    account.sim.with(|world| world.after(Duration::from_secs(58), move |world| world.keep(&kept)));
    destroy_target(&account, "").await.0.exits(0).says(&volume);
    assert!(account.sim.is_alive(&volume));
}

#[tokio::test(start_paused = true)]
async fn data_that_was_not_in_the_plan_stays_and_is_named() {
    for kind in [Kind::Bucket, Kind::Snapshot, Kind::FileSystem, Kind::Image] {
        let account = default_account();
        let (output, late) = destroy_after(&account, move |world, it| world.add_owned(it, kind, "late", &[])).await;
        output.exits(3).says(&late).says("the plan that was agreed to did not delete it");
        assert!(account.sim.is_alive(&late) && !account.sim.is_alive(&account.target().network.vpc), "{kind:?}");
        destroy_cleanly(&account, "").await;
    }
}

#[tokio::test(start_paused = true)]
async fn an_older_volume_that_gets_the_clusters_tag_after_the_plan_stays() {
    let account = default_account();
    let volume = account.sim.with(|world| world.add(&old("theirs"), Kind::Volume, "orders", &[]));
    let (output, volume) = destroy_after(&account, move |world, cluster| {
        world.set_tag(&volume, &cluster.tag_key(), "owned");
        volume.clone()
    })
    .await;
    output.exits(3).says(&volume);
}

#[tokio::test(start_paused = true)]
async fn what_the_cluster_makes_meanwhile_goes() {
    for kind in [Kind::Instance, Kind::Volume, Kind::ClassicLoadBalancer] {
        let account = default_account();
        let (output, made) = destroy_after(&account, move |world, cluster| {
            let subnet = cluster.network.private_subnets[0].as_str();
            world.add_owned(cluster, kind, "new", &Vec::from_iter((kind != Kind::Volume).then_some(subnet)))
        })
        .await;
        output.exits(0);
        assert!(!account.sim.is_alive(&made), "{kind:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_misspelt_keep_tag_is_refused_when_nobody_sees_the_plan() {
    let account = default_account();
    let (sim, cluster) = (&account.sim, account.target());
    sim.with(|world| world.set_tag(&cluster.volumes[0], "retention", "forever"));
    for slip in ["retnetion=forever", "Retention", "retention=Forever", "retnton"] {
        let output = without_writes(sim, destroy(sim, &cluster.metadata(), &format!("--keep-tag {slip}"))).await;
        output.exits(4).says("retention=forever").says(&cluster.volumes[0]);
    }
    destroy_cleanly(&account, "--keep-tag backup=true").await.says("backup=true matches nothing");
}

#[tokio::test(start_paused = true)]
async fn a_misspelt_keep_tag_is_in_the_plan_at_a_terminal() {
    let account = default_account();
    let (sim, metadata) = (&account.sim, file(&account.target().metadata()));
    sim.with(|world| world.set_tag(&account.target().volumes[0], "retention", "forever"));
    let line = format!("destroy --metadata {} --keep-tag retnetion", metadata.path().display());
    let output = confirmed(sim, &line, || ()).await;
    let plan = output.exits(0).err.split("[y/N]").next().unwrap();
    assert!(plan.contains("retention=forever, which is not the keep tag retnetion"), "{output}");
}

#[tokio::test(start_paused = true)]
async fn an_older_machine_or_zone_that_gets_the_clusters_tag_after_the_plan_stays() {
    for kind in [Kind::Instance, Kind::Zone] {
        let account = default_account();
        let theirs = account.sim.with(|world| {
            let subnet = world.add_network("123456789012", "us-east-1").private_subnets.remove(0);
            world.add(&old("theirs"), kind, "orders.example.org", &[&subnet])
        });
        let (output, theirs) = destroy_after(&account, move |world, cluster| {
            world.set_tag(&theirs, &cluster.tag_key(), "owned");
            theirs.clone()
        })
        .await;
        output.exits(3).says(&theirs);
    }
}

#[tokio::test(start_paused = true)]
async fn a_keep_tag_on_a_borrowed_subnet_does_not_excuse_a_slip() {
    let account = tagsweep_mocks::accounts::shared_vpc(Default::default());
    let (sim, cluster) = (&account.sim, account.target());
    sim.with(|world| {
        world.set_tag(&cluster.network.private_subnets[0], "retain", "true");
        world.set_tag(&cluster.bucket, "Retain", "true");
    });
    without_writes(sim, destroy(sim, &cluster.metadata(), "--keep-tag retain=true")).await.exits(4).says("Retain=true");
}
