//! Rancher's users tag their own subnets and group `owned`, so those stay.

use tagsweep_mocks::{ClusterSpec, MadeBy, Stage};

use super::account_by;
use crate::support::*;

#[tokio::test(start_paused = true)]
async fn the_users_subnets_and_group_are_shown_as_kept() {
    let account = account_by(MadeBy::Rancher, Stage::Installed);
    let cluster = account.target();
    run(&account.sim, "list").await.exits(0).says("Rancher");
    let result = destroy_cleanly(&account, "--output json").await.json();
    for id in [&cluster.network.private_subnets[0], &cluster.network.public_subnets[0], &cluster.node_group] {
        let row = items(&result["resources"]).iter().find(|row| row["id"] == **id);
        assert!(row.is_some_and(|row| row["status"] == "kept"), "{id}: {row:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_cluster_goes_from_the_subnets_and_group_that_another_has_tagged_too() {
    let account = account_by(MadeBy::Rancher, Stage::Installed);
    let network = Some(account.target().network.clone());
    let other = account.sim.add_cluster(&ClusterSpec { network, ..ClusterSpec::by(MadeBy::Rancher, "c-x2lrt") });
    assert_eq!(other.node_group, account.target().node_group);
    destroy_cleanly(&account, "").await;
}
