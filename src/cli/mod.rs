//! The commands: each checks its arguments into a resolved form once, runs, and shows its result.

mod args;
mod destroy;
mod find;
mod hive;
mod install_dir;
mod reap;

use std::path::Path;
use std::sync::Arc;

use clap::CommandFactory;
use tagsweep_api::{Access, Cloud};
use tagsweep_aws::Aws;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

pub use args::Cli;
use args::{Command, Common, Format};

use crate::execute::Limits;
use crate::failure::{Exit, Failure, Result};
use crate::files;
use crate::report::{self, VERSION};
use crate::terminal::{Level, Page, Terminal, Tone};

/// What a command takes from its process.
pub struct Surroundings {
    pub terminal: Terminal,
    pub cancel: CancellationToken,
    /// Stands in for the AWS of the user's configuration.
    pub simulated: Option<Arc<Aws>>,
}

struct Context<'a> {
    common: Common,
    terminal: &'a Terminal,
    surroundings: &'a Surroundings,
}

pub async fn run(cli: Cli, surroundings: &Surroundings) -> Exit {
    let (Cli { command, common }, terminal) = (cli, &surroundings.terminal);
    terminal.set_level(if common.verbose { Level::Debug } else { common.log_level });
    let context = Context { common, terminal, surroundings };
    let exit = Box::pin(context.dispatch(command)).await.unwrap_or_else(|failure| {
        context.complain(&failure);
        if context.common.output == Format::Json {
            let outcome = match failure.exit {
                Exit::Refused => "refused",
                Exit::Interrupted => "interrupted",
                _ => "error",
            };
            terminal
                .print(&report::json(&serde_json::json!({"version": VERSION, "outcome": outcome, "error": failure})));
        }
        failure.exit
    });
    let exit = match terminal.lost_output() {
        Some(why) => {
            context.complain(&Failure::new(exit, format!("the result could not be written to standard output: {why}")));
            if exit == Exit::Done { Exit::Incomplete } else { exit }
        }
        None => exit,
    };
    terminal.flush_log();
    exit
}

impl Context<'_> {
    async fn dispatch(&self, command: Command) -> Result<Exit> {
        if !matches!(command, Command::Destroy(_) | Command::AwsTagDeprovision(_)) {
            if matches!(self.common.output, Format::Dot | Format::Mermaid) {
                return Err(Failure::bad_input("only destroy has a graph to draw; --output must be text or json"));
            }
            if self.common.dir.is_some() {
                return Err(Failure::bad_input("--dir is only for `destroy cluster` and `destroy bootstrap`"));
            }
        }
        match command {
            Command::Destroy(args) => return destroy::run(self, &args).await,
            Command::AwsTagDeprovision(args) => return destroy::run(self, &args.into_destroy()?).await,
            Command::List { region } => return find::list(self, &region).await,
            Command::Recover(args) => return find::recover(self, &args).await,
            Command::Reap(args) => return reap::run(self, &args).await,
            Command::IamPolicy { read_only } => self.terminal.print(&report::json(&tagsweep_aws::policy(read_only))),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "tagsweep", &mut script);
                self.terminal.print(&String::from_utf8_lossy(&script));
            }
            Command::Man { directory } => {
                let written = std::fs::create_dir_all(&directory)
                    .and_then(|()| clap_mangen::generate_to(Cli::command(), &directory));
                written.map_err(|error| {
                    Failure::bad_input(format!("{} cannot be written: {}", directory.display(), error.kind()))
                })?;
            }
        }
        Ok(Exit::Done)
    }

    async fn cloud(&self) -> Result<Arc<Aws>> {
        match &self.surroundings.simulated {
            Some(cloud) => Ok(cloud.clone()),
            None => Ok(Arc::new(Aws::from_environment(self.common.profile.clone()).await?)),
        }
    }

    /// Reads input, which may be a pipe that stays silent, until a signal or the deadline.
    async fn read<T: Send + 'static>(&self, read: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let reading = async { tokio::task::spawn_blocking(read).await.expect("no reader panics") };
        self.limits().bound(reading).await
    }

    /// Loads the credentials before any progress is drawn, since their source may ask a question.
    async fn sign_in(&self, cloud: &Aws, access: &Access) -> Result {
        self.limits().bound(async { Ok(cloud.sign_in(access).await?) }).await
    }

    /// Shows a text result. It yields standard output to a file that was asked for there.
    fn show<'p>(&self, page: &Page, outputs: impl IntoIterator<Item = &'p Path>) {
        if outputs.into_iter().any(files::is_standard_output) {
            self.terminal.tell(page);
        } else {
            self.terminal.print_page(page);
        }
    }

    /// The clock starts when this is called, so that a person's time to think does not count.
    fn limits(&self) -> Limits {
        Limits { deadline: Instant::now() + self.common.timeout, cancel: self.surroundings.cancel.clone() }
    }

    fn complain(&self, failure: &Failure) {
        self.terminal.record(Level::Error, &failure.sentence());
        self.terminal.tell(&report::text::failure(failure));
    }

    /// An interrupt or the end of the input is no answer, and ends the command.
    async fn ask(&self, background: &Page, question: &str) -> Result<String> {
        let answer =
            self.surroundings.cancel.run_until_cancelled(self.terminal.ask(background, question)).await.flatten();
        answer.ok_or_else(|| {
            self.terminal.tell(Page::default().line(Tone::Plain, ""));
            Failure::new(Exit::Interrupted, "interrupted; nothing was deleted")
        })
    }

    async fn confirm(&self, background: &Page, question: &str) -> Result {
        match self.ask(background, &format!("{question} [y/N] ")).await?.to_lowercase().as_str() {
            "y" | "yes" => Ok(()),
            _ => Err(Failure::refused("not confirmed; nothing was deleted")),
        }
    }
}

/// The first call goes to a region that was named, since that also tells the partition.
fn access_for(cloud: &dyn Cloud, regions: &[String]) -> Access {
    Access::in_region(regions.first().cloned().unwrap_or_else(|| cloud.default_region()))
}
