//! What a run tells while it goes.

use tagsweep_api::Resource;

use super::ids::InfraId;
use super::result::ClusterOutcome;
use super::step_failure::StepFailure;
use super::target::Target;

/// Where a resource that is to be deleted stands, for a display of progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// In no plan.
    Unknown,
    Queued,
    Going,
    Gone,
    Stays,
}

/// Something that is worth a line in the log.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    WillRetry(&'a Resource, &'a StepFailure),
    GaveUp(&'a Resource, &'a StepFailure),
    /// The reaper begins to destroy one of its clusters.
    ClusterBegun(&'a Target),
    /// The reaper is done with one of its clusters.
    ClusterEnded(&'a InfraId, ClusterOutcome),
}

/// Whoever shows a run. It is only told, and cannot change anything.
pub trait Observer: Send + Sync {
    /// A resource that is to be deleted has moved on.
    fn moved(&self, resource: &Resource, from: Stage, to: Stage);

    fn event(&self, event: Event<'_>);
}
