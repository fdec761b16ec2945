//! The real binary, against the simulator and against moto on loopback.

mod azure;
mod browser;
mod credentials;
mod drop_in;
mod files;
mod gcp;
mod live_test;
mod moto;
mod network;
mod process;
mod signals;
mod support;
mod terminal;
mod vsphere;
mod webhook;
