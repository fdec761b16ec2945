//! The program's contact with its process: arguments, signals and the exit code.

use std::process::ExitCode;

use clap::Parser;
use tagsweep::cli::{self, Cli, Surroundings};
use tagsweep::terminal::Terminal;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

fn main() -> std::io::Result<ExitCode> {
    let arguments = Cli::parse();
    let terminal = Terminal::standard();
    terminal.receive_traces();
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let exit = runtime.block_on(async {
        let cancel = on_signals()?;
        std::io::Result::Ok(cli::run(arguments, &Surroundings { terminal, cancel, simulated: None }).await)
    })?;
    // A question at the terminal may still be waiting for its answer.
    runtime.shutdown_background();
    Ok(ExitCode::from(exit as u8))
}

/// The first signal asks for a clean stop, and the second insists.
fn on_signals() -> std::io::Result<CancellationToken> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let token = CancellationToken::new();
    let cancel = token.clone();
    tokio::spawn(async move {
        loop {
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
            if cancel.is_cancelled() {
                std::process::exit(tagsweep::Exit::Interrupted as i32);
            }
            cancel.cancel();
        }
    });
    Ok(token)
}
