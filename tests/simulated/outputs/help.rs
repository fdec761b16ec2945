//! Every command's `--help`, and the policies that `iam-policy` prints.

use clap::{Command, CommandFactory};
use tagsweep::cli::Cli;
use tagsweep_mocks::Sim;

use super::snapshot::*;
use crate::support::*;

const WIDTH: usize = 110;

/// Pins the help of the command that `words` name, and that of each command under it.
fn pin_help(command: &Command, words: &[&str]) {
    let line = [&["tagsweep"], words, &["--help"]].concat();
    let help = Cli::command().term_width(WIDTH).try_get_matches_from(line).unwrap_err();
    let name = [&["help"], words].concat().join("_").replace('-', "_");
    pin(&name, &transcript(help.exit_code(), &help.to_string(), ""));
    for subcommand in command.get_subcommands() {
        pin_help(subcommand, &[words, &[subcommand.get_name()]].concat());
    }
}

#[test]
fn every_commands_help() {
    pin_help(&Cli::command(), &[]);
}

#[tokio::test(start_paused = true)]
async fn the_policies() {
    pin_text("iam_policy_json", run(&Sim::default(), "iam-policy")).await;
    pin_text("iam_policy_read_only_json", run(&Sim::default(), "iam-policy --read-only")).await;
}
