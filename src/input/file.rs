//! Reads a small text file, however it was saved.

use std::io::Read;
use std::path::Path;

use crate::failure::{Failure, Result};

pub const MEBIBYTE: u64 = 1 << 20;

pub fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

/// `-` is standard input.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let source: std::io::Result<Box<dyn Read>> = if path == "-" {
        Ok(Box::new(std::io::stdin()))
    } else {
        std::fs::File::open(path).map(|file| Box::new(file) as _)
    };
    let name = name(path);
    source.and_then(|source| source.take(limit + 1).read_to_end(&mut bytes)).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => Failure::bad_input(format!("{name} does not exist")),
        kind => Failure::bad_input(format!("{name} cannot be read: {kind}")),
    })?;
    if bytes.len() as u64 > limit {
        return Err(Failure::bad_input(format!("{name} is larger than the limit of {} MiB", limit / MEBIBYTE)));
    }
    Ok(bytes)
}

/// Reads UTF-8, or what a byte-order mark says. A byte that cannot be read becomes U+FFFD, which does no harm in a
/// comment, and which each reader refuses in a value.
pub fn decode(bytes: &[u8]) -> std::result::Result<String, String> {
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    // Joining files leaves a second mark, and DOS ended a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    if text.contains('\0') {
        return Err("it is not a text file in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8".into());
    }
    if text.trim().is_empty() {
        return Err("it is empty".into());
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
