//! Keeps the secrets inside the SDK's types out of logs and panics.

use std::fmt;
use std::ops::Deref;

/// A value whose own `Debug` shows a secret, and which `secrecy` cannot hold. The SDK's configuration and profiles
/// show the whole credentials file, and its providers show an access key's ID or a role's external ID.
#[derive(Clone)]
pub struct Redacted<T>(T);

impl<T> Redacted<T> {
    pub fn new(value: T) -> Redacted<T> {
        Redacted(value)
    }
}

impl<T> Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> fmt::Debug for Redacted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[REDACTED]")
    }
}

#[cfg(test)]
mod tests {
    use super::Redacted;

    #[test]
    fn the_value_can_be_used_but_is_not_printed() {
        let secret = Redacted::new("hunter2");
        assert_eq!(secret.len(), 7);
        assert_eq!(format!("{secret:?} {secret:#?}"), "[REDACTED] [REDACTED]");
    }
}
