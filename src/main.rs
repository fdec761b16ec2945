//! The program's contact with its process: arguments, signals and the exit code.

mod signals;

use std::process::ExitCode;

use clap::Parser;
use tagsweep::cli::{self, Cli, Surroundings};
use tagsweep::terminal::Terminal;

fn main() -> std::io::Result<ExitCode> {
    let arguments = Cli::parse();
    let terminal = Terminal::standard();
    terminal.receive_traces();
    let cancel = signals::watch()?;
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let exit = runtime.block_on(cli::run(arguments, &Surroundings { terminal, cancel, simulated: None }));
    // A question at the terminal may still be waiting for its answer, or a read for its input.
    runtime.shutdown_background();
    Ok(ExitCode::from(exit as u8))
}
