//! Reads an account, scope by scope. With `execute`, it is the only stage that calls the cloud.

mod control_plane;
mod lister;
mod polls;
mod protection;
mod records;
mod slots;
pub mod surroundings;
mod turns;

pub use control_plane::find_control_plane;
pub use lister::{Lister, Sharing};
pub use protection::Protections;
pub use records::{UnknownDomain, list_for_cluster};
pub use turns::RunTurns;
