//! One cluster's destruction, through all the stages: list, decide, check the guards, then show the plan or delete.

mod destroyer;
mod result;

pub use destroyer::{Checked, Destroyer, GlobalListing, Managed};
