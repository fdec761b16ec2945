//! The install directory's log and state, treated as `openshift-install` treats them. No link is followed.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::failure::{Failure, Result};
use crate::input::metadata::FILE_NAME;
use crate::model::Mode;
use crate::terminal::{Level, Terminal};

const LOG: &str = ".openshift_install.log";
const STATE: &str = ".openshift_install_state.json";
/// What the state file stands for. Without it they are somebody's copies, and stay.
const ASSETS: [(&str, &[&str]); 2] =
    [("auth", &["kubeconfig", "kubeadmin-password"]), ("tls", &["journal-gatewayd.crt", "journal-gatewayd.key"])];

/// A dry run changes nothing in the directory, so it keeps no log.
pub fn open_log(directory: &Path, terminal: &Terminal, mode: Mode) -> Result {
    if !directory.is_dir() {
        return Err(Failure::bad_input(format!("--dir {} is not a directory", directory.display())));
    }
    if mode == Mode::DryRun || !directory.join(FILE_NAME).exists() {
        return Ok(());
    }
    let path = directory.join(LOG);
    let opened = match path.symlink_metadata() {
        Ok(found) if !found.is_file() => Err(io::Error::other("it is a link, or not a plain file")),
        _ => fs::OpenOptions::new().create(true).append(true).open(&path),
    };
    match opened {
        Ok(file) => terminal.also_log_to(file),
        Err(error) => terminal.log(Level::Warn, &format!("not logging to {}: {error}", path.display())),
    }
    Ok(())
}

/// Makes the directory fit for another install. The cluster is gone by now, so a failure is only a warning.
pub fn clear(directory: &Path, terminal: &Terminal) {
    let remove = |path: &Path, remove: fn(&Path) -> io::Result<()>| match remove(path) {
        Ok(()) => terminal.log(Level::Debug, &format!("removed {}", path.display())),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::DirectoryNotEmpty) => {}
        Err(error) => terminal.log(Level::Warn, &format!("could not remove {}: {}", path.display(), error.kind())),
    };
    let remove_file = |path: &Path| remove(path, |path| fs::remove_file(path));
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".tfstate") || name.ends_with(".tfvars.json") {
            remove_file(&entry.path());
        }
    }
    remove(&directory.join(".clusterapi_output"), |path| fs::remove_dir_all(path));

    if directory.join(STATE).symlink_metadata().is_ok() {
        for (folder, names) in ASSETS.map(|(folder, names)| (directory.join(folder), names)) {
            if folder.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                names.iter().for_each(|name| remove_file(&folder.join(name)));
                remove(&folder, |path| fs::remove_dir(path));
            }
        }
        [FILE_NAME, STATE].iter().for_each(|name| remove_file(&directory.join(name)));
    }
}
