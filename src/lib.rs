//! Destroys a Kubernetes or OpenShift cluster's cloud resources by their tags.
//!
//! This library exists for the binary and its tests. The command line is the stable interface.

pub mod cli;
mod destroy;
mod discover;
mod execute;
mod failure;
mod files;
mod gaps;
mod guards;
mod identity;
pub mod input;
mod inventory;
mod ownership;
mod plan;
mod protection;
mod reap;
mod report;
pub mod terminal;
mod words;

pub use failure::{Exit, Failure};
