//! Whether a service still runs a cluster's control plane. The service's tags outlive it, so only the service knows.

use tagsweep_api::Problem;

use super::ids::Region;

/// What the service said of one cluster.
#[derive(Clone, Debug)]
pub enum ControlPlane {
    /// It exists, in this region.
    In(Region),
    Gone,
    /// The service could not be asked in some region, and has it in none of the others.
    Unknown(Box<Problem>),
}
