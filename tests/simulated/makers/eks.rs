//! Only EKS knows whether a control plane exists. While it does the cluster is refused, and afterwards it is cleaned up.

use tagsweep_mocks::{ClusterSpec, Kind, MadeBy, Sim, Stage};

use super::{account_by, listed, refused};
use crate::support::*;

const DESCRIBE: &[&str] = &["eks:DescribeCluster"];

#[tokio::test(start_paused = true)]
async fn a_cluster_with_a_control_plane_runs_even_with_no_node() {
    let account = account_by(MadeBy::Eks, Stage::Installed);
    let (sim, cluster) = (&account.sim, account.target());
    for has_nodes in [true, false] {
        refused(&account).await.says("EKS");
        assert_eq!(listed(sim, cluster).await["state"], "running", "with nodes: {has_nodes}");
        assert_eq!(verdict(sim, cluster, "--made-by eks").await, "kept", "with nodes: {has_nodes}");
        sim.with(|world| cluster.workers.iter().for_each(|worker| world.remove(worker)));
    }
}

#[tokio::test(start_paused = true)]
async fn allow_managed_takes_all_but_the_control_plane() {
    let account = account_by(MadeBy::Eks, Stage::Installed);
    destroy_cleanly(&account, "--allow-managed").await;
    assert!(account.sim.is_alive(&account.target().control_plane));
}

#[tokio::test(start_paused = true)]
async fn it_needs_no_flag_once_the_control_plane_is_gone() {
    let account = account_by(MadeBy::Eks, Stage::Installed);
    refused(&account).await;
    account.sim.with(|world| world.remove(&account.target().control_plane));
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn a_control_plane_is_found_although_no_tag_is_ekss() {
    let sim = Sim::default();
    let by_cluster_api = sim.add_cluster(&ClusterSpec::by(MadeBy::Capa, "shop").hours_old(48));
    let spec = ClusterSpec::by(MadeBy::Eks, "blog").hours_old(48);
    let only_a_volume = sim.with(|world| {
        add_tagged(world, &spec, Kind::Volume, "pvc", &[]);
        world.add_empty_cluster(&spec)
    });
    for cluster in [by_cluster_api, only_a_volume] {
        sim.with(|world| world.add(&spec, Kind::EksCluster, &cluster.infra_id, &[]));
        without_writes(&sim, destroy(&sim, &cluster.metadata(), "")).await.exits(4).says("EKS");
        assert_eq!(listed(&sim, &cluster).await["state"], "running");
        let makers = "--made-by eks --made-by cluster-api --made-by unknown";
        assert_eq!(verdict(&sim, &cluster, makers).await, "kept");
    }
}

#[tokio::test(start_paused = true)]
async fn eks_is_not_asked_about_a_cluster_that_it_cannot_have_made() {
    for made_by in [MadeBy::OpenShift, MadeBy::Kops] {
        let account = account_by(made_by, Stage::Installed);
        listed(&account.sim, account.target()).await;
        destroy_cleanly(&account, "").await;
        assert_eq!(calls_of(&account.sim, "DescribeCluster"), 0, "{made_by:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn when_eks_may_not_be_asked_its_tags_decide() {
    let account = account_by(MadeBy::Eks, Stage::Abandoned);
    deny(&account.sim, DESCRIBE);
    refused(&account).await.says("EKS");
    assert_ne!(verdict(&account.sim, account.target(), "--made-by eks").await, "due");
    destroy_cleanly(&account, "--allow-managed").await;

    let account = account_by(MadeBy::Capa, Stage::Installed);
    deny(&account.sim, DESCRIBE);
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn a_cni_interface_goes_once_it_is_detached_unless_it_names_another_cluster() {
    let account = account_by(MadeBy::Eks, Stage::Abandoned);
    let (cluster, at) = (account.target(), ClusterSpec::default());
    let subnet = &cluster.network.private_subnets[0];
    account.sim.with(|world| {
        let attached = world.add(&at, Kind::Interface, "aws-K8S-i-0a", &[subnet, &cluster.node_group]);
        world.set_tag(&attached, "cluster.k8s.amazonaws.com/name", &cluster.infra_id);
        world.set_owner(&attached, Some(cluster));
        world.attach(&cluster.workers[0], &attached);

        let anothers = world.add(&at, Kind::Interface, "aws-K8S-i-0b", &[subnet]);
        world.set_tag(&anothers, "cluster.k8s.amazonaws.com/name", &account.others[0].infra_id);
    });
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn a_cni_interface_of_a_machine_that_stays_is_left_on_it() {
    let account = account_by(MadeBy::Eks, Stage::Abandoned);
    let (cluster, at) = (account.target(), ClusterSpec::default());
    let subnet = &cluster.network.private_subnets[0];
    let interface = account.sim.with(|world| {
        let machine = world.add(&at, Kind::Instance, "by-hand", &[subnet]);
        let interface = world.add(&at, Kind::Interface, "aws-K8S-i-0a", &[subnet]);
        world.set_tag(&interface, "cluster.k8s.amazonaws.com/name", &cluster.infra_id);
        world.attach(&machine, &interface);
        interface
    });
    destroy_target(&account, "").await;
    assert!(account.sim.is_alive(&interface) && !account.sim.is_alive(&cluster.node_group));
}

#[tokio::test(start_paused = true)]
async fn a_namesake_in_another_region_keeps_its_karpenter_profile_and_ours_goes() {
    let spec = ClusterSpec { karpenter: true, ..ClusterSpec::by(MadeBy::Eks, "shop") };
    let by_tag = "destroy --tag kubernetes.io/cluster/shop=owned --region us-east-1 --yes".to_owned();
    for line in [by_tag, format!("{REAP} --made-by eks")] {
        let sim = Sim::default();
        let ours = sim.add_cluster(&ClusterSpec { stage: Stage::Abandoned, ..spec.clone().hours_old(48) });
        sim.add_cluster(&ClusterSpec { region: "eu-west-1".into(), ..spec.clone() });
        cleanly(&sim, &[&ours], run(&sim, &line)).await;
    }
}
