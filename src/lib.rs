//! Destroys a Kubernetes or OpenShift cluster's cloud resources by their tags.
//!
//! Data flows one way, through stages that share only the plain data in `model`:
//!
//! ```text
//! input -> identity -> discover -> ownership -> plan -> execute -> report
//! ```
//!
//! `destroy` takes one cluster through them, past the `guards`. `inventory` and `reap` do so for whole accounts, and
//! `cli` is on top. `docs/architecture.md` follows one resource all the way.

pub mod cli;
mod destroy;
mod discover;
mod doctor;
mod execute;
mod failure;
mod files;
#[cfg(test)]
mod fixtures;
mod gaps;
mod guards;
mod identity;
pub mod input;
mod inventory;
mod limits;
mod model;
mod own_tags;
mod ownership;
mod plan;
mod platforms;
mod reap;
mod report;
pub mod terminal;
mod words;
mod writer;

pub use failure::{Exit, Failure};
