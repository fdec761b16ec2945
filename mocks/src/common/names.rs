//! Seeded draws: the random parts of names, and chances.

use fastrand::Rng;

/// The characters of a random part of a name.
pub const NAME_LETTERS: &str = "bcdfghjklmnpqrstvwxz2456789";
pub const HEX_DIGITS: &str = "0123456789abcdef";

pub fn random_text(rng: &mut Rng, letters: &str, length: usize) -> String {
    (0..length).map(|_| char::from(letters.as_bytes()[rng.usize(..letters.len())])).collect()
}

pub fn random_uuid(rng: &mut Rng) -> String {
    [8, 4, 4, 4, 12].map(|length| random_text(rng, HEX_DIGITS, length)).join("-")
}

pub fn one_in(rng: &mut Rng, count: u32) -> bool {
    rng.u32(..count) == 0
}
