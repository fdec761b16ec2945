//! vSphere: the provider, which calls one or several vCenters, and the conventions of the clusters there.
//!
//! | Module | Job |
//! |---|---|
//! | `address`, `login` | Where a vCenter is, and as whom to log in |
//! | `api` | One call: SOAP and REST, sessions, retries, tasks, and what a fault means |
//! | `objects` | How each sort of object is read, changed and deleted |
//! | `listing` | What was read, as the engine's resources and their links |
//! | `checks` | The reads with which `doctor` checks endpoints and permissions |
//! | `conventions` | Tags, names and proofs. It makes no call |

mod address;
mod api;
mod checks;
mod conventions;
mod facts;
mod kinds;
mod listing;
mod login;
mod objects;
mod pending;
mod permissions;
mod platform;
mod provider;
mod vcenter;

pub use conventions::VsphereConventions;
pub use platform::VspherePlatform;
