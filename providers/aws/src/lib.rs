//! tagsweep's AWS provider: it lists, tags and deletes through the official SDK, and decides nothing.

#[macro_use]
mod call;

mod autoscaling;
mod cloudfront;
mod ec2;
mod efs;
mod elb;
mod fault;
mod handler;
mod iam;
mod kinds;
mod listing;
mod partition;
mod permissions;
mod provider;
mod rate_limits;
mod route53;
mod s3;
mod session;
mod tag_cache;
mod tag_index;

pub use kinds::kinds;
pub use permissions::policy;
pub use session::Aws;
