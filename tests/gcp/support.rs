//! Runs a command line against the simulated Google Cloud.

use std::sync::Arc;

use bytes::Bytes;
use clap::Parser;
use futures::future::BoxFuture;
use tagsweep::cli::{self, Cli, Surroundings};
use tagsweep::terminal::Terminal;
use tagsweep_api::Platform;
use tagsweep_aws::AwsPlatform;
use tagsweep_gcp::GcpPlatform;
use tagsweep_kit::http::Transport;
use tagsweep_mocks::gcp::accounts::{self, Account, INFRA_ID};
use tagsweep_mocks::gcp::{Audit, Cluster, ClusterSpec, Item, Sim, World};
use tokio_util::sync::CancellationToken;

use crate::properties::{Buffer, Output, Testbed, cleanly, run_destroy};

/// The flags that name the usual project.
pub const WHERE: &str = "--platform gcp --project demo-project";
pub const REAP: &str = "reap --platform gcp --project demo-project --older-than 24h --yes";

/// Takes the provider's requests to a simulator.
struct Wire(Sim);

impl Transport for Wire {
    fn send(&self, request: http::Request<Bytes>) -> BoxFuture<'_, Result<http::Response<Bytes>, String>> {
        Box::pin(async { Ok(self.0.handle(request).await.map(Bytes::from)) })
    }
}

impl Testbed for World {
    async fn run(sim: &Sim, line: &str) -> Output {
        run(sim, line).await
    }

    async fn confirmed(sim: &Sim, line: &str, meanwhile: impl Fn() + Send + Sync + 'static) -> Output {
        let answer = move |_: &str| {
            meanwhile();
            "yes".to_owned()
        };
        run_beside(unused_aws(), sim, line, |terminal| terminal.answered_by(answer)).await
    }

    fn infra_id(cluster: &Cluster) -> &str {
        &cluster.infra_id
    }

    fn metadata(cluster: &Cluster) -> String {
        cluster.metadata()
    }

    fn is_alive(&self, id: &str) -> bool {
        World::is_alive(self, id)
    }
}

/// `line` is split at spaces.
pub async fn run(sim: &Sim, line: &str) -> Output {
    run_beside(unused_aws(), sim, line, |terminal| terminal).await
}

/// AWS is the default platform, as in the program.
pub async fn run_beside(aws: AwsPlatform, sim: &Sim, line: &str, adapt: impl FnOnce(Terminal) -> Terminal) -> Output {
    let (out, err) = (Buffer::default(), Buffer::default());
    let terminal = adapt(Terminal::plain(out.clone(), err.clone()));
    let surroundings = Surroundings { terminal, cancel: CancellationToken::new(), simulated: None };
    let arguments = Cli::try_parse_from(["tagsweep"].into_iter().chain(line.split_whitespace())).unwrap();
    let gcp = GcpPlatform::through(Arc::new(Wire(sim.clone())));
    let platforms: [Arc<dyn Platform>; 2] = [Arc::new(aws), Arc::new(gcp)];
    crate::properties::seed_pauses_once();
    let code = cli::run_on(arguments, &surroundings, &platforms).await as i32;
    Output { code, out: out.text(), err: err.text() }
}

pub fn simulated_aws(sim: &tagsweep_mocks::Sim) -> AwsPlatform {
    AwsPlatform::through(Arc::new(tagsweep_aws::Aws::simulated(sim.http_client(), "http://127.0.0.1:9")))
}

/// An empty account, so that a command which forgets `--platform` reaches no network.
fn unused_aws() -> AwsPlatform {
    simulated_aws(&tagsweep_mocks::Sim::new(tagsweep_mocks::Config::default()))
}

/// One of the ready-made projects.
pub fn named(name: &str) -> Account {
    accounts::named(name, 1.0, None).unwrap()
}

/// A cluster of two nodes, two days old.
pub fn small() -> ClusterSpec {
    ClusterSpec::small(INFRA_ID)
}

/// A project with this cluster, look-alikes and a young neighbour.
pub fn project_with(spec: &ClusterSpec) -> Account {
    Account::of(1.0, spec, &ClusterSpec { hours_old: 1, ..ClusterSpec::small("demo-test-b-k4r8z") })
}

/// Runs a command, and checks that it harms nothing but the project's targets.
pub async fn audited(account: &Account, command: impl Future<Output = Output>) -> (Output, Audit) {
    let before = account.sim.snapshot();
    let output = command.await;
    let audit = account.sim.audit(&before, &account.going());
    assert!(audit.is_harmless(), "{audit}\n{output}");
    (output, audit)
}

pub async fn destroy(account: &Account, flags: &str) -> Output {
    run_destroy(&account.sim, &account.target().metadata(), flags).await
}

pub async fn destroy_cleanly(account: &Account, flags: &str) -> Output {
    cleanly(&account.sim, &account.going(), destroy(account, flags)).await
}

/// A destroy that must end with 3, and leave only what a survivor needs.
pub async fn destroy_in_part(account: &Account, flags: &str) -> (Output, Audit) {
    let (output, audit) = audited(account, destroy(account, flags)).await;
    assert!(output.code == 3 && audit.leaked.is_empty(), "{audit}\n{output}");
    (output, audit)
}

pub fn has(items: &[Item], id: &str) -> bool {
    items.iter().any(|item| item.id == id)
}

/// The last part of an ID.
pub fn name_of(id: &str) -> &str {
    id.rsplit('/').next().unwrap()
}
