//! On AWS, a run may be killed after any write, or have a twin, and the cluster still goes.

use tagsweep_mocks::accounts::{self, Account};
use tagsweep_mocks::{Cluster, ClusterSpec, Config, KopsDns, MadeBy, Sim, Stage};

use crate::properties::killed;
use crate::support::{account_with, default_account};

/// Every cluster here takes at least this many writes to destroy.
const LEAST_WRITES: usize = 30;

fn with_its_target(account: Account) -> (Sim, Cluster) {
    (account.sim.clone(), account.target().clone())
}

#[tokio::test(start_paused = true)]
async fn a_default_cluster() {
    killed::after_every_write(|| with_its_target(default_account()), LEAST_WRITES).await;
}

#[tokio::test(start_paused = true)]
async fn a_cluster_in_a_shared_vpc_and_zone() {
    killed::after_every_write(|| with_its_target(accounts::shared_vpc(Config::default())), LEAST_WRITES).await;
}

#[tokio::test(start_paused = true)]
async fn a_cluster_with_every_kind_that_fights_back() {
    let spec = ClusterSpec { day_two: true, controllers: true, zones: 1, ..ClusterSpec::default() };
    killed::after_every_write(|| with_its_target(account_with(spec.clone())), LEAST_WRITES).await;
}

#[tokio::test(start_paused = true)]
async fn a_kops_cluster_whose_records_only_its_instances_prove() {
    let dns = KopsDns { external_dns: true, ..KopsDns::default() };
    killed::after_every_write(|| with_its_target(accounts::kops(Config::default(), dns)), LEAST_WRITES).await;
}

#[tokio::test(start_paused = true)]
async fn a_kops_cluster_with_a_balancer_and_ipv6() {
    let dns = KopsDns { api_balancer: true, ipv6: true, external_dns: true };
    killed::after_every_write(|| with_its_target(accounts::kops(Config::default(), dns)), LEAST_WRITES).await;
}

#[tokio::test(start_paused = true)]
async fn a_private_hosted_cluster() {
    killed::after_every_write(|| with_its_target(accounts::private_hypershift(Config::default())), LEAST_WRITES).await;
}

#[tokio::test(start_paused = true)]
async fn a_hosted_cluster_whose_zones_have_no_tags() {
    let build = || accounts::by(Config::default(), MadeBy::OldHyperShift, Stage::Installed);
    // Its IAM resources and zones stay, so it takes fewer writes.
    killed::after_every_write(|| with_its_target(build()), LEAST_WRITES / 2).await;
}

#[tokio::test(start_paused = true)]
async fn two_runs_at_once_both_end_well() {
    for build in [accounts::default, accounts::day_two, accounts::shared_vpc] {
        killed::two_runs_at_once(|| with_its_target(build(Config::default()))).await;
    }
}
