//! The real commands, provider and SDK against the simulator, in this process and under a paused clock.

mod destroy;
mod dns;
mod endings;
mod find;
mod guards;
mod keeping;
mod killed;
mod permissions;
mod random;
mod reap;
mod reap_outputs;
mod support;
