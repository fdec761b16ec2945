//! tagsweep's AWS provider: it lists, tags and deletes through the official SDK, and decides nothing.
//!
//! `session` opens an account, and `provider` answers the engine's requests for it. Each request goes to the
//! `handler::Handler` of a kind, which is one file, in its service's folder if it has one, and one line in `kinds`. A handler makes
//! its calls with `send!` and `pages!`, from `call`, and `fault` says what a failed one means.
//!
//! `conventions` is the pure half: how clusters tag and name things on AWS. `platform` hands both halves to the engine.

#[macro_use]
mod call;

mod arn;
mod autoscaling;
mod checks;
mod cloudfront;
mod cloudtrail;
mod conventions;
mod ec2;
mod efs;
mod eks;
mod elb;
mod eventbridge;
mod fault;
mod handler;
mod iam;
mod kinds;
mod kms;
mod listing;
mod logs;
mod lookup;
mod partition;
mod permissions;
mod platform;
mod pricing;
mod provider;
mod rate_limits;
mod rds;
mod route53;
mod s3;
mod secrets_manager;
mod session;
mod sqs;
mod ssm;
mod tag_cache;
mod tag_index;

pub use kinds::kinds;
pub use permissions::policy;
pub use platform::AwsPlatform;
pub use session::Aws;
