//! What `doctor` has found out about a set of credentials, and what each lack would cost.

use std::sync::Arc;

use serde::Serialize;
use tagsweep_api::{EndpointCheck, Lack, Problem, Resource, Rights};

use super::failed_listing::FailedListing;

/// What a lack does to a destroy, from the least to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Impact {
    /// A usual destroy still ends with 0. The lack gives a warning, or matters to an option or an unusual cluster.
    Limited,
    /// Something stays, or may.
    Incomplete,
    /// It deletes nothing.
    Stops,
}

/// A read that was tried, and failed.
#[derive(Clone, Debug)]
pub enum FailedRead {
    Listing {
        failure: FailedListing,
        /// Whether the reaper keeps every cluster until the user accepts the gap.
        holds_reaper: bool,
    },
    /// The enabled regions.
    Regions(Problem),
    /// The tags of these resources, which are of one kind.
    Tags(Vec<Arc<Resource>>),
    /// These resources, which have a cluster's tag in the tag index. Their service failed in the same way for each.
    Indexed(Vec<Arc<Resource>>),
}

/// What the platform said when it was asked about the permissions.
#[derive(Clone, Debug)]
pub struct Permissions {
    pub asked: usize,
    pub lacks: Vec<(Lack, Impact)>,
    pub limits: Vec<String>,
}

/// All the findings about one account.
#[derive(Clone, Debug)]
pub struct Diagnosis {
    pub account: String,
    pub caller: Option<String>,
    /// The one region that was checked, on a platform that lists each by itself.
    pub region: Option<String>,
    pub rights: Rights,
    pub endpoints: Vec<EndpointCheck>,
    pub failed_reads: Vec<(FailedRead, Impact)>,
    pub permissions: Result<Permissions, Problem>,
}

impl Diagnosis {
    /// The worst that is known. A permission that is only in doubt does not count.
    pub fn worst(&self) -> Option<Impact> {
        let missing = self.lacks().filter(|(lack, _)| lack.doubt.is_none()).map(|(_, impact)| *impact);
        self.failed_reads.iter().map(|(_, impact)| *impact).chain(missing).max()
    }

    /// Whether the platform has said yes or no to every permission.
    pub fn is_certain(&self) -> bool {
        self.permissions.is_ok() && self.lacks().all(|(lack, _)| lack.doubt.is_none())
    }

    pub fn lacks(&self) -> impl Iterator<Item = &(Lack, Impact)> {
        self.permissions.iter().flat_map(|permissions| &permissions.lacks)
    }
}
