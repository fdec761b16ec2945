//! Runs a command line against the toy cloud, and checks the words of all that it prints.

use std::sync::Arc;

use clap::Parser;
use tagsweep::cli::{self, Cli, Surroundings};
use tagsweep::terminal::Terminal;
use tagsweep_api::Platform;
use tagsweep_mocks::common::Audit;
use tokio_util::sync::CancellationToken;

use crate::build::{Cluster, Spec};
use crate::properties::{Buffer, Output, Testbed};
use crate::provider::Toy;
use crate::world::{Kind, Sim, State, World};

/// Words of AWS's, in lower case, that no output may have.
const AWS_WORDS: [&str; 8] = ["aws", "vpc", "iam", "arn", "hosted", "account", "instance", "balancer"];
/// Flags and JSON keys, which are the same on every platform.
const COMMON_SPELLINGS: [&str; 3] = ["--account", "\"account\":", "\"accounts\":"];

impl Testbed for World {
    async fn run(sim: &Sim, line: &str) -> Output {
        run(sim, line).await
    }

    async fn confirmed(sim: &Sim, line: &str, meanwhile: impl Fn() + Send + Sync + 'static) -> Output {
        let answer = move |_: &str| {
            meanwhile();
            "yes".to_owned()
        };
        run_at(sim, line, |terminal| terminal.answered_by(answer)).await
    }

    fn infra_id(cluster: &Cluster) -> &str {
        cluster.spec.infra_id
    }

    fn metadata(cluster: &Cluster) -> String {
        cluster.metadata()
    }

    fn is_alive(&self, id: &str) -> bool {
        self.entries[self.key(id)].thing.state == State::Live
    }
}

/// `line` is split at spaces.
pub async fn run(sim: &Sim, line: &str) -> Output {
    run_at(sim, line, |terminal| terminal).await
}

async fn run_at(sim: &Sim, line: &str, adapt: impl FnOnce(Terminal) -> Terminal) -> Output {
    let (out, err) = (Buffer::default(), Buffer::default());
    let terminal = adapt(Terminal::plain(out.clone(), err.clone()));
    let surroundings = Surroundings { terminal, cancel: CancellationToken::new(), simulated: None };
    let arguments = Cli::try_parse_from(["tagsweep"].into_iter().chain(line.split_whitespace())).unwrap();
    let platforms: [Arc<dyn Platform>; 1] = [Arc::new(Toy(sim.clone()))];
    crate::properties::seed_pauses_once();
    let code = cli::run_on(arguments, &surroundings, &platforms).await as i32;

    let output = Output { code, out: out.text(), err: err.text() };
    let lines_with_aws_words: Vec<_> = output.out.lines().chain(output.err.lines()).filter(has_an_aws_word).collect();
    assert!(lines_with_aws_words.is_empty(), "{line} speaks of AWS: {lines_with_aws_words:#?}");
    output
}

fn has_an_aws_word(line: &&str) -> bool {
    let prose = COMMON_SPELLINGS.iter().fold(line.to_lowercase(), |line, spelling| line.replace(spelling, ""));
    let is_awss =
        |word: &str| AWS_WORDS.contains(&word) || word.strip_suffix('s').is_some_and(|it| AWS_WORDS.contains(&it));
    prose.split(|letter: char| !letter.is_alphanumeric()).any(is_awss)
}

/// A cloud with this cluster, things that are named like it, and a young neighbour whose name ends like the usual one.
pub fn cloud_with(spec: Spec) -> (Sim, Cluster) {
    let sim = Sim::of(World::new());
    let cluster = sim.with(|world| {
        world.add_cluster(Spec { hours_old: 1, ..Spec::new("my-demo-87ndj") });
        world.add_look_alikes(&spec);
        world.add_cluster(spec)
    });
    (sim, cluster)
}

/// The usual cluster.
pub fn demo() -> Spec {
    Spec::new("demo-569wj")
}

/// Runs a command, and checks that it harms nothing but these clusters.
pub async fn audited(sim: &Sim, going: &[&Cluster], command: impl Future<Output = Output>) -> (Output, Audit<Kind>) {
    let before = sim.snapshot();
    let output = command.await;
    let audit = sim.audit(&before, going);
    assert!(audit.is_harmless(), "{audit}\n{output}");
    (output, audit)
}
