//! Only positive evidence tells who made a cluster, and one that does not own its machines still runs.

use tagsweep_mocks::{ClusterSpec, Kind, MadeBy, Sim};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn an_id_of_the_installers_shape_does_not_make_a_cluster_the_installers() {
    for (made_by, id, maker) in
        [(MadeBy::Rancher, "c-5mf6j", "unknown"), (MadeBy::OldHyperShift, "hc-569wj", "hypershift")]
    {
        let sim = Sim::default();
        let cluster = sim.add_cluster(&ClusterSpec { made_by, ..old(id) });
        for has_machines in [true, false] {
            let output = without_writes(&sim, run(&sim, &format!("{REAP} --output json"))).await;
            let row = &clusters_of(output.exits(0))[id];
            assert_eq!([&row["made_by"], &row["verdict"]], [maker, "kept"], "with machines: {has_machines}");
            sim.with(|world| cluster.workers.iter().for_each(|worker| world.remove(worker)));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_remnant_is_the_installers_by_its_names_unless_another_makers_are_there_too() {
    for (kind, name, untagged_role, expected) in [
        (Kind::Role, "job-569wj-worker-role", "somebodys", "openshift"),
        (Kind::Bucket, "job-569wj-image-registry-us-east-1-abc", "somebodys", "openshift"),
        (Kind::Bucket, "job-569wj-image-registry-us-east-1-abc", "job-569wj-node-pool", "hypershift"),
        (Kind::Volume, "pvc-0123", "job-569wj-master-role", "unknown"),
    ] {
        let sim = Sim::default();
        sim.with(|world| {
            let cluster = world.add_empty_cluster(&old("job-569wj"));
            world.add_owned(&cluster, kind, name, &[]);
            world.add(&ClusterSpec::default(), Kind::Role, untagged_role, &[]);
        });
        assert_eq!(run(&sim, "list --output json").await.json()["clusters"][0]["made_by"], expected, "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_cluster_that_does_not_own_its_machines_runs_and_is_not_ours_to_stop() {
    for (made_by, id, machines, words) in [
        (MadeBy::Upi, "upi-569wj", 3, "the stack upi-569wj-control-plane"),
        (MadeBy::Gardener, "shoot--team--dev", 1, "shoot--team--dev=1"),
    ] {
        let sim = Sim::default();
        let cluster = sim.add_cluster(&ClusterSpec { made_by, ..old(id) });
        let machine = cluster.masters.iter().chain(&cluster.workers).next().unwrap();
        without_writes(&sim, destroy(&sim, &cluster.one_tag_metadata(), "")).await.exits(4).says(machine).says(words);

        sim.with(|world| world.set_tag(machine, "expirationDate", "2020-01-01"));
        let row = &run(&sim, "list --output json").await.json()["clusters"][0];
        assert_eq!(row["expires"], "2020-01-01T23:59:59Z");
        assert_eq!((&row["state"], &row["machines"]), (&"running".into(), &machines.into()));
        let reap = format!("{REAP} --made-by unknown --stale-tags");
        without_writes(&sim, run(&sim, &reap)).await.exits(0).says("instances that it does not own");
        sim.with(|world| world.set_tag(machine, "tagsweep/keep", "true"));
        without_writes(&sim, run(&sim, &reap)).await.exits(0).says("has the tag tagsweep/keep");
    }
}

#[tokio::test(start_paused = true)]
async fn a_upi_cluster_goes_once_its_stacks_machines_have() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&ClusterSpec { made_by: MadeBy::Upi, ..old("upi-569wj") });
    sim.with(|world| cluster.masters.iter().for_each(|master| world.remove(master)));
    cleanly(&sim, &[&cluster], destroy(&sim, &cluster.metadata(), "")).await;
}

#[tokio::test(start_paused = true)]
async fn the_subnets_of_a_cluster_that_has_only_shared_machines_are_not_stale() {
    let sim = Sim::default();
    let cluster = sim.add_cluster(&ClusterSpec { made_by: MadeBy::Upi, ..old("upi-569wj") });
    sim.with(|world| {
        let kinds = [Kind::Zone, Kind::ClassicLoadBalancer, Kind::SecurityGroup, Kind::Bucket, Kind::User];
        kinds.map(|kind| world.owned(&cluster, kind)).concat().iter().for_each(|id| world.remove(id));
    });
    without_writes(&sim, run(&sim, &format!("{REAP} --stale-tags"))).await.exits(0).says("running");
}

#[tokio::test(start_paused = true)]
async fn karpenters_eks_tag_does_not_make_its_host_managed() {
    let account = default_account();
    let cluster = account.target();
    account.sim.with(|world| world.set_tag(&cluster.workers[0], "eks:eks-cluster-name", &cluster.infra_id));
    destroy_cleanly(&account, "").await;
}
