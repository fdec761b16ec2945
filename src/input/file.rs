//! Reads a small text file, however it was saved.

use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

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

/// Takes UTF-8 and UTF-16, with or without a byte-order mark, and else Windows' Latin code page.
pub fn decode(bytes: &[u8]) -> std::result::Result<String, String> {
    let (encoding, skip) = match (Encoding::for_bom(bytes), bytes) {
        (Some(marked), _) => marked,
        (None, [1..=255, 0, ..]) => (UTF_16LE, 0),
        (None, [0, 1..=255, ..]) => (UTF_16BE, 0),
        _ if std::str::from_utf8(bytes).is_ok() => (encoding_rs::UTF_8, 0),
        _ => (WINDOWS_1252, 0),
    };
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[skip..]);
    // DOS ended a file with Ctrl-Z.
    let text = text.as_deref().map(|text| text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}'));
    match text.filter(|text| !text.contains('\0')) {
        Some(text) if text.trim().is_empty() => Err("is empty".into()),
        Some(text) => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
        None => Err("is not a text file in UTF-8 or UTF-16".into()),
    }
}
