//! What a reap writes on a cluster before it deletes the evidence, so that a later reap can finish the work.

use std::fmt;

use jiff::Timestamp;

use super::Maker;

/// Facts and no verdict, so that a later reap applies its own rules to them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reaping {
    /// When the tag was written.
    pub at: Timestamp,
    pub maker: Maker,
    /// When the cluster was made.
    pub created: Option<Timestamp>,
    /// The cluster's expiry date.
    pub expired: Option<Timestamp>,
}

impl Reaping {
    pub fn new(at: Timestamp, maker: Maker, created: Option<Timestamp>, expired: Option<Timestamp>) -> Reaping {
        Reaping { at, maker, created, expired }
    }

    /// Reads what `Display` writes. Unknown fields are passed over, so that a later release may add some.
    pub(super) fn parse(value: &str, makers: &[Maker]) -> Option<Reaping> {
        let field = |name: &str| value.split(' ').find_map(|field| field.strip_prefix(name)?.strip_prefix('='));
        let time = |name: &str| field(name)?.parse().ok();
        let made_by = field("made-by")?;
        let maker = *makers.iter().find(|maker| maker.name() == made_by)?;
        Some(Reaping::new(time("at")?, maker, time("created"), time("expired")))
    }
}

impl fmt::Display for Reaping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at={:.0} made-by={}", self.at, self.maker.name())?;
        if let Some(created) = self.created {
            write!(f, " created={created:.0}")?;
        }
        if let Some(expired) = self.expired {
            write!(f, " expired={expired:.0}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAKERS: &[Maker] = &[Maker::OPENSHIFT, Maker::UNKNOWN];

    #[test]
    fn it_reads_what_it_writes_and_nothing_else() {
        for value in [
            "at=2026-08-21T14:05:00Z made-by=unknown",
            "at=2026-08-21T14:05:00Z made-by=openshift created=2026-08-19T09:00:00Z expired=2026-08-20T09:00:00Z",
        ] {
            assert_eq!(Reaping::parse(value, MAKERS).unwrap().to_string(), value);
        }
        for value in ["true", "at=soon made-by=openshift", "at=2026-08-21T14:05:00Z", "at=2026-08-21T14:05Z made-by=x"]
        {
            assert_eq!(Reaping::parse(value, MAKERS), None, "{value}");
        }
    }
}
