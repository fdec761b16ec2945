//! Cluster API's secrets and parameters go with the cluster, and the roles that serve the whole account stay.

use tagsweep_mocks::{ACCOUNT, ClusterSpec, Kind, MadeBy, REGION, Sim, Stage};

use super::account_by;
use crate::support::*;

#[tokio::test(start_paused = true)]
async fn the_user_data_of_nodes_that_never_joined_goes() {
    let account = account_by(MadeBy::Capa, Stage::Installed);
    let (output, audit) = destroy_target(&account, "").await;
    output.exits(0);
    let deleted = |kind| audit.deleted.iter().filter(|item| item.kind == kind).count();
    assert_eq!([deleted(Kind::Secret), deleted(Kind::Parameter)], [2, 2], "{audit}");
}

#[tokio::test(start_paused = true)]
async fn the_accounts_roles_profiles_and_policies_stay_even_if_tagged() {
    // With no other cluster, nothing uses them once this one is gone.
    let sim = Sim::default();
    let cluster = sim.add_cluster(&ClusterSpec::by(MadeBy::Capa, "shop"));
    sim.with(|world| {
        for kind in ["role", "instance-profile", "policy"] {
            for purpose in ["control-plane", "nodes", "controllers"] {
                let arn = format!("arn:aws:iam::{ACCOUNT}:{kind}/{purpose}.cluster-api-provider-aws.sigs.k8s.io");
                world.set_tag(&arn, &cluster.tag_key(), "owned");
            }
        }
    });
    let output = cleanly(&sim, &[&cluster], destroy(&sim, &cluster.metadata(), "")).await;
    output.says("cluster-api-provider-aws.sigs.k8s.io");
}

#[tokio::test(start_paused = true)]
async fn a_cluster_of_the_same_name_in_another_region_stays() {
    let sim = Sim::default();
    let spec = ClusterSpec::by(MadeBy::Capa, "shop");
    let cluster = sim.add_cluster(&spec);
    sim.add_cluster(&ClusterSpec { region: "eu-west-1".into(), ..spec });
    cleanly(&sim, &[&cluster], destroy(&sim, &cluster.metadata(), "")).await;
}

#[tokio::test(start_paused = true)]
async fn a_borrowed_network_loses_only_the_clusters_tag() {
    let sim = Sim::default();
    let network = Some(sim.with(|world| world.add_network(ACCOUNT, REGION)));
    let cluster = sim.add_cluster(&ClusterSpec { network, ..ClusterSpec::by(MadeBy::Capa, "shop") });
    cleanly(&sim, &[&cluster], destroy(&sim, &cluster.one_tag_metadata(), "")).await.says("untagged");
}
