//! The vocabulary that tagsweep's engine and a cloud share.
//!
//! A provider reports facts as [`Resource`]s and turns each reply into an [`Outcome`].
//! It makes no decision about ownership and prints nothing.

mod kind;
mod outcome;
mod provider;
mod resource;
mod tags;

pub use kind::{Class, Kind};
pub use outcome::{Cause, Outcome, Problem};
pub use provider::{Access, Batch, Cloud, Endpoint, Gap, Listing, Operation, Provider, Scope, Search};
pub use resource::{Detail, Handle, Host, Id, Link, Relation, Resource, State, is_under};
pub use tags::Tags;
