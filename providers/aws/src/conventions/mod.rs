//! How clusters tag and name things on AWS. Pure code: nothing here makes a call.

mod dns_rules;
mod external_dns;
mod input;
pub mod makers;
mod names;
mod nouns;
mod structure;
pub mod tags;

/// AWS's conventions. Each of the files beside this one implements a part of them.
pub struct AwsConventions;
