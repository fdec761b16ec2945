//! A listing that failed. It may hide a keep tag, a machine or a leftover, so it is never taken for an empty one.

use tagsweep_api::{Cause, Gap, Id, Problem, Scope};

/// What `--accept-gap` calls the tag index.
pub const TAG_INDEX: &str = "tag-index";
/// The `what` of the gap when the enabled regions could not be listed, and its name for `--accept-gap`.
pub const REGIONS: &str = "regions";
/// The `what` of the gap when a zone's records could not be listed. It is also their kind's name.
pub const RECORDS: &str = "record";

/// What could not be listed, and where.
#[derive(Clone, Debug)]
pub struct FailedListing {
    pub scope: Scope,
    pub gap: Gap,
    /// The zone whose records were asked for.
    pub zone: Option<Id>,
}

impl FailedListing {
    pub fn new(scope: Scope, gap: Gap) -> FailedListing {
        FailedListing { scope, gap, zone: None }
    }

    pub fn problem(&self) -> &Problem {
        &self.gap.problem
    }

    pub fn is_permanent(&self) -> bool {
        is_permanent(self.problem())
    }

    pub fn is_denied(&self) -> bool {
        self.problem().cause == Cause::Denied
    }

    pub fn is_tag_index(&self) -> bool {
        self.gap.what == Gap::TAG_INDEX
    }

    pub fn is_global(&self) -> bool {
        matches!(self.scope, Scope::Zones | Scope::Identity)
    }

    pub fn region(&self) -> Option<&str> {
        match &self.scope {
            Scope::Region(region) | Scope::Presence(region) => Some(region),
            Scope::Zones | Scope::Identity => None,
        }
    }

    /// Its name for `--accept-gap`.
    pub fn name(&self) -> &'static str {
        if self.is_tag_index() { TAG_INDEX } else { self.gap.what }
    }

    /// Whether the user has agreed to do without it. A failure that may pass cannot be agreed to.
    pub fn is_accepted(&self, accepted_gaps: &[String]) -> bool {
        self.is_permanent() && accepted_gaps.iter().any(|name| name == self.name())
    }
}

/// Whether a read is denied or out of reach, and so will be missing every time, as opposed to failing now.
pub fn is_permanent(problem: &Problem) -> bool {
    matches!(problem.cause, Cause::Denied | Cause::Unsupported)
}
