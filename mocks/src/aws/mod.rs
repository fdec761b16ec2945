//! A simulated AWS that speaks the real wire protocols, so that the real SDK runs against it.

pub mod accounts;
mod audit;
mod build;
mod config;
mod gate;
mod kind;
mod partition;
#[cfg(feature = "aws")]
mod sdk_client;
mod services;
mod sim;
#[cfg(test)]
mod tests;
mod wire;
mod world;

pub use build::{Cluster, ClusterSpec, KopsDns, MadeBy, Network, Stage};
pub use config::{Config, Latency, Limits, Waits};
pub use gate::Caller;
pub use kind::Kind;
pub use wire::Service;
pub use world::{Protection, World};

use crate::common;
pub use crate::common::{CallFault, Faults, Rate, Server, Snapshot, Tags};

/// The handle on a simulated AWS.
pub type Sim = common::Sim<World>;
/// The record of one call to AWS.
pub type Call = common::Call<Service, Caller>;
/// The totals over the calls to AWS.
pub type Stats = common::Stats<Service>;
/// What a run did to a simulated AWS.
pub type Audit = common::Audit<Kind>;
/// A resource in an audit. Its id is an EC2 or EFS id, an ARN, a bucket's name, a bare zone id, or a record's
/// `ZONE name. TYPE`.
pub type Item = common::Item<Kind>;

/// The account that the access key `test` belongs to.
pub const ACCOUNT: &str = "123456789012";

/// The region that clusters are built in unless told otherwise.
pub const REGION: &str = "us-east-1";
