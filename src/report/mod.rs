//! Shows results: as text, as JSON, and as files for other programs. It decides nothing.
//!
//! `wording` turns each of the model's reasons into a sentence. Each command has a document made of those sentences,
//! which is its JSON, and from which its other forms are made.

pub mod audit;
pub mod destroy;
pub mod doctor;
pub mod explain;
pub mod html;
pub mod json;
pub mod list;
pub mod orphans;
mod page;
pub mod reap;
pub mod recover;
mod usage;
mod wording;

pub use page::{Page, Tone};
pub use usage::UsageFields;
pub use wording::Words;
