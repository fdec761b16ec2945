//! A toy second platform, on which the engine destroys, lists and reaps without knowing of it.
//!
//! It is unlike AWS wherever it can be. It has projects and labels, and a folder is what contains things. Disks and
//! networks are global, only its name proves a network, records hold addresses, and `metadata.json` has no identifier.
//!
//! `conventions` and `provider` are what a real platform has under `providers/`; `world` and `build` are its simulator.

mod build;
mod conventions;
mod destroy;
mod find;
#[path = "../properties/mod.rs"]
mod properties;
mod provider;
mod random;
mod reap;
mod support;
mod world;
