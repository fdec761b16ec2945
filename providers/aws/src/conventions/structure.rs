//! How an AWS account is laid out. VPCs are its only containers, which is the default.

use tagsweep_api::conventions::{GlobalScope, StructureConventions};
use tagsweep_api::{Detail, Kind, Resource};

use super::AwsConventions;

impl StructureConventions for AwsConventions {
    fn kinds(&self) -> Vec<&'static Kind> {
        crate::kinds()
    }

    /// What is global is IAM, whose listing can take minutes in a large account.
    fn global_scope(&self) -> GlobalScope {
        GlobalScope::Peripheral
    }

    fn stands_alone(&self, kind: &str) -> bool {
        kind == "bucket"
    }

    /// A cluster's records are aliases for its load balancers' host names.
    fn addresses(&self, resource: &Resource) -> Vec<String> {
        match &resource.detail {
            Detail::Balancer { host } => vec![host.clone()],
            _ => Vec::new(),
        }
    }
}
