//! A reap's result, in each of its forms.

mod document;
pub mod html;
pub mod junit;
pub mod metrics;
pub mod text;
pub mod webhook;

pub use document::ReapReport;
