//! How each sort of object is read, changed and deleted. A delete reads its object again just before.

pub mod attributes;
pub mod drs;
pub mod folders;
pub mod machines;
pub mod policies;
pub mod tags;
pub mod volumes;

/// Keys and their values. A key may come more than once.
pub type Pairs = Vec<(String, String)>;

/// vCenter escapes `%`, `/` and `\` in the names of inventory objects as a URL does.
fn unescaped(name: &str) -> String {
    percent_encoding::percent_decode_str(name).decode_utf8_lossy().into_owned()
}
