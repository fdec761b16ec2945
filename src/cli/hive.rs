//! `tagsweep aws-tag-deprovision`: the command line that Hive gives its deprovision pods.

use clap::Args;

use super::args::{DestroyArgs, region};
use super::destroy::identity_of_tags;
use crate::failure::{Failure, Result};
use crate::input;

/// Hive passes every flag, and an empty value for what it does not know.
#[derive(Debug, Args)]
pub struct HiveArgs {
    /// Delete what has any of these tags
    #[arg(value_name = "KEY=VALUE", required = true)]
    tags: Vec<String>,
    /// The cluster's region
    #[arg(long, default_value = "us-east-1", value_parser = region)]
    region: String,
    /// The cluster's domain, or its base domain; may be empty
    #[arg(long, value_name = "DOMAIN", default_value = "", hide_default_value = true)]
    cluster_domain: String,
    /// The role to assume for a private zone in another account; may be empty
    #[arg(long, value_name = "ARN", default_value = "", hide_default_value = true)]
    hosted_zone_role: String,
    /// Ignored: Hive only watches this directory, to restart when its credentials change
    #[arg(long, value_name = "DIR")]
    creds_dir: Option<String>,
    /// Show the plan and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl HiveArgs {
    /// It never asks, so it takes only tags that each name one cluster.
    pub fn into_destroy(self) -> Result<DestroyArgs> {
        if !self.dry_run && !identity_of_tags(&self.tags)?.names_a_cluster() {
            return Err(Failure::refused("this command never asks, and not all of these tags name a cluster")
                .remedy("See the plan with --dry-run, then use `tagsweep destroy --tag ... --yes`."));
        }
        let checked = |flag: &str, text: &str, check: fn(&str) -> std::result::Result<String, String>| {
            let given = Some(text.trim()).filter(|text| !text.is_empty());
            given.map(check).transpose().map_err(|why| Failure::bad_input(format!("{flag} {text} {why}")))
        };
        Ok(DestroyArgs {
            cluster_domain: checked("--cluster-domain", &self.cluster_domain, input::domain)?,
            hosted_zone_role: checked("--hosted-zone-role", &self.hosted_zone_role, input::role)?,
            tag: self.tags,
            region: Some(self.region),
            dry_run: self.dry_run,
            yes: true,
            ..DestroyArgs::default()
        })
    }
}
