//! The commands: each checks its arguments into a resolved form once, runs, and shows its result.

mod args;
mod assignments;
mod context;
mod destroy;
mod find;
mod hive;
mod install_dir;
mod manuals;
mod reap;
mod target;
mod values;

use std::sync::Arc;

use tagsweep_api::{Platform, Rights};
use tokio_util::sync::CancellationToken;

pub use args::Cli;
use args::{Command, Format};
use context::Context;

use crate::failure::{Exit, Failure, Result};
use crate::platforms::{self, Simulated};
use crate::report::json;
use crate::terminal::{Level, Terminal};

/// What a command takes from its process.
pub struct Surroundings {
    pub terminal: Terminal,
    /// Asks the command to stop.
    pub cancel: CancellationToken,
    /// Stands in for the cloud of the user's configuration.
    pub simulated: Option<Arc<Simulated>>,
}

/// Runs a command on the platforms that this program is built with.
pub async fn run(cli: Cli, surroundings: &Surroundings) -> Exit {
    run_on(cli, surroundings, &platforms::all(surroundings.simulated.clone())).await
}

/// Runs a command on these platforms. A `metadata.json` chooses among them, and any other command takes the first.
///
/// # Panics
///
/// If there is no platform.
pub async fn run_on(cli: Cli, surroundings: &Surroundings, platforms: &[Arc<dyn Platform>]) -> Exit {
    let Cli { command, common } = cli;
    let Surroundings { terminal, cancel, .. } = surroundings;
    terminal.set_level(if common.verbose { Level::Debug } else { common.log_level });
    let context = Context { common: &common, terminal, cancel, platform: &*platforms[0], platforms };

    let mut exit = Box::pin(dispatch(&context, command)).await.unwrap_or_else(|failure| {
        context.complain(&failure);
        if common.output == Format::Json {
            terminal.print(&json::of_failure(&failure));
        }
        failure.exit
    });
    if let Some(why) = terminal.lost_output() {
        context.complain(&Failure::new(exit, format!("the result could not be written to standard output: {why}")));
        if exit == Exit::Done {
            exit = Exit::Incomplete;
        }
    }
    terminal.flush_log();
    exit
}

async fn dispatch(context: &Context<'_>, command: Command) -> Result<Exit> {
    if !matches!(command, Command::Destroy(_) | Command::Hive(_)) {
        if matches!(context.common.output, Format::Dot | Format::Mermaid) {
            return Err(Failure::bad_input("only destroy has a graph to draw; --output must be text or json"));
        }
        if context.common.dir.is_some() {
            return Err(Failure::bad_input("--dir is only for `destroy cluster` and `destroy bootstrap`"));
        }
    }
    match command {
        Command::Destroy(args) => return destroy::run(context, &args).await,
        Command::Hive(args) => return destroy::run(context, &hive::as_destroy(context.conventions(), args)?).await,
        Command::List { region } => return find::list(context, &region).await,
        Command::Recover(args) => return find::recover(context, &args).await,
        Command::Reap(args) => return reap::run(context, &args).await,
        Command::Policy { read_only } => {
            let rights = if read_only { Rights::ReadOnly } else { Rights::Full };
            context.terminal.print(&json::text(&context.platform.policy(rights)));
        }
        Command::Completions { shell } => context.terminal.print(&manuals::completions(shell)),
        Command::Man { directory } => manuals::write_man_pages(&directory)?,
    }
    Ok(Exit::Done)
}
