//! The properties that must hold on every platform, written once. A test crate includes this folder as a module.
//!
//! A platform implements [`Testbed`] for its simulated world, and [`Scenario`] for its random accounts.

pub mod destroy;
pub mod killed;
pub mod output;
pub mod reap;
pub mod seeds;

use std::collections::BTreeSet;
use std::io::Write;

use tagsweep_mocks::common::{Audited, Ending, Item, Reaped, Sim};
use tempfile::NamedTempFile;

pub use output::{Buffer, Output};
pub use seeds::{for_each_seed, seed_pauses_once};

/// A simulated world that tagsweep's commands can be run against.
pub trait Testbed: Audited {
    /// Runs a command line, which is split at spaces, with no terminal.
    async fn run(sim: &Sim<Self>, line: &str) -> Output;

    /// Runs it at a terminal. While its question waits, `meanwhile` runs, and then the answer is yes.
    async fn confirmed(sim: &Sim<Self>, line: &str, meanwhile: impl Fn() + Send + Sync + 'static) -> Output;

    fn infra_id(cluster: &Self::Cluster) -> &str;

    /// The cluster's `metadata.json`.
    fn metadata(cluster: &Self::Cluster) -> String;

    /// The least that such a file may say.
    fn least_metadata(cluster: &Self::Cluster) -> String {
        Self::metadata(cluster)
    }

    /// Whether the resource with this id in a report exists, and no delete of it has been accepted.
    fn is_alive(&self, id: &str) -> bool;

    /// How the id of this resource begins in a report.
    fn id_in_reports(item: &Item<Self::Kind>) -> String {
        item.id.clone()
    }
}

/// A cluster in the world of the scenario `S`.
pub type ClusterOf<S> = <<S as Scenario>::World as Audited>::Cluster;
/// A resource in an audit of the scenario `S`.
pub type ItemOf<S> = Item<<<S as Scenario>::World as Audited>::Kind>;

/// An account that was drawn from a seed. It knows from the draw, and with no code of the engine's, how runs must end.
///
/// The methods with defaults make exceptions, and by default make none.
pub trait Scenario: Send + 'static {
    type World: Testbed;

    /// Draws the account and sets its faults.
    fn draw(seed: u64) -> Self;

    fn sim(&self) -> &Sim<Self::World>;

    /// What was drawn, for the message of a failing test.
    fn description(&self) -> &str;

    /// The cluster that a destroy is aimed at.
    fn target(&self) -> &ClusterOf<Self>;

    /// How a destroy of the target must end.
    fn ending(&self) -> Ending;

    /// The flags that point a reap at this account.
    fn reap_flags(&self) -> String;

    /// Every cluster, and what a reap with `--older-than 24h` must do with it.
    fn reaped(&self) -> Vec<(&ClusterOf<Self>, Reaped)>;

    fn reap_exit_code(&self) -> i32;

    /// Makes one change, as somebody might between a plan and its run, and brings the expectations up to date.
    fn change(&mut self);

    /// A `metadata.json` for the target. Where it can be written in several ways, `variant` picks one.
    fn metadata(&self, _variant: u64) -> String {
        Self::World::metadata(self.target())
    }

    /// Whether a delete is denied, which no plan can know beforehand.
    fn has_denied_delete(&self) -> bool {
        false
    }

    /// Whether an incomplete destroy may leave this, though no survivor uses it.
    fn may_be_left(&self, _item: &ItemOf<Self>) -> bool {
        false
    }

    /// Whether a running cluster makes resources of this one's kind, so that it may be newer than the plan.
    fn may_be_made_meanwhile(&self, _item: &ItemOf<Self>) -> bool {
        false
    }

    /// Whether a listing fails without which a reap sees no cluster at all.
    fn hides_every_cluster(&self) -> bool {
        false
    }

    /// Whether a part of this cluster is where the reaper cannot reach it.
    fn is_partly_out_of_reach(&self, _cluster: &ClusterOf<Self>) -> bool {
        false
    }

    /// Whether a second reap may delete this resource of the target's, which the first one left.
    fn may_go_in_a_second_reap(&self, _item: &ItemOf<Self>) -> bool {
        false
    }
}

/// A file with this text, which is removed when the value is dropped.
pub fn file(text: &str) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file
}

/// Destroys the cluster that this `metadata.json` describes.
pub async fn run_destroy<W: Testbed>(sim: &Sim<W>, metadata: &str, flags: &str) -> Output {
    let file = file(metadata);
    W::run(sim, &format!("destroy --metadata {} {flags}", file.path().display())).await
}

/// Runs a command that must make no write call.
pub async fn without_writes<W: Testbed>(sim: &Sim<W>, command: impl Future<Output = Output>) -> Output {
    let before = sim.stats().writes;
    let output = command.await;
    assert_eq!(sim.stats().writes, before, "{output}");
    output
}

/// Runs a command that must end with 0, leave nothing of these clusters and change nothing else.
pub async fn cleanly<W: Testbed>(sim: &Sim<W>, going: &[&W::Cluster], command: impl Future<Output = Output>) -> Output {
    let before = sim.snapshot();
    let output = command.await;
    let audit = sim.audit(&before, going);
    assert!(output.code == 0 && audit.is_clean() && audit.added.is_empty(), "{audit}\n{output}");
    output
}

/// The ids, as an audit gives them, of all that is alive.
fn living_ids<W: Testbed>(world: &W) -> BTreeSet<String> {
    let living = world.facts().into_iter().enumerate().filter(|(_, facts)| facts.is_alive);
    living.map(|(key, _)| world.item(key).id).collect()
}
