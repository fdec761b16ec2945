//! AWS's rate limits, as token buckets.

use crate::wire::{Request, Service};
use crate::{Rate, World};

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

impl World {
    /// The buckets that a call draws from, each with its name and the number of tokens.
    fn charges<'a>(&self, request: &'a Request) -> Vec<(&'a str, Rate, usize)> {
        let limits = &self.config.limits;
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
            (Service::AutoScaling | Service::Efs, _) => vec![("", limits.other, 1)],
            (Service::S3 | Service::Sts | Service::CloudFront | Service::Unknown, _) => vec![],
        }
    }

    /// Takes the call's tokens, or none of them if any bucket is short.
    pub(super) fn take_tokens(&mut self, request: &Request) -> bool {
        if !self.config.limits.enforced || self.config.scale == 0.0 {
            return true;
        }
        let now = self.clock.as_secs_f64() / self.config.scale;
        let mut levels = Vec::new();
        for (name, rate, cost) in self.charges(request) {
            let bucket = (request.place, request.service, name.to_owned());
            let (level, since) = self.gate.tokens.get(&bucket).copied().unwrap_or((rate.burst, now));
            let level = rate.burst.min(level + (now - since) * rate.per_second) - cost as f64;
            // Rounding must not throttle a client that keeps exactly to the rate.
            if level < -1e-6 {
                return false;
            }
            levels.push((bucket, (level, now)));
        }
        self.gate.tokens.extend(levels);
        true
    }
}
