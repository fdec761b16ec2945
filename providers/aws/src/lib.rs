//! tagsweep's AWS provider: it lists, tags and deletes through the official SDK, and decides nothing.

#[macro_use]
mod call;

mod autoscaling;
mod cache;
mod cloudfront;
mod ec2;
mod efs;
mod elb;
mod fault;
mod handler;
mod iam;
mod index;
mod kinds;
mod look;
mod partition;
mod permissions;
mod provider;
mod rate_limits;
mod route53;
mod s3;
mod session;

pub use kinds::kinds;
pub use permissions::policy;
pub use session::Aws;
