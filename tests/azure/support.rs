//! Runs a command line against the simulated Azure.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use clap::Parser;
use futures::future::BoxFuture;
use tagsweep::cli::{self, Cli, Surroundings};
use tagsweep::terminal::Terminal;
use tagsweep_api::Platform;
use tagsweep_aws::{Aws, AwsPlatform};
use tagsweep_azure::AzurePlatform;
use tagsweep_kit::http::Transport;
use tagsweep_mocks::azure::accounts::{self, Account, INFRA_ID};
use tagsweep_mocks::azure::{Audit, Cluster, ClusterSpec, Sim, World};
use tokio_util::sync::CancellationToken;

use crate::properties::{Buffer, Output, Testbed, cleanly, run_destroy};

/// The flags that name the usual subscription.
pub const WHERE: &str = "--platform azure --subscription 11111111-2222-3333-4444-555555555555";
pub const REAP: &str =
    "reap --platform azure --subscription 11111111-2222-3333-4444-555555555555 --older-than 24h --yes";

/// Takes the provider's requests to a simulator, and notes their hosts.
pub struct Wire {
    sim: Sim,
    pub hosts: Mutex<Vec<String>>,
}

impl Wire {
    pub fn to(sim: &Sim) -> Arc<Wire> {
        Arc::new(Wire { sim: sim.clone(), hosts: Mutex::default() })
    }
}

impl Transport for Wire {
    fn send(&self, request: http::Request<Bytes>) -> BoxFuture<'_, Result<http::Response<Bytes>, String>> {
        self.hosts.lock().unwrap().push(request.uri().host().unwrap().to_owned());
        Box::pin(async { Ok(self.sim.handle(request).await.map(Bytes::from)) })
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
        run_with(&empty_aws(), Wire::to(sim), line, |terminal| terminal.answered_by(answer)).await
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
    run_with(&empty_aws(), Wire::to(sim), line, |terminal| terminal).await
}

/// AWS is the default platform, as in the program.
pub async fn run_with(
    aws: &tagsweep_mocks::Sim,
    wire: Arc<Wire>,
    line: &str,
    adapt: impl FnOnce(Terminal) -> Terminal,
) -> Output {
    let (out, err) = (Buffer::default(), Buffer::default());
    let terminal = adapt(Terminal::plain(out.clone(), err.clone()));
    let surroundings = Surroundings { terminal, cancel: CancellationToken::new(), simulated: None };
    let arguments = Cli::try_parse_from(["tagsweep"].into_iter().chain(line.split_whitespace())).unwrap();
    let aws = AwsPlatform::through(Arc::new(Aws::simulated(aws.http_client(), "http://127.0.0.1:9")));
    let platforms: [Arc<dyn Platform>; 2] = [Arc::new(aws), Arc::new(AzurePlatform::through(wire))];
    crate::properties::seed_pauses_once();
    let code = cli::run_on(arguments, &surroundings, &platforms).await as i32;
    Output { code, out: out.text(), err: err.text() }
}

pub fn empty_aws() -> tagsweep_mocks::Sim {
    tagsweep_mocks::Sim::new(tagsweep_mocks::Config::default())
}

/// One of the ready-made subscriptions.
pub fn named(name: &str) -> Account {
    accounts::named(name, 1.0, None).unwrap()
}

/// A cluster of two nodes, two days old.
pub fn small() -> ClusterSpec {
    ClusterSpec::small(INFRA_ID)
}

/// A subscription with this cluster, look-alikes and a young neighbour.
pub fn account_with(spec: &ClusterSpec) -> Account {
    Account::of(1.0, spec, &ClusterSpec { hours_old: 1, ..ClusterSpec::small("demo-test-b-k4r8z") })
}

/// Runs a command, and checks that it harms nothing but the subscription's targets.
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
pub async fn destroy_in_part(account: &Account, flags: &str) -> Output {
    let (output, audit) = audited(account, destroy(account, flags)).await;
    assert!(output.code == 3 && audit.leaked.is_empty(), "{audit}\n{output}");
    output
}

/// How often a call with this action was made.
pub fn calls(account: &Account, action: &str) -> usize {
    account.sim.calls().iter().filter(|call| call.action == action).count()
}

/// The last part of an ID.
pub fn name_of(id: &str) -> &str {
    id.rsplit('/').next().unwrap()
}
