//! The checks that stand between a plan and its first write. Each gives an `Abort`, or at most a warning.

mod account;
mod keep_tags;
mod late;
mod machines;
mod managed;
mod misnamed;
mod other_clusters;
mod region;
mod reprieve;
mod saved_plan;
#[cfg(test)]
mod tests;

pub use account::{check_not_in_other_account, connect};
pub use keep_tags::{Attendance, check_keep_tags, keep_tag_on_part};
pub use late::{misspelt_keep_tag, need_late_check, reprieve_tag};
pub use machines::{check_machines_are_owned, check_nodes_are_proved};
pub use managed::check_unmanaged;
pub use misnamed::check_not_misnamed;
pub use other_clusters::{conflicts, liveness, owns_anything, refusing_conflicts};
pub use region::check_region;
pub use reprieve::{Overrule, check_reprieve, reprieve_of};
pub use saved_plan::check_same_cluster;
