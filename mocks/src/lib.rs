//! A simulated AWS that speaks the real wire protocols and can say what a run harmed or leaked.

pub mod accounts;
mod audit;
mod build;
mod config;
mod gate;
mod kind;
mod partition;
mod services;
mod sim;
#[cfg(test)]
mod tests;
mod transport;
mod wire;
mod world;

pub use audit::{Audit, Item, Snapshot};
pub use build::{Cluster, ClusterSpec, MadeBy, Network, Stage};
pub use config::{Config, Latency, Limits, Rate, Waits};
pub use gate::{Call, CallFault, Faults, Stats};
pub use kind::Kind;
pub use sim::Sim;
pub use transport::Server;
pub use wire::Service;
pub use world::{Protection, Tags, World};

/// The account that the access key `test` belongs to.
pub const ACCOUNT: &str = "123456789012";

/// The region that clusters are built in unless told otherwise.
pub const REGION: &str = "us-east-1";
