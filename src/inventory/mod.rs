//! Finds every cluster that has a trace in an account. `list`, `recover`, `reap` and `destroy --cluster` start here.

mod account;
mod clusters;
mod dangling;
mod matching;
pub mod orphans;
mod recover;
mod regions;
mod usage;

pub use account::Inventory;
pub use clusters::{found_again, home_among};
pub use matching::{Candidates, Fit, candidates, no_such_cluster};
pub use recover::{installer_warning, metadata, uuid_of};
pub use usage::usage_of;
