//! Serves a ready-made account on loopback, and audits it when told to stop.
//!
//! It is an example and not a binary, since `cargo install --git` refuses to choose between two packages with binaries.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, ValueEnum};
use tagsweep_mocks::common::{self, Audited, Sim, Wire};
use tagsweep_mocks::{aws, azure, gcp, vsphere};
use tokio::signal::unix::{SignalKind, signal};

const METADATA: &str = "metadata.json";

/// A simulated cloud account. Prints its URL; use the access key or token `test`. Prints an audit on SIGINT or SIGTERM.
#[derive(Parser)]
struct Arguments {
    #[arg(help = names_help())]
    name: String,
    #[arg(long, value_enum, default_value_t = Platform::Aws)]
    platform: Platform,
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
    /// The part of AWS's rate limits that the floor may use, as tagsweep's --rate-share
    #[arg(long, default_value_t = 1.0)]
    rate_share: f64,
    /// At the end, write to this file when each action was called
    #[arg(long)]
    profile: Option<PathBuf>,
    /// Lets a deleted NAT gateway be deleted again, where the default answer is NatGatewayNotFound
    #[arg(long)]
    idempotent_nat_delete: bool,
}

/// The cloud to simulate.
#[derive(Clone, Copy, ValueEnum)]
enum Platform {
    Aws,
    Gcp,
    Azure,
    Vsphere,
}

fn names_help() -> String {
    let (aws, gcp) = (aws::accounts::NAMES.join(", "), gcp::accounts::NAMES.join(", "));
    let (azure, vsphere) = (azure::accounts::NAMES.join(", "), vsphere::accounts::NAMES.join(", "));
    format!("What the account holds. On aws: {aws}. On gcp: {gcp}. On azure: {azure}. On vsphere: {vsphere}")
}

fn exit_for_unknown(name: &str) -> ! {
    Arguments::command().error(ErrorKind::InvalidValue, format!("invalid value '{name}'\n{}", names_help())).exit()
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let Arguments { ref name, platform, size, scale, idempotent_nat_delete, .. } = arguments;
    ensure!((0.0..=1000.0).contains(&scale), "--scale must be between 0 and 1000");
    ensure!(arguments.rate_share > 0.0 && arguments.rate_share <= 1.0, "--rate-share must be above 0, and at most 1");
    ensure!(size != Some(0), "--size must be at least 1");
    match platform {
        Platform::Aws => {
            let config = aws::Config { idempotent_nat_delete, ..aws::Config::scaled(scale) };
            let account = aws::accounts::named(name, config, size).unwrap_or_else(|| exit_for_unknown(name));
            let (sim, going) = (&account.sim, account.going());
            serve(
                &arguments,
                sim,
                &going,
                |_| vec![(METADATA, account.target().metadata())],
                sim.floor_at(&going, arguments.rate_share),
            )
            .await
        }
        Platform::Gcp => {
            let account = gcp::accounts::named(name, scale, size).unwrap_or_else(|| exit_for_unknown(name));
            let (sim, going) = (&account.sim, account.going());
            serve(&arguments, sim, &going, |_| vec![(METADATA, account.target().metadata())], sim.floor(&going)).await
        }
        Platform::Azure => {
            let account = azure::accounts::named(name, scale, size).unwrap_or_else(|| exit_for_unknown(name));
            let (sim, going) = (&account.sim, account.going());
            serve(&arguments, sim, &going, |_| vec![(METADATA, account.target().metadata())], sim.floor(&going)).await
        }
        Platform::Vsphere => {
            let account = vsphere::accounts::named(name, scale, size).unwrap_or_else(|| exit_for_unknown(name));
            let (sim, going) = (&account.sim, account.going());
            let files = |url: &str| {
                let (user, password) = (vsphere::USER, vsphere::password(vsphere::VCENTER));
                let variables = format!("export GOVC_URL={url} GOVC_USERNAME='{user}' GOVC_PASSWORD='{password}'\n");
                vec![(METADATA, account.target().metadata_on_loopback(url)), ("govc.env", variables)]
            };
            serve(&arguments, sim, &going, files, sim.floor(&going)).await
        }
    }
}

/// Writes the files for the server's URL, answers requests until a signal comes, and prints the audit.
async fn serve<W: Audited + Wire>(
    Arguments { port, dir, profile, .. }: &Arguments,
    sim: &Sim<W>,
    going: &[&W::Cluster],
    files: impl FnOnce(&str) -> Vec<(&'static str, String)>,
    floor: Duration,
) -> Result<()> {
    let server = sim.serve(*port).await.with_context(|| format!("cannot listen on port {port}"))?;
    for (name, text) in files(&server.url()) {
        let path = dir.join(name);
        (std::fs::create_dir_all(dir).and_then(|()| std::fs::write(&path, text)))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }

    let before = sim.snapshot();
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    println!("{}", server.url());
    tokio::select! {
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    if let Some(path) = profile {
        std::fs::write(path, common::profile(&sim.calls()))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    println!("audit: {}", sim.audit(&before, going));
    println!("stats: {}", sim.stats());
    println!("floor: {:.1} s", floor.as_secs_f64());
    Ok(())
}
