//! The result of `list`, in each of its forms.

pub mod csv;
mod document;
pub mod html;
mod row;
pub mod text;

pub use document::{ClusterList, ClusterLists, SortKey, UnreadAccount};
pub use row::{Row, one_line};
