//! How clusters tag and name things in a vCenter. It makes no call.

pub mod description;
mod input;
pub mod keys;
pub mod names;
mod nouns;
mod proofs;
mod structure;

pub use input::VCENTER_SEPARATOR;

/// The conventions of the clusters on vSphere.
#[derive(Clone, Copy, Debug, Default)]
pub struct VsphereConventions;
