//! Looks at an account, scope by scope, and indexes what it sees.

mod records;
mod scout;
mod view;

pub use records::look_for;
pub use scout::{Scout, Tick};
pub use view::{Look, Unlisted, View, World, place, scope_of};
