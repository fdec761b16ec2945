//! The real commands, provider and SDK against the simulator, in this process and under a paused clock.

mod aws_rules;
mod consent;
mod destroy;
mod dns;
mod doctor;
mod endings;
mod faults;
mod find;
mod first_listing;
mod fleet;
mod guards;
mod keeping;
mod killed;
mod leftovers;
mod look_alikes;
mod makers;
mod outputs;
#[path = "../properties/patient.rs"]
mod patient;
mod permissions;
#[path = "../properties/mod.rs"]
mod properties;
mod random;
mod reap;
mod reap_doubt;
mod reap_nights;
mod reap_outputs;
mod released_files;
mod services;
mod support;
mod teams;
