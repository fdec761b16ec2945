//! What the audit trail is told of each change to the cloud.

use tagsweep_api::conventions::OwnTag;
use tagsweep_api::{Operation, Outcome, Problem, Resource};

use super::identity::Identity;
use super::reason::Reason;

/// One change to one resource.
pub struct Change<'a> {
    pub account: &'a str,
    pub caller: Option<&'a str>,
    pub cluster: &'a Identity,
    pub resource: &'a Resource,
    pub operation: &'a Operation,
    pub purpose: &'a Purpose,
}

/// Why a change is made.
#[derive(Clone, Debug)]
pub enum Purpose {
    /// It is a step of a plan, which has this reason for the resource's verdict.
    Step(Reason),
    /// The next delete destroys the evidence of whose the resource is, so it gets the cluster's tag.
    KeepEvidence,
    /// One of tagsweep's own tags is written or removed.
    OwnTag(OwnTag),
}

/// How far a change has come.
#[derive(Clone, Copy, Debug)]
pub enum Moment<'a> {
    /// The call is about to be made.
    Sending,
    Answered(&'a Outcome),
    /// The resource is found gone, after a delete in the background or together with another.
    Gone,
}

/// Keeps a record of every change.
pub trait Audit: Send + Sync {
    /// Returns once the record is out of the process. After one failure, every call fails.
    fn record(&self, change: &Change<'_>, moment: Moment<'_>) -> Result<(), Problem>;
}
