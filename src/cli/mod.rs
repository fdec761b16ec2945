//! The commands: each checks its arguments into a resolved form once, runs, and shows its result.

mod accounts;
mod args;
mod assignments;
mod context;
mod destroy;
mod doctor;
mod explain;
mod find;
mod hive;
mod install_dir;
mod keep;
mod list;
mod manuals;
mod orphans;
mod reap;
mod target;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tagsweep_api::{Platform, Rights};
use tokio_util::sync::CancellationToken;

pub use args::Cli;
use args::{Command, Common, Format, ReapArgs};
use context::{Context, OpenedClouds};

use crate::failure::{Exit, Failure, Result};
use crate::files;
use crate::model::Audit;
use crate::platforms::{self, Simulated};
use crate::report::audit::AuditFile;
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

/// Runs a command on these platforms. A file or `--platform` chooses among them, and the first is the default.
///
/// # Panics
///
/// If there is no platform.
pub async fn run_on(cli: Cli, surroundings: &Surroundings, platforms: &[Arc<dyn Platform>]) -> Exit {
    let Cli { command, common } = cli;
    let Surroundings { terminal, cancel, .. } = surroundings;
    terminal.set_level(if common.verbose { Level::Debug } else { common.log_level });
    let opened = common.audit.as_deref().map(|path| open_audit(path, &command, &common)).transpose();
    let audit_file = opened.as_ref().ok().cloned().flatten();
    let audit = audit_file.clone().map(|file| file as Arc<dyn Audit>);
    let (platform, clouds) = (&*platforms[0], OpenedClouds::default());
    let context =
        Context { common: &common, terminal, cancel, platform, platforms, audit: audit.as_ref(), opened: &clouds };

    let ended = Box::pin(dispatch(&context, command, opened.err())).await;
    let mut exit = ended.unwrap_or_else(|failure| {
        context.complain(&failure);
        if common.output == Format::Json {
            terminal.print(&json::of_failure(&failure));
        }
        failure.exit
    });
    // Any other exit has told of it, as the reason why something stays.
    if let Some(problem) = audit_file.as_ref().and_then(|file| file.failure()).filter(|_| exit == Exit::Done) {
        exit = Exit::Incomplete;
        context.complain(&Failure::new(exit, problem.message.clone()));
    }
    if let Some(why) = terminal.lost_output() {
        context.complain(&Failure::new(exit, format!("the result could not be written to standard output: {why}")));
        if exit == Exit::Done {
            exit = Exit::Incomplete;
        }
    }
    clouds.close().await;
    terminal.flush_log();
    exit
}

fn open_audit(path: &Path, command: &Command, common: &Common) -> Result<Arc<AuditFile>> {
    let (name, other_files) = match command {
        Command::Destroy(args) => ("destroy", destroy::files_of(args, common.dir.as_deref())),
        Command::Hive(_) => ("destroy", Vec::new()),
        Command::Keep(_) => ("keep", Vec::new()),
        Command::Reap(args) => {
            let named = [&args.config, &args.plan, &args.out, &args.junit, &args.metrics, &args.report];
            ("reap", named.into_iter().flatten().cloned().collect())
        }
        _ => return Err(Failure::bad_input("--audit is only for destroy, reap and keep, which change something")),
    };
    files::check_distinct(path, other_files.iter().map(PathBuf::as_path))?;
    AuditFile::open(path, name).map(Arc::new)
}

/// `unopened` says why the audit trail could not be opened. The reaper still writes its reports then.
async fn dispatch(context: &Context<'_>, command: Command, unopened: Option<Failure>) -> Result<Exit> {
    let choices = context.choices();
    let named =
        context.common.platform.as_ref().map(|text| values::checked("--platform", text, |text| choices.named(text)));
    let context = &named.transpose()?.map_or(*context, |conventions| context.on(conventions));
    if let Some(failure) = unopened.clone().filter(|_| !matches!(command, Command::Reap(_))) {
        return Err(failure);
    }
    if context.common.output == Format::Csv && !matches!(command, Command::List(_)) {
        return Err(Failure::bad_input("only list has a table to give as csv; --output must be text or json"));
    }
    if !matches!(command, Command::Destroy(_) | Command::Hive(_)) {
        if matches!(context.common.output, Format::Dot | Format::Mermaid) {
            return Err(Failure::bad_input("only destroy has a graph to draw; --output must be text or json"));
        }
        if context.common.dir.is_some() {
            return Err(Failure::bad_input("--dir is only for `destroy cluster` and `destroy bootstrap`"));
        }
    }
    if !choices.has_default && needs_platform(&command) {
        let names: Vec<_> = choices.all.iter().map(|platform| platform.name()).collect();
        return Err(Failure::bad_input(platforms::no_default())
            .remedy(format!("Pass --platform with one of {}.", names.join(", "))));
    }
    match command {
        Command::Destroy(args) => return destroy::run(context, &args).await,
        Command::Hive(args) => return destroy::run(context, &hive::as_destroy(context.conventions(), args)?).await,
        Command::List(args) => return list::run(context, &args).await,
        Command::Keep(args) => return keep::run(context, &args).await,
        Command::Explain(args) => return explain::run(context, &args).await,
        Command::Orphans(args) => return orphans::run(context, &args).await,
        Command::Doctor(args) => return doctor::run(context, &args).await,
        Command::Recover(args) => return find::recover(context, &args).await,
        Command::Reap(args) => {
            return reap::run(context, &ReapArgs { yes: args.yes && !args.dry_run, ..*args }, unopened).await;
        }
        Command::Policy { read_only } => {
            let rights = if read_only { Rights::ReadOnly } else { Rights::Full };
            context.terminal.print(&json::text(&context.platform.policy(rights)));
        }
        Command::Completions { shell } => context.terminal.print(&manuals::completions(shell)),
        Command::Man { directory } => manuals::write_man_pages(&directory)?,
    }
    Ok(Exit::Done)
}

/// Whether the command works on a platform that only `--platform` or the default can tell it.
fn needs_platform(command: &Command) -> bool {
    match command {
        Command::Destroy(args) => args.metadata.is_none() && args.plan.is_none() && args.installer.is_none(),
        Command::Doctor(args) => args.metadata.is_none(),
        Command::List(args) => args.config.is_none(),
        Command::Reap(args) => args.config.is_none(),
        Command::Hive(_) | Command::Completions { .. } | Command::Man { .. } => false,
        _ => true,
    }
}
