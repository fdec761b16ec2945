//! The reads with which `tagsweep doctor` checks the endpoints and the permissions.

pub mod endpoints;

pub mod permissions;
