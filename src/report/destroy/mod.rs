//! A destroy's plan or result, in each of its forms.

mod document;
pub mod graph;
pub mod html;
mod plan;
mod sections;
pub mod text;

pub use document::Report;
pub use sections::{Length, blockers};
