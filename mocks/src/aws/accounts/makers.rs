//! Ready-made accounts whose target is another maker's than the installer's.

use super::Account;
use crate::aws::{ClusterSpec, Config, KopsDns, MadeBy, Stage};

pub(super) fn named(name: &str, config: Config) -> Option<Account> {
    let (made_by, stage) = match name {
        "kops" => return Some(kops(config, KopsDns { external_dns: true, ..KopsDns::default() })),
        "hypershift-private" => return Some(private_hypershift(config)),
        "cluster-api" => (MadeBy::Capa, Stage::Installed),
        "hypershift" => (MadeBy::HyperShift, Stage::Installed),
        "hypershift-untagged" => (MadeBy::OldHyperShift, Stage::Installed),
        "eks" => (MadeBy::Eks, Stage::Installed),
        "eks-leftovers" => (MadeBy::Eks, Stage::Abandoned),
        "upi" => (MadeBy::Upi, Stage::Installed),
        "upi-leftovers" => (MadeBy::Upi, Stage::Abandoned),
        "rancher" => (MadeBy::Rancher, Stage::Installed),
        "gardener" => (MadeBy::Gardener, Stage::Installed),
        _ => return None,
    };
    Some(by(config, made_by, stage))
}

/// A two-day-old cluster of this maker's, and a running one of the same maker's with a similar name.
pub fn by(config: Config, made_by: MadeBy, stage: Stage) -> Account {
    let (target, neighbour) = specs(made_by);
    Account::build(config, |world| {
        (vec![world.add_cluster(&ClusterSpec { stage, ..target })], vec![world.add_cluster(&neighbour)])
    })
}

/// A kops cluster, and one under its domain whose masters have the same private addresses.
pub fn kops(config: Config, kops_dns: KopsDns) -> Account {
    let (outer, nested) = specs(MadeBy::Kops);
    Account::build(config, |world| {
        let [outer, nested] = [outer, nested].map(|spec| world.add_cluster(&ClusterSpec { kops_dns, ..spec }));
        (vec![outer], vec![nested])
    })
}

/// A private hosted cluster, and its management cluster. Both are two days old.
pub fn private_hypershift(config: Config) -> Account {
    let (hosted, _) = specs(MadeBy::HyperShift);
    Account::build(config, |world| {
        let management = ClusterSpec { zones: 1, ..ClusterSpec::new("management-87ndj").hours_old(48) };
        let [management, hosted] = [management, hosted].map(|spec| world.add_cluster(&spec));
        world.add_private_link(&hosted, &management);
        (vec![hosted], vec![management])
    })
}

/// A cluster that is due at `--older-than 24h`, and a neighbour that is not.
fn specs(made_by: MadeBy) -> (ClusterSpec, ClusterSpec) {
    let (target, neighbour) = match made_by {
        MadeBy::Kops => ("stage.example.com", "eu.stage.example.com"),
        MadeBy::Capa | MadeBy::Eks => ("shop", "shop-eu"),
        MadeBy::Rancher => ("c-5mf6j", "c-87ndj"),
        MadeBy::Gardener => ("shoot--team--dev", "shoot--team--dev2"),
        _ => ("demo-test-569wj", "my-demo-test-87ndj"),
    };
    let spec = |infra_id| ClusterSpec { zones: 2, workers: 2, karpenter: true, ..ClusterSpec::by(made_by, infra_id) };
    (spec(target).hours_old(48), spec(neighbour))
}
