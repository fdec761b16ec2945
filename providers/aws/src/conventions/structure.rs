//! How an AWS account is laid out. VPCs are its only containers, which is the default.

use tagsweep_api::conventions::{GlobalScope, StructureConventions};
use tagsweep_api::{Detail, Id, Kind, Resource, Size};

use super::AwsConventions;
use crate::cloudfront::distribution;
use crate::ec2::instance::InstanceDetails;
use crate::ec2::nat_gateway;
use crate::ec2::volume::VolumeDetails;
use crate::s3::bucket::BucketUse;
use crate::{kinds, kms, logs, rds};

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

    fn size_of(&self, resource: &Resource) -> Size {
        if let Some(instance) = resource.handle::<InstanceDetails>() {
            Size::of_machine(instance.vcpus)
        } else if let Some(volume) = resource.handle::<VolumeDetails>() {
            Size::of_disk(volume.gib)
        } else if *resource.kind == nat_gateway::TYPE.kind {
            Size::of_gateway()
        } else {
            Size::default()
        }
    }

    fn include_value_of(&self, kind: &Kind) -> Option<&'static str> {
        if kind.service == rds::SERVICE {
            Some(rds::instance::TYPE.kind.name)
        } else {
            (*kind == kms::TYPE.kind).then_some(kms::TYPE.kind.name)
        }
    }

    fn is_kept_with(&self, kind: &str, named: &str) -> bool {
        let mut found_by_index = kinds::found_by_index().map(|handler| &handler.resource_type().kind);
        let Some(kind) = found_by_index.find(|known| known.name == kind) else { return false };
        named == Kind::OTHER || self.include_value_of(kind) == Some(named)
    }

    /// Log agents create a missing group.
    fn is_remade_by_machines(&self, kind: &Kind) -> bool {
        *kind == logs::TYPE.kind
    }

    fn is_deleted_in_stages(&self, kind: &Kind) -> bool {
        *kind == distribution::TYPE.kind
    }

    fn obstructed_by<'a>(&self, resource: &'a Resource) -> &'a [Id] {
        match resource.handle() {
            Some(BucketUse::OriginOf(distributions)) => distributions,
            _ => &[],
        }
    }

    /// A cluster's records are aliases for its load balancers' host names.
    fn addresses(&self, resource: &Resource) -> Vec<String> {
        match &resource.detail {
            Detail::Balancer { host } => vec![host.clone()],
            _ => Vec::new(),
        }
    }
}
