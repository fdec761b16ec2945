//! Runs a command line against the simulated vCenters.

use std::sync::Arc;

use bytes::Bytes;
use clap::Parser;
use futures::future::BoxFuture;
use tagsweep::cli::{self, Cli, Surroundings};
use tagsweep::terminal::Terminal;
use tagsweep_api::Platform;
use tagsweep_aws::{Aws, AwsPlatform};
use tagsweep_kit::http::Transport;
use tagsweep_mocks::vsphere::accounts::{Account, INFRA_ID};
use tagsweep_mocks::vsphere::{Audit, Cluster, ClusterSpec, SECOND_VCENTER, Sim, USER, VCENTER, World, password};
use tagsweep_vsphere::VspherePlatform;
use tokio_util::sync::CancellationToken;

use crate::properties::{Buffer, Output, Testbed, cleanly, run_destroy};

/// The flags that name the first vCenter.
pub const WHERE: &str = "--platform vsphere --vcenter vcenter.example.com";
pub const REAP: &str = "reap --platform vsphere --vcenter vcenter.example.com --older-than 24h --yes";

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
        Process::new().run_at(sim, line, |terminal| terminal.answered_by(answer)).await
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

/// What a command finds around it. AWS is the default platform, as in the program.
pub struct Process {
    pub aws: tagsweep_mocks::Sim,
    pub variables: Vec<(&'static str, String)>,
    pub cancel: CancellationToken,
}

impl Process {
    /// With govc's variables for the first vCenter.
    pub fn new() -> Process {
        Process {
            aws: tagsweep_mocks::Sim::new(tagsweep_mocks::Config::default()),
            variables: vec![
                ("GOVC_URL", VCENTER.into()),
                ("GOVC_USERNAME", USER.into()),
                ("GOVC_PASSWORD", password(VCENTER).to_string()),
            ],
            cancel: CancellationToken::new(),
        }
    }

    pub fn with(mut self, name: &'static str, value: &str) -> Process {
        self.variables.push((name, value.into()));
        self
    }

    pub async fn run(&self, sim: &Sim, line: &str) -> Output {
        self.run_at(sim, line, |terminal| terminal).await
    }

    /// Every run is checked for secrets in its output.
    async fn run_at(&self, sim: &Sim, line: &str, adapt: impl FnOnce(Terminal) -> Terminal) -> Output {
        let (out, err) = (Buffer::default(), Buffer::default());
        let terminal = adapt(Terminal::plain(out.clone(), err.clone()));
        let surroundings = Surroundings { terminal, cancel: self.cancel.clone(), simulated: None };
        let arguments = Cli::try_parse_from(["tagsweep"].into_iter().chain(line.split_whitespace())).unwrap();
        let aws = AwsPlatform::through(Arc::new(Aws::simulated(self.aws.http_client(), "http://127.0.0.1:9")));
        let variables = self.variables.iter().map(|(name, value)| (name.to_string(), value.clone())).collect();
        let vsphere = VspherePlatform::through(Arc::new(Wire(sim.clone())), variables);
        let platforms: [Arc<dyn Platform>; 2] = [Arc::new(aws), Arc::new(vsphere)];
        crate::properties::seed_pauses_once();
        let code = cli::run_on(arguments, &surroundings, &platforms).await as i32;
        let output = Output { code, out: out.text(), err: err.text() };
        assert_has_no_secret(sim, &format!("{}{}", output.out, output.err));
        output
    }
}

#[track_caller]
pub fn assert_has_no_secret(sim: &Sim, text: &str) {
    let passwords = [VCENTER, SECOND_VCENTER].map(|vcenter| password(vcenter).to_string());
    for secret in sim.with(|world| world.session_keys()).iter().chain(&passwords) {
        assert!(!text.contains(secret.trim_matches('"')), "{secret} is in:\n{text}");
    }
}

/// `line` is split at spaces.
pub async fn run(sim: &Sim, line: &str) -> Output {
    Process::new().run(sim, line).await
}

/// A cluster of two nodes and one volume, two days old.
pub fn small() -> ClusterSpec {
    ClusterSpec::small(INFRA_ID)
}

/// The same with one of every kind.
pub fn with_every_kind() -> ClusterSpec {
    ClusterSpec { detached_volumes: 1, in_tree_disks: 1, has_host_groups: true, ..small() }
}

/// A vCenter with this cluster, look-alikes and a young neighbour.
pub fn account_with(spec: &ClusterSpec) -> Account {
    Account::of(1.0, spec, &ClusterSpec { hours_old: 1, ..ClusterSpec::small("demo-test-b-k4r8z") })
}

/// Runs a command, and checks that it harms nothing but the account's targets, and leaves no session open.
pub async fn audited(account: &Account, command: impl Future<Output = Output>) -> (Output, Audit) {
    let before = account.sim.snapshot();
    let output = command.await;
    let audit = account.sim.audit(&before, &account.going());
    assert!(audit.is_harmless(), "{audit}\n{output}");
    assert_eq!(account.sim.with(|world| world.open_sessions()), 0, "{output}");
    (output, audit)
}

pub async fn destroy(account: &Account, flags: &str) -> Output {
    run_destroy(&account.sim, &account.target().metadata(), flags).await
}

pub async fn destroy_cleanly(account: &Account, flags: &str) -> Output {
    audited(account, cleanly(&account.sim, &account.going(), destroy(account, flags))).await.0
}

/// A destroy that must end with 3, and leave the tag and only what a survivor needs.
pub async fn destroy_in_part(account: &Account, flags: &str) -> Output {
    let (output, audit) = audited(account, destroy(account, flags)).await;
    assert!(output.code == 3 && audit.leaked.is_empty(), "{audit}\n{output}");
    assert!(account.sim.is_alive(&account.target().tags[0]), "{output}");
    output
}

/// How often a call with this action was made.
pub fn calls(account: &Account, action: &str) -> usize {
    account.sim.calls().iter().filter(|call| call.action == action).count()
}

/// Makes a change in the world once, right after the first call with this action.
pub fn after_first(
    account: &Account,
    action: &'static str,
    change: impl FnOnce(&mut World, &Cluster) + Send + 'static,
) {
    let (cluster, mut change) = (account.target().clone(), Some(change));
    account.sim.on_call(move |world, call| {
        if let Some(change) = change.take_if(|_| call.action == action) {
            change(world, &cluster);
        }
    });
}
