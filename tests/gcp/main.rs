//! Every command on Google Cloud: the real provider against the simulator, under a paused clock.

mod destroy;
mod dns;
mod doctor;
mod faults;
mod find;
mod keeping;
mod mixed;
mod outputs;
#[path = "../properties/patient.rs"]
mod patient;
mod permissions;
#[path = "../properties/pin.rs"]
mod pin;
mod proofs;
#[path = "../properties/mod.rs"]
mod properties;
mod random;
mod reap;
mod support;
mod teams;
