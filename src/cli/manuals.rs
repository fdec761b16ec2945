//! Shell completions and man pages, made from the flags' help.

use std::io;
use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::args::Cli;
use crate::failure::{Failure, Result};

/// What a man page's footer shows on the left.
const SOURCE: &str = concat!("tagsweep ", env!("CARGO_PKG_VERSION"));
/// The pages have no date, so that a build can be repeated. Left empty, the next field would take its place.
const NO_DATE: &str = " ";

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tagsweep", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

pub fn write_man_pages(directory: &Path) -> Result {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let written = std::fs::create_dir_all(directory).and_then(|()| write_pages_of(&command, directory));
    written.map_err(|error| Failure::bad_input(format!("{} cannot be written: {}", directory.display(), error.kind())))
}

fn write_pages_of(command: &clap::Command, directory: &Path) -> io::Result<()> {
    Man::new(command.clone()).date(NO_DATE).source(SOURCE).generate_to(directory)?;
    command.get_subcommands().try_for_each(|subcommand| write_pages_of(subcommand, directory))
}
