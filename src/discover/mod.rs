//! Reads an account, scope by scope. With `execute`, it is the only stage that calls the cloud.

mod lister;
mod polls;
mod protection;
mod records;
mod slots;

pub use lister::{Lister, Sharing};
pub use protection::Protections;
pub use records::{UnknownDomain, list_for_cluster};
