//! Snapshots of whole outputs, so that any change to what a person or a program reads shows in review.
//!
//! `INSTA_UPDATE=always cargo test --test simulated outputs::` writes them again. Those whose names end in `_json`
//! hold released JSON, in which only sentences may change and fields be added.

mod doctor;
mod endings;
mod find;
mod help;
mod incomplete;
mod input;
mod plans;
mod reap;
mod refusals;
mod scenes;
mod snapshot;
