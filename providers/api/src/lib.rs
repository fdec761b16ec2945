//! What tagsweep's engine and a platform share.
//!
//! A platform has two halves. Its [`Provider`] makes the calls: it reports facts as [`Resource`]s, turns each reply
//! into an [`Outcome`], decides nothing and prints nothing. Its [`Conventions`] are pure: they say how clusters tag and
//! name things there. A [`Platform`] hands both to the engine.

mod checks;
pub mod conventions;
pub mod infra_id;
pub mod json;
mod kind;
mod outcome;
mod platform;
mod provider;
mod resource;
mod size;
mod tags;
pub mod text;

pub use checks::{EndpointCheck, Lack, Need, PermissionCheck};
pub use conventions::Conventions;
pub use kind::{Class, Kind};
pub use outcome::{Cause, Outcome, Problem};
pub use platform::{Platform, Rights, Settings};
pub use provider::{Access, Batch, Cloud, Endpoint, Gap, Listing, Operation, Provider, Scope, Search};
pub use resource::{Detail, Handle, Host, Id, Link, Relation, Resource, State, is_under};
pub use size::Size;
pub use tags::Tags;
