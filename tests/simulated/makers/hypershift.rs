//! HyperShift's own tag proves its IAM resources, and a private cluster's endpoint service goes with that cluster.

use tagsweep_mocks::accounts::{self, Account};
use tagsweep_mocks::{Config, Kind, MadeBy, Stage};

use super::{account_by, listed};
use crate::support::*;

const DO_NOT_DELETE: &str = "hypershift.openshift.io/do-not-delete";

fn private_account() -> Account {
    accounts::private_hypershift(Config::default())
}

#[tokio::test(start_paused = true)]
async fn kubernetes_tag_alone_takes_the_iam_resources_and_both_zones() {
    let account = account_by(MadeBy::HyperShift, Stage::Installed);
    let (sim, cluster) = (&account.sim, account.target());
    let (output, audit) = audited(sim, &[cluster], destroy(sim, &cluster.one_tag_metadata(), "")).await;
    output.exits(0);
    let deleted = |kind| audit.deleted.iter().filter(|item| item.kind == kind).count();
    assert_eq!([Kind::Role, Kind::InstanceProfile, Kind::OidcProvider, Kind::Zone].map(deleted), [8, 1, 1, 2]);
}

#[tokio::test(start_paused = true)]
async fn a_remnant_of_only_iam_resources_is_listed_and_reaped() {
    let account = account_by(MadeBy::HyperShift, Stage::IamOnly);
    let row = listed(&account.sim, account.target()).await;
    assert_eq!([&row["made_by"], &row["state"]], ["hypershift", "remnant"]);
    cleanly(&account.sim, &account.going(), run(&account.sim, &format!("{REAP} --made-by hypershift"))).await;
}

#[tokio::test(start_paused = true)]
async fn the_endpoint_service_of_two_owners_goes_with_the_hosted_cluster_and_first() {
    let account = private_account();
    let (sim, hosted, management) = (&account.sim, account.target(), &account.others[0]);
    without_writes(sim, destroy(sim, &management.metadata(), "")).await.exits(4).says(&hosted.infra_id);
    destroy_cleanly(&account, "").await;
    cleanly(sim, &[management], destroy(sim, &management.metadata(), "")).await;
}

#[tokio::test(start_paused = true)]
async fn a_reap_of_both_takes_the_hosted_cluster_first() {
    let account = private_account();
    let (sim, hosted, management) = (&account.sim, account.target(), &account.others[0]);
    cleanly(sim, &[hosted, management], run(sim, &format!("{REAP} --made-by hypershift"))).await;
    let calls = sim.calls();
    let first = |action: &str, id: &String| {
        calls.iter().position(|call| call.action == action && call.resources.contains(id)).unwrap()
    };
    assert!(first("DeleteVpc", &hosted.network.vpc) < first("TerminateInstances", &management.masters[0]));
}

#[tokio::test(start_paused = true)]
async fn a_reap_leaves_the_management_cluster_of_a_hosted_cluster_that_stays() {
    let account = private_account();
    let output = without_writes(&account.sim, run(&account.sim, REAP)).await;
    output.exits(3).says("management-87ndj: refused");
}

#[tokio::test(start_paused = true)]
async fn do_not_delete_keeps_its_resource_in_a_destroy() {
    let account = account_by(MadeBy::HyperShift, Stage::Installed);
    let volume = &account.target().volumes[0];
    account.sim.with(|world| {
        world.set_tag(volume, DO_NOT_DELETE, "true");
        world.expect_to_stay(volume);
    });
    destroy_cleanly(&account, "").await.says(volume).says(DO_NOT_DELETE);
}

#[tokio::test(start_paused = true)]
async fn do_not_delete_on_any_resource_keeps_the_cluster_from_the_reaper() {
    for kind in [Kind::Vpc, Kind::Role] {
        let account = account_by(MadeBy::HyperShift, Stage::Installed);
        account.sim.with(|world| world.set_tag(&world.owned(account.target(), kind)[0], DO_NOT_DELETE, "true"));
        let reap = format!("{REAP} --made-by hypershift");
        without_writes(&account.sim, run(&account.sim, &reap)).await.exits(0).says(DO_NOT_DELETE);
    }
}
