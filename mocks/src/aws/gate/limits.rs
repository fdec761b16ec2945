//! AWS's rate limits, as token buckets.

use crate::aws::wire::{Request, Service};
use crate::aws::{Limits, Rate};
use crate::common::Charge;

pub(crate) const TERMINATED_INSTANCES: Rate = Rate::new(1000.0, 20.0);
pub(crate) const ELB_WRITES: Rate = Rate::new(20.0, 3.0);

pub(crate) fn ec2_write_rate(action: &str) -> Rate {
    match action {
        "TerminateInstances" | "DeleteVolume" | "DeleteSnapshot" => Rate::new(100.0, 5.0),
        "DeleteNetworkInterface" | "DeregisterImage" => Rate::new(100.0, 5.0),
        "CreateTags" | "DeleteTags" => Rate::new(100.0, 10.0),
        "DeleteNatGateway" | "DeleteVpcEndpointServiceConfigurations" => Rate::new(10.0, 1.0),
        "RejectVpcEndpointConnections" => Rate::new(10.0, 1.0),
        "DeleteVpcEndpoints" => Rate::new(4.0, 0.3),
        _ => Rate::new(50.0, 5.0),
    }
}

/// What a call counts against. Each service has limits of its own in each account and region.
pub(super) fn charges(limits: &Limits, request: &Request) -> Vec<Charge> {
    if !limits.enforced {
        return Vec::new();
    }
    let charge = |(name, rate, tokens)| Charge {
        limit: format!("{} {:?} {name}", request.place, request.service),
        rate,
        tokens,
    };
    token_buckets(limits, request).into_iter().map(charge).collect()
}

/// The buckets that a call draws from, each with its name within the service and the number of tokens.
fn token_buckets<'a>(limits: &Limits, request: &'a Request) -> Vec<(&'a str, Rate, usize)> {
    let action = request.action.as_str();
    let bucket = request.get("Id").unwrap_or_default();
    let route53 = ("", Rate::new(50.0, 10.0), 1);
    let elb = ("", Rate::new(40.0, 10.0), 1);
    match (request.service, action) {
        (Service::Ec2, "TerminateInstances") => {
            let instances = request.list("InstanceId").len().min(1000);
            vec![(action, ec2_write_rate(action), 1), ("instances", TERMINATED_INSTANCES, instances)]
        }
        (Service::Ec2, _) if request.is_write() => vec![(action, ec2_write_rate(action), 1)],
        // Only the action and the version: a read with no filter and no paging.
        (Service::Ec2, _) if request.params.len() == 2 => {
            vec![(action, Rate::new(50.0, 10.0), 1)]
        }
        (Service::Ec2, _) => vec![(action, Rate::new(100.0, 20.0), 1)],
        (Service::Elb | Service::ElbV2, _) if request.is_write() => {
            vec![elb, ("writes", ELB_WRITES, 1)]
        }
        (Service::Elb | Service::ElbV2, _) => vec![elb],
        (Service::Route53, "DeleteHostedZone") => {
            vec![route53, (action, Rate::new(40.0, 5.0), 1)]
        }
        (Service::Route53, "ChangeResourceRecordSets") => {
            vec![route53, (action, Rate::new(1500.0, 100.0), request.count("Change").min(1000))]
        }
        (Service::Route53, _) => vec![route53],
        (Service::Iam, _) => vec![("", limits.iam, 1)],
        (Service::Tagging, _) => vec![("", Rate::new(15.0, 15.0), 1)],
        (Service::S3, "DeleteObjects") => {
            vec![(bucket, limits.s3_keys, request.count("Object").min(1000))]
        }
        (Service::S3, "DeleteObject") => vec![(bucket, limits.s3_keys, 1)],
        (Service::S3 | Service::Sqs | Service::Sts | Service::CloudFront | Service::Unknown, _) => vec![],
        _ => vec![("", limits.other, 1)],
    }
}
