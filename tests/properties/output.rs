//! What a command printed, and how it ended.

use std::collections::BTreeMap;
use std::fmt;
use std::io::Write;
use std::sync::{Arc, Mutex};

use serde_json::Value;

/// Collects what a command writes to one stream.
#[derive(Clone, Default)]
pub struct Buffer(Arc<Mutex<Vec<u8>>>);

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Buffer {
    pub fn text(&self) -> String {
        String::from_utf8(self.0.lock().unwrap().clone()).unwrap()
    }
}

/// A finished command.
pub struct Output {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// Shortened for the message of a failing test.
impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let log: Vec<_> = self.err.lines().filter(|line| !line.contains(" deleted ")).collect();
        write!(f, "exit {}\n{}\n{:.6000}", self.code, log.join("\n"), self.out)
    }
}

impl Output {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self}"))
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Output {
        assert_eq!(self.code, code, "{self}");
        self
    }

    /// In the result or in an error, not merely in the log.
    #[track_caller]
    pub fn says(&self, words: &str) -> &Output {
        let errors = self.err.lines().filter(|line| !line.starts_with("20")).collect::<String>();
        assert!(self.out.contains(words) || errors.contains(words), "no \"{words}\" in {self}");
        self
    }

    /// The clusters of a reap's JSON, by their infra IDs.
    pub fn reaped_clusters(&self) -> BTreeMap<String, Value> {
        let report = self.json();
        let rows = items(&report["accounts"]).iter().flat_map(|account| items(&account["clusters"]));
        rows.map(|row| (row["infra_id"].as_str().unwrap().into(), row.clone())).collect()
    }
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}
