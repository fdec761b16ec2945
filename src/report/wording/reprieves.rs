//! Reprieves and notices.

use jiff::Timestamp;

use super::Words;
use crate::model::{FoundReprieve, NotADate, Reprieve};

impl Words {
    /// What follows "it is".
    pub fn reprieve(&self, Reprieve { until, by, reason }: &Reprieve) -> String {
        let by = by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
        let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        format!("kept until {until:.0}{by}{reason}")
    }

    pub(super) fn reprieve_or_tag(&self, reprieve: &FoundReprieve) -> String {
        match reprieve {
            Ok(reprieve) => self.reprieve(reprieve),
            Err(NotADate(found)) => format!("kept by the {} {found}, which cannot be read as a date", self.nouns.tag),
        }
    }

    /// Whose a cluster is and when it goes, to follow its ID.
    pub fn notice(&self, owner: Option<&str>, deadline: Timestamp) -> String {
        format!("(owner: {}) will be destroyed after {deadline:.0}", owner.unwrap_or("unknown"))
    }
}
