//! Simulated clouds that can say what a run harmed or leaked.
//!
//! [`common`] is what the simulators of all platforms share. [`aws`] is the simulated AWS, whose items are also
//! exported here. [`gcp`] is the simulated Google Cloud, [`azure`] the simulated Azure, and [`vsphere`] the
//! simulated vCenters.

pub mod aws;
pub mod azure;
pub mod common;
pub mod gcp;
pub mod vsphere;

pub use aws::{
    ACCOUNT, Audit, Call, CallFault, Cluster, ClusterSpec, Config, Faults, Item, Kind, KopsDns, Latency, Limits,
    MadeBy, Network, Protection, REGION, Rate, Server, Service, Sim, Snapshot, Stage, Stats, Tags, Waits, World,
    accounts,
};
