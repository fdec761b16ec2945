//! Runs a command line against a simulator.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use clap::Parser;
use serde_json::Value;
use tagsweep::cli::{self, Cli, Surroundings};
use tagsweep::terminal::Terminal;
use tagsweep_aws::Aws;
use tagsweep_mocks::accounts::{self, Account};
use tagsweep_mocks::{Audit, CallFault, Cluster, ClusterSpec, Config, Faults, Kind, Sim, World};
use tempfile::NamedTempFile;
use tokio_util::sync::CancellationToken;

use crate::properties::Buffer;
pub use crate::properties::output::{Output, items};

/// `line` is split at spaces.
pub async fn run(sim: &Sim, line: &str) -> Output {
    run_until(sim, line, CancellationToken::new()).await
}

pub async fn run_until(sim: &Sim, line: &str, cancel: CancellationToken) -> Output {
    run_on(sim, line, cancel, |terminal| terminal).await
}

/// Runs a command at a terminal. While its question waits, `meanwhile` runs, and then the answer is yes.
pub async fn confirmed(sim: &Sim, line: &str, meanwhile: impl Fn() + Send + Sync + 'static) -> Output {
    let answer = move |_: &str| {
        meanwhile();
        "yes".to_owned()
    };
    run_on(sim, line, CancellationToken::new(), |terminal| terminal.answered_by(answer)).await
}

/// Runs a command at a terminal, with this answer to each question.
pub async fn answered(sim: &Sim, line: &str, answer: &'static str) -> Output {
    run_on(sim, line, CancellationToken::new(), |terminal| terminal.answered_by(move |_| answer.to_owned())).await
}

async fn run_on(sim: &Sim, line: &str, cancel: CancellationToken, adapt: impl FnOnce(Terminal) -> Terminal) -> Output {
    let (out, err) = (Buffer::default(), Buffer::default());
    let simulated = Some(Arc::new(Aws::simulated(sim.http_client(), "http://127.0.0.1:9")));
    let surroundings = Surroundings { terminal: adapt(Terminal::plain(out.clone(), err.clone())), cancel, simulated };
    let arguments = Cli::try_parse_from(["tagsweep"].into_iter().chain(line.split_whitespace())).unwrap();
    crate::properties::seed_pauses_once();
    let code = cli::run(arguments, &surroundings).await as i32;
    Output { code, out: out.text(), err: err.text() }
}

pub fn file(text: &str) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file
}

pub async fn destroy(sim: &Sim, metadata: &str, flags: &str) -> Output {
    let file = file(metadata);
    run(sim, &format!("destroy --metadata {} {flags}", file.path().display())).await
}

/// Runs a command, and checks that it harms nothing but these clusters.
pub async fn audited(sim: &Sim, going: &[&Cluster], command: impl Future<Output = Output>) -> (Output, Audit) {
    let before = sim.snapshot();
    let output = command.await;
    let audit = sim.audit(&before, going);
    assert!(audit.is_harmless(), "{audit}\n{output}");
    (output, audit)
}

pub async fn destroy_target(account: &Account, flags: &str) -> (Output, Audit) {
    audited(&account.sim, &account.going(), destroy(&account.sim, &account.target().metadata(), flags)).await
}

/// Runs a command that must end with 0 and leave nothing of these clusters.
pub async fn cleanly(sim: &Sim, going: &[&Cluster], command: impl Future<Output = Output>) -> Output {
    let (output, audit) = audited(sim, going, command).await;
    assert!(output.code == 0 && audit.is_clean() && audit.added.is_empty(), "{audit}\n{output}");
    output
}

pub async fn destroy_cleanly(account: &Account, flags: &str) -> Output {
    cleanly(&account.sim, &account.going(), destroy(&account.sim, &account.target().metadata(), flags)).await
}

pub async fn without_writes(sim: &Sim, command: impl Future<Output = Output>) -> Output {
    let before = sim.stats().writes;
    let output = command.await;
    assert_eq!(sim.stats().writes, before, "{output}");
    output
}

pub const REAP: &str = "reap --older-than 24h --account 123456789012 --yes";

/// A small cluster that is due by `REAP`.
pub fn old(id: &str) -> ClusterSpec {
    ClusterSpec { zones: 1, workers: 1, ..ClusterSpec::new(id).hours_old(48) }
}

/// Adds a resource with the cluster's tag and a `Name` tag, as old as the spec says.
pub fn add_tagged(world: &mut World, spec: &ClusterSpec, kind: Kind, suffix: &str, uses: &[&str]) -> String {
    let name = format!("{}-{suffix}", spec.infra_id);
    let id = world.add(spec, kind, &name, uses);
    world.set_tag(&id, &format!("kubernetes.io/cluster/{}", spec.infra_id), "owned");
    world.set_tag(&id, "Name", &name);
    spec.user_tags.iter().for_each(|(key, value)| world.set_tag(&id, key, value));
    id
}

/// The clusters of a reap's JSON, by their infra IDs.
pub fn clusters_of(output: &Output) -> BTreeMap<String, Value> {
    let report = output.json();
    let rows = items(&report["accounts"]).iter().flat_map(|account| items(&account["clusters"]));
    rows.map(|row| (row["infra_id"].as_str().unwrap().into(), row.clone())).collect()
}

/// Each cluster's verdict in a preview.
pub async fn verdicts(sim: &Sim, flags: &str) -> BTreeMap<String, String> {
    let preview = without_writes(sim, run(sim, &format!("reap --output json {flags}"))).await;
    clusters_of(&preview).into_iter().map(|(id, row)| (id, row["verdict"].as_str().unwrap().into())).collect()
}

pub async fn verdict(sim: &Sim, cluster: &Cluster, flags: &str) -> String {
    verdicts(sim, &format!("--older-than 24h {flags}")).await.remove(&cluster.infra_id).unwrap_or("unlisted".into())
}

pub fn default_account() -> Account {
    accounts::default(Config::default())
}

pub fn account_with(spec: ClusterSpec) -> Account {
    accounts::with_neighbour(Config::default(), &spec)
}

pub fn deny(sim: &Sim, permissions: &'static [&'static str]) {
    sim.set_faults(Faults::default().denying(|permission, _, _| permissions.contains(&permission)));
}

/// Every call of this action meets the fault.
pub fn spoil(sim: &Sim, action: &'static str, fault: CallFault) {
    sim.intercept(move |call| (call.action == action).then_some(fault));
}

/// Only the first call of this action does.
pub fn spoil_once(sim: &Sim, action: &'static str, fault: CallFault) {
    let mut fault = Some(fault);
    sim.intercept(move |call| fault.take_if(|_| call.action == action));
}

/// When each call of this action reached the cloud.
pub fn times_of(sim: &Sim, action: &str) -> Vec<Duration> {
    sim.calls().iter().filter(|call| call.action == action).map(|call| call.time).collect()
}

pub fn calls_of(sim: &Sim, action: &str) -> usize {
    sim.calls().iter().filter(|call| call.action == action).count()
}
