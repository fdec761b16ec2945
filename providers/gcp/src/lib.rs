//! Google Cloud: the provider, which calls its REST APIs, and the conventions of the clusters there.
//!
//! | Module | Job |
//! |---|---|
//! | `api` | One call: credentials, quotas, retries, and what an error means |
//! | `compute`, `dns`, `filestore`, `iam`, `storage` | One service's listings and changes |
//! | `listing`, `relations` | A whole project's listing, and the links that no single resource states |
//! | `pending` | Deletes that Google has accepted and not finished |
//! | `checks` | The reads with which `doctor` checks endpoints and permissions |
//! | `conventions` | Labels, names and proofs. It makes no call |

mod api;
mod checks;
mod compute;
mod conventions;
mod dns;
mod facts;
mod filestore;
mod iam;
mod kinds;
mod labels;
mod listing;
mod path;
mod pending;
mod permissions;
mod platform;
mod project;
mod provider;
mod relations;
mod storage;

pub use conventions::GcpConventions;
pub use platform::GcpPlatform;
