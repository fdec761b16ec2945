//! The unattended reaper: assess every cluster of some accounts, then destroy those that are due, all at once.

mod account;
mod announce;
mod assess;
mod assessment;
mod basis;
mod doubt;
mod notice;
mod order;
mod reaper;
mod result;
mod rules;
mod saved;
mod sweep;
mod tagging;
#[cfg(test)]
mod tests;
mod turn;

pub use assessment::{Assessment, Doubt, Ground, Verdict};
pub use basis::Assignment;
pub use notice::{Announcer, Notice};
pub use reaper::Reaper;
pub use result::{AccountResult, ClusterResult, ReapResult};
pub use rules::{Rules, matches_id_or_name};
pub use saved::SavedPlan;
pub use turn::Options;
