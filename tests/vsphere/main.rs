//! Every command on vSphere: the real provider against the simulator, under a paused clock.

mod destroy;
mod disks;
mod doctor;
mod find;
mod keeping;
mod outputs;
#[path = "../properties/patient.rs"]
mod patient;
mod permissions;
#[path = "../properties/pin.rs"]
mod pin;
#[path = "../properties/mod.rs"]
mod properties;
mod random;
mod reap;
mod sessions;
mod strangers;
mod support;
