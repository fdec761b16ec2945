//! The reads with which `tagsweep doctor` checks the endpoints and the permissions.

pub mod endpoints;
mod needs;
pub mod permissions;
