//! How clusters tag and name things on AWS. Pure code: nothing here makes a call.

mod input;
mod makers;
mod names;
mod nouns;
mod structure;
mod tags;

/// AWS's conventions. Each of the files beside this one implements a part of them.
pub struct AwsConventions;
