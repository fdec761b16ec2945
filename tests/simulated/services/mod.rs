//! Queues, rules, secrets, parameters, log groups, distributions, databases and keys, and what their tests share.

mod databases;
mod deleting;
mod distributions;
mod finding;
mod keys;
mod killed;

use std::collections::BTreeSet;
use std::time::Duration;

use tagsweep_mocks::accounts::Account;
use tagsweep_mocks::{Audit, Cluster, ClusterSpec, Kind, World};

use crate::support::*;

/// The flags without which databases and keys stay.
pub const INCLUDE: &str = "--include database --include key";

/// The kinds that go without a flag and need nothing else to exist.
const PLAIN_KINDS: [Kind; 6] =
    [Kind::Queue, Kind::EventRule, Kind::Secret, Kind::Parameter, Kind::LogGroup, Kind::Distribution];

/// The ARNs of a cluster's databases, with their subnet group and the key that encrypts them.
pub struct Databases {
    pub key: String,
    pub subnet_group: String,
    /// An instance that is in no cluster.
    pub single: String,
    pub aurora: String,
    pub members: [String; 2],
}

impl Databases {
    pub fn add(world: &mut World, cluster: &Cluster) -> Self {
        let key = world.add_owned(cluster, Kind::Key, "databases", &[]);
        let subnet_group = world.add_owned(cluster, Kind::DatabaseSubnetGroup, "private", &private_subnets(cluster));
        let [single, aurora] = [(Kind::Database, "orders"), (Kind::DatabaseCluster, "billing")].map(|(kind, name)| {
            let security_group = world.add_owned(cluster, Kind::SecurityGroup, name, &[&cluster.network.vpc]);
            world.add_owned(cluster, kind, name, &[&subnet_group, &security_group, &key])
        });
        let members = ["billing-1", "billing-2"].map(|name| world.add_owned(cluster, Kind::Database, name, &[&aurora]));
        Self { key, subnet_group, single, aurora, members }
    }

    /// All but the key.
    fn in_rds(&self) -> [&String; 5] {
        [&self.subnet_group, &self.single, &self.aurora, &self.members[0], &self.members[1]]
    }
}

fn private_subnets(cluster: &Cluster) -> Vec<&str> {
    cluster.network.private_subnets.iter().map(String::as_str).collect()
}

/// A cluster that is quick to destroy and due by `REAP`, and its neighbour.
pub fn small_account() -> Account {
    account_with(ClusterSpec { zones: 2, ..old("demo-test-569wj") })
}

/// Gives the target a tagged resource.
fn add(account: &Account, kind: Kind, name: &str, uses: &[&str]) -> String {
    account.sim.with(|world| world.add_owned(account.target(), kind, name, uses))
}

/// Adds an untagged resource that is nobody's.
fn add_foreign(account: &Account, kind: Kind, name: &str, uses: &[&str]) -> String {
    account.sim.with(|world| world.add(&ClusterSpec::default(), kind, name, uses))
}

fn add_databases(account: &Account) -> Databases {
    account.sim.with(|world| Databases::add(world, account.target()))
}

/// Gives the target one of each plain kind, all with this name.
fn add_plain_kinds(account: &Account, name: &str) -> [String; 6] {
    PLAIN_KINDS.map(|kind| add(account, kind, name, &[]))
}

/// From now on, the audit calls it harm to delete these or what they need.
fn expect_to_stay<'a>(account: &Account, ids: impl IntoIterator<Item = &'a String>) {
    account.sim.with(|world| ids.into_iter().for_each(|id| world.expect_to_stay(id)));
}

/// Destroys the target with flags that keep `kept`, which then get the keep tag. All else must go.
async fn destroy_all_but(account: &Account, flags: &str, kept: &[String]) {
    expect_to_stay(account, kept);
    let (output, audit) = destroy_target(account, flags).await;
    assert!(output.code == 0 && audit.is_clean(), "{audit}\n{output}");
    let tagged: BTreeSet<&String> = audit.added.iter().map(|item| &item.id).collect();
    assert_eq!(tagged, kept.iter().collect());
}

/// Whether something is left for no reason. A network that stays keeps the endpoint that serves all of it.
fn has_leaked(audit: &Audit) -> bool {
    audit.leaked.iter().any(|item| item.kind != Kind::Endpoint)
}

/// The kind and cause of each blocker in a destroy's JSON, sorted and without repeats.
fn blockers(output: &Output) -> Vec<String> {
    let result = output.json();
    let describe = |blocker: &serde_json::Value| format!("{} {}", blocker["kind"], blocker["cause"]).replace('"', "");
    let mut blockers: Vec<String> = items(&result["blockers"]).iter().map(describe).collect();
    blockers.sort();
    blockers.dedup();
    blockers
}
