//! Azure: the provider, which calls Resource Manager and Microsoft Graph, and the conventions of the clusters there.
//!
//! | Module | Job |
//! |---|---|
//! | `credentials`, `routing` | Where tokens come from, and which way requests go |
//! | `api` | One call: hosts, rate limits, retries, and what an error means |
//! | `kinds`, `types` | What the engine is told of each kind, and Azure's type and API version for it |
//! | `listing`, `dns` | What a subscription holds, and how it is linked |
//! | `changes`, `pending`, `empty_group` | Deletes, the wait for them, and the check before a group's |
//! | `separation`, `tags` | The other changes |
//! | `checks` | The reads with which `doctor` checks endpoints and permissions |
//! | `conventions` | Tags, names and proofs. It makes no call |

mod api;
mod changes;
mod checks;
mod conventions;
mod credentials;
mod dns;
mod empty_group;
mod entry;
mod facts;
mod id;
mod item;
mod kinds;
mod listing;
mod locks;
mod pending;
mod permissions;
mod platform;
mod provider;
mod reads;
mod routing;
mod separation;
mod subscription;
mod tags;
mod tenant;
mod types;

pub use conventions::AzureConventions;
pub use platform::AzurePlatform;
