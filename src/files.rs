//! Writes files so that a reader never sees half of one.

use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::failure::{Failure, Result};

fn beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // The umask applies, as to any new file.
    tempfile::Builder::new().prefix(".tagsweep-").permissions(PermissionsExt::from_mode(0o666)).tempfile_in(folder)
}

/// A device or a pipe, such as `/dev/stdout`, which must be written to and not replaced.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) || path.starts_with("/dev")
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    let why =
        if error.kind() == io::ErrorKind::NotFound { "no such directory".into() } else { error.kind().to_string() };
    Failure::bad_input(format!("{} cannot be written: {why}", path.display()))
}

/// Refuses outputs that cannot be written, or that would replace an input or each other.
pub fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = &'a Path>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result {
    let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let mut taken: Vec<_> = inputs.into_iter().map(real).collect();
    for path in outputs {
        check_writable(path)?;
        if taken.contains(&real(path)) && !is_stream(path) {
            return Err(Failure::bad_input(format!(
                "{} is named for two purposes, and would be overwritten",
                path.display()
            )));
        }
        taken.push(real(path));
    }
    Ok(())
}

/// Fails before a long run, and not after it, if its report could not be saved.
pub fn check_writable(path: &Path) -> Result {
    match () {
        () if path.is_dir() => Err(unwritable(path, &io::ErrorKind::IsADirectory.into())),
        () if is_stream(path) => Ok(()),
        () => beside(path).map(drop).map_err(|error| unwritable(path, &error)),
    }
}

pub fn write(path: &Path, text: &str, replace: bool) -> Result {
    let attempt = || {
        if is_stream(path) {
            return std::fs::OpenOptions::new().append(true).open(path)?.write_all(text.as_bytes());
        }
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut file = beside(&path)?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        if replace { file.persist(path) } else { file.persist_noclobber(path) }.map(drop).map_err(|failed| failed.error)
    };
    attempt().map_err(|error| unwritable(path, &error))
}
