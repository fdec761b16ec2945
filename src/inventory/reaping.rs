//! The tag `tagsweep/reaping`, by which a reap tells later ones what it knew before its deletes took the evidence.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use clap::ValueEnum;
use jiff::Timestamp;
use tagsweep_api::{Class, Resource};

use crate::identity::maker::Maker;
use crate::identity::marks;

/// A dying cluster still makes things, but not for longer than this.
const DYING: Duration = Duration::from_secs(3600);

/// Facts and no verdict, so that a later reap applies its own rules to them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reaping {
    /// When the tag was written.
    pub at: Timestamp,
    pub maker: Maker,
    pub created: Option<Timestamp>,
    pub expired: Option<Timestamp>,
}

impl Reaping {
    /// The latest on any of these, unless something newer shows that another cluster has taken the name. New data
    /// does not show that: anybody may take a snapshot.
    pub fn find(own: &[Arc<Resource>]) -> Option<Reaping> {
        let originals = || own.iter().filter(|resource| resource.custodian.is_none());
        let latest = originals().filter_map(|r| Reaping::parse(r.tag(marks::REAPING)?)).max_by_key(|found| found.at)?;
        let end = latest.at.checked_add(DYING).ok()?;
        let is_newer = |resource: &Resource| resource.created.is_some_and(|created| created > end);
        (!originals().any(|resource| resource.class != Class::Data && is_newer(resource))).then_some(latest)
    }

    fn parse(value: &str) -> Option<Reaping> {
        let field = |name: &str| value.split(' ').find_map(|field| field.strip_prefix(name)?.strip_prefix('='));
        Some(Reaping {
            at: field("at")?.parse().ok()?,
            maker: Maker::from_str(field("made-by")?, false).ok()?,
            created: field("created").and_then(|time| time.parse().ok()),
            expired: field("expired").and_then(|time| time.parse().ok()),
        })
    }
}

impl fmt::Display for Reaping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let maker = self.maker.to_possible_value().expect("every maker has a name");
        write!(f, "at={:.0} made-by={}", self.at, maker.get_name())?;
        self.created.map_or(Ok(()), |created| write!(f, " created={created:.0}"))?;
        self.expired.map_or(Ok(()), |expired| write!(f, " expired={expired:.0}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_what_it_writes_and_nothing_else() {
        for value in [
            "at=2026-08-21T14:05:00Z made-by=cluster-api",
            "at=2026-08-21T14:05:00Z made-by=openshift created=2026-08-19T09:00:00Z expired=2026-08-20T09:00:00Z",
        ] {
            assert_eq!(Reaping::parse(value).unwrap().to_string(), value);
        }
        assert_eq!(
            ["true", "at=soon made-by=openshift", "at=2026-08-21T14:05:00Z"].map(Reaping::parse),
            [None, None, None]
        );
    }
}
