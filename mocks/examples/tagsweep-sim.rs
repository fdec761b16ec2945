//! Serves a ready-made account on loopback, and audits it when told to stop.
//!
//! It is an example and not a binary, since `cargo install --git` refuses to choose between two packages with binaries.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use clap::builder::PossibleValuesParser;
use tagsweep_mocks::{Config, accounts};
use tokio::signal::unix::{SignalKind, signal};

/// A simulated AWS account. Prints its URL; use the access key `test`. Prints an audit on SIGINT or SIGTERM.
#[derive(Parser)]
struct Arguments {
    #[arg(value_parser = PossibleValuesParser::new(accounts::NAMES))]
    name: String,
    /// The number of nodes, roles, versions or clusters
    #[arg(long)]
    size: Option<usize>,
    /// Multiplies every wait; 0 makes everything instant
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// 0 picks a free port
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// Where to write metadata.json
    #[arg(long, default_value = ".")]
    dir: PathBuf,
    /// Lets a deleted NAT gateway be deleted again, where the default answer is NatGatewayNotFound
    #[arg(long)]
    idempotent_nat_delete: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let Arguments { name, size, scale, port, dir, idempotent_nat_delete } = Arguments::parse();
    ensure!((0.0..=1000.0).contains(&scale), "--scale must be between 0 and 1000");
    ensure!(size != Some(0), "--size must be at least 1");
    let config = Config { idempotent_nat_delete, ..Config::scaled(scale) };
    let account = accounts::named(&name, config, size).context("no such account")?;
    let (sim, going) = (&account.sim, account.going());
    let path = dir.join("metadata.json");
    (std::fs::create_dir_all(&dir).and_then(|()| std::fs::write(&path, account.target().metadata())))
        .with_context(|| format!("cannot write {}", path.display()))?;

    let (before, floor) = (sim.snapshot(), sim.floor(&going));
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let server = sim.serve(port).await.with_context(|| format!("cannot listen on port {port}"))?;
    println!("{}", server.url());
    tokio::select! {
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    println!("audit: {}", sim.audit(&before, &going));
    println!("stats: {}", sim.stats());
    println!("floor: {:.1} s", floor.as_secs_f64());
    Ok(())
}
