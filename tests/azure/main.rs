//! Every command on Azure: the real provider against the simulator, under a paused clock.

mod destroy;
mod dns;
mod doctor;
mod faults;
mod find;
mod guards;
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
mod strangers;
mod support;
