//! Two simulated vCenters that speak the core SOAP API, CNS, PBM and the tags' REST API. The request's host picks one.

pub mod accounts;
mod audit;
mod build;
mod gate;
mod kind;
mod services;
mod sim;
#[cfg(test)]
mod tests;
mod wire;
mod world;

pub use build::{Cluster, ClusterSpec, Folders, Machines, OnDestroy};
pub use kind::Kind;
pub use wire::Service;
pub use world::World;

use crate::common;
pub use crate::common::{CallFault, Faults, Server, Snapshot, Tags};

/// The handle on the simulated vCenters.
pub type Sim = common::Sim<World>;
/// The record of one call. Its account and region are the vCenter. Its action is like `Destroy_Task` or `tag.get`.
pub type Call = common::Call<Service, ()>;
/// The totals over the calls to the vCenters.
pub type Stats = common::Stats<Service>;
/// What a run did to the simulated vCenters.
pub type Audit = common::Audit<Kind>;
/// A resource in an audit. Its id begins with its vCenter's host name.
pub type Item = common::Item<Kind>;

/// The first vCenter. It also answers for any unknown host.
pub const VCENTER: &str = "vcenter.example.com";
pub const SECOND_VCENTER: &str = "vcenter2.example.com";
/// The user of both vCenters.
pub const USER: &str = "installer@vsphere.local";

const VCENTERS: [&str; 2] = [VCENTER, SECOND_VCENTER];

/// The user's password. It has characters that are special in XML, in URLs and in Basic authentication.
pub fn password(vcenter: &str) -> &'static str {
    if vcenter == SECOND_VCENTER { "0ther&<:/@Pw2" } else { "s3cret&<:/@Pw1" }
}
