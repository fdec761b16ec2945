//! Writes files so that a reader never sees half of one.

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::failure::{Failure, Result};

/// A new file in the same folder, as private as the one that it is to replace.
fn beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let old = path.metadata().ok();
    // The umask applies, as to any new file.
    let mode = PermissionsExt::from_mode(if old.is_some() { 0o600 } else { 0o666 });
    let new = tempfile::Builder::new().prefix(".tagsweep-").permissions(mode).tempfile_in(folder)?;
    if let Some(old) = old {
        // Only root may give a file away, but its owner may still be allowed to keep the group.
        let _ = fchown(&new, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&new, None, Some(old.gid())));
        new.as_file().set_permissions(old.permissions())?;
    }
    Ok(new)
}

/// A copy of one of the process's streams, if the path leads to the same place. Opened anew, a file would be
/// written from two positions.
fn same_as(stream: BorrowedFd<'_>, path: &Path) -> Option<File> {
    let identity = |metadata: Metadata| (metadata.dev(), metadata.ino());
    let stream = File::from(stream.try_clone_to_owned().ok()?);
    (identity(stream.metadata().ok()?) == identity(path.metadata().ok()?)).then_some(stream)
}

fn standard_stream(path: &Path) -> Option<File> {
    same_as(io::stdout().as_fd(), path).or_else(|| same_as(io::stderr().as_fd(), path))
}

pub fn is_standard_output(path: &Path) -> bool {
    path != "/dev/null" && same_as(io::stdout().as_fd(), path).is_some()
}

/// A device, a pipe or an open descriptor, which must be written to and not replaced.
fn is_stream(path: &Path) -> bool {
    let is_special = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    let is_descriptor = path.exists() && (path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd"));
    is_special || is_descriptor || standard_stream(path).is_some()
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    let why =
        if error.kind() == io::ErrorKind::NotFound { "no such directory".into() } else { error.kind().to_string() };
    Failure::bad_input(format!("{} cannot be written: {why}", path.display()))
}

/// Refuses an output that cannot be written, or that would replace one of the run's other files.
pub fn check_output<'a>(path: &Path, others: impl IntoIterator<Item = &'a Path>) -> Result {
    check_writable(path)?;
    check_distinct(path, others)
}

/// Refuses a file that is to be written, and is also one of the run's other files.
pub fn check_distinct<'a>(path: &Path, others: impl IntoIterator<Item = &'a Path>) -> Result {
    let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    if others.into_iter().any(|other| real(other) == real(path)) && !is_stream(path) {
        return Err(Failure::bad_input(format!(
            "{} is named for two purposes, and would be overwritten",
            path.display()
        )));
    }
    Ok(())
}

/// Opens a file of lines to add to. A last line that a full disk has cut short is ended first.
pub fn open_to_append(path: &Path) -> Result<File> {
    let attempt = || {
        let mut file =
            standard_stream(path).map_or_else(|| OpenOptions::new().create(true).append(true).open(path), Ok)?;
        if !is_stream(path) && last_byte(path).is_some_and(|byte| byte != b'\n') {
            file.write_all(b"\n")?;
        }
        Ok(file)
    };
    attempt().map_err(|error| unwritable(path, &error))
}

fn last_byte(path: &Path) -> Option<u8> {
    let (file, mut byte) = (File::open(path).ok()?, [0]);
    file.read_exact_at(&mut byte, file.metadata().ok()?.len().checked_sub(1)?).ok().map(|()| byte[0])
}

/// Fails before a long run, and not after it, if its report could not be saved.
pub fn check_writable(path: &Path) -> Result {
    if path.is_dir() {
        return Err(unwritable(path, &io::ErrorKind::IsADirectory.into()));
    }
    if !is_stream(path) {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        beside(&real).map_err(|error| unwritable(path, &error))?;
    }
    Ok(())
}

/// What to do about a file that is there already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    Replace,
    Refuse,
}

pub fn write(path: &Path, text: &str, existing: Existing) -> Result {
    let attempt = || {
        if is_stream(path) {
            let stream = standard_stream(path).map_or_else(|| OpenOptions::new().append(true).open(path), Ok);
            return stream?.write_all(text.as_bytes());
        }
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut file = beside(&path)?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        let persisted = match existing {
            Existing::Replace => file.persist(path),
            Existing::Refuse => file.persist_noclobber(path),
        };
        persisted.map(drop).map_err(|failed| failed.error)
    };
    attempt().map_err(|error| unwritable(path, &error))
}
