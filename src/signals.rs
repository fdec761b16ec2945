//! Turns signals into a request to stop, and ends the process if that request is not met.

use std::time::Duration;

use futures::future::select_all;
use tagsweep::Exit;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

/// Signals within this time are one request: `timeout` signals the command and then its process group.
const SAME_REQUEST: Duration = Duration::from_secs(1);
/// How long a clean stop may take. A write to a pipe that nobody reads would take for ever.
const LONGEST_STOP: Duration = Duration::from_secs(8);

/// The first signal asks for a clean stop, and a later one insists. It has a thread of its own, which nothing blocks.
pub fn watch() -> std::io::Result<CancellationToken> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut signals = {
        let _context = runtime.enter();
        let hangup = Some(SignalKind::hangup()).filter(|_| !may_ignore_hangup());
        let kinds = [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup);
        kinds.map(signal).collect::<Result<Vec<_>, _>>()?
    };
    let token = CancellationToken::new();
    let cancel = token.clone();
    std::thread::spawn(move || {
        runtime.block_on(async {
            next(&mut signals).await;
            let asked = Instant::now();
            cancel.cancel();
            loop {
                let is_overdue = timeout_at(asked + LONGEST_STOP, next(&mut signals)).await.is_err();
                let is_another_request = asked.elapsed() >= SAME_REQUEST;
                if is_overdue || is_another_request {
                    break;
                }
            }
        });
        std::process::exit(Exit::Interrupted as i32);
    });
    Ok(token)
}

async fn next(signals: &mut [Signal]) {
    select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
}

/// `nohup` has the process ignore SIGHUP, which a handler would undo. Only Linux tells, so elsewhere it is left alone.
fn may_ignore_hangup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    // SIGHUP is signal 1, and so the lowest bit.
    ignored.is_none_or(|mask| mask & 1 == 1)
}
