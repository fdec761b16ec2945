//! Only positive evidence tells that the installer made a cluster.

use tagsweep_mocks::{ClusterSpec, Kind, MadeBy, Sim};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn an_id_of_the_installers_shape_does_not_make_a_cluster_the_installers() {
    for (made_by, id, maker) in
        [(MadeBy::Rancher, "c-5mf6j", "rancher"), (MadeBy::OldHyperShift, "hc-569wj", "hypershift")]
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
async fn karpenters_eks_tag_does_not_make_its_host_managed() {
    let account = default_account();
    let cluster = account.target();
    account.sim.with(|world| world.set_tag(&cluster.workers[0], "eks:eks-cluster-name", &cluster.infra_id));
    destroy_cleanly(&account, "").await;
}
