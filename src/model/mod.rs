//! The plain data that the stages share. Nothing here makes a call or words a message.
//!
//! In the order in which a run comes by them: a [`Target`] says which cluster is meant, [`Listings`] hold what the
//! account has, [`Ownership`] gives each resource a [`Verdict`] and a [`Reason`], a [`Plan`] orders the steps, and a
//! [`DestroyResult`] says what became of each. A [`Blocker`], a [`Warning`] or an [`Abort`] says what stood in the way.

mod abort;
mod audit;
mod blocker;
mod cluster;
mod consent;
mod control_plane;
mod dates;
mod diagnosis;
mod event;
mod failed_listing;
mod identity;
mod ids;
mod index;
mod keep_tag;
mod listings;
pub mod marks;
mod ownership;
mod plan;
mod reason;
mod reprieve;
mod result;
mod run_facts;
mod step_failure;
mod target;
mod usage;
mod warning;

pub use abort::{Abort, Conflict, Management, NoSuchCluster, RegionDoubt, UnownedMachine};
pub use audit::{Audit, Change, Moment, Purpose};
pub use blocker::{Blocker, BlockerCause, FlagRemedy, Remedy, Standing};
pub use cluster::{Cluster, Condition};
pub use consent::Consent;
pub use control_plane::ControlPlane;
pub use dates::{BirthSource, NotADate};
pub use diagnosis::{Diagnosis, FailedRead, Impact, Permissions};
pub use event::{Event, Observer, Stage};
pub use failed_listing::{FailedListing, RECORDS, REGIONS, TAG_INDEX, is_permanent};
pub use identity::Identity;
pub use ids::{BlockerId, ClusterIndex, EntryId, IdVec, InfraId, Region, StepId, Tick};
pub use index::Index;
pub use keep_tag::{NearMiss, TagPattern};
pub use listings::{Listings, ScopeListing, scope_of};
pub use ownership::{Decision, Evidence, Ownership, Proof, Verdict};
pub use plan::{Blockage, Gate, Method, Phase, Plan, Step, Until};
pub use reason::Reason;
pub use reprieve::{FoundReprieve, Reprieve};
pub use result::{Action, ClusterOutcome, DestroyResult, Item, ItemStatus, JSON_VERSION, Mode, Outcome, Overview};
pub use run_facts::{Liveness, RunFacts};
pub use step_failure::{StepFailure, Stop};
pub use target::{Command, Extent, Protection, Target};
pub use usage::{Owner, OwnerSource, Usage, UsageQuery};
pub use warning::{Emptied, LookAlike, Warning};
