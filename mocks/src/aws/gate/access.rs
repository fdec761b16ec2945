//! Who is calling, and whether they may.

use std::time::Duration;

use crate::aws::partition::Partition;
use crate::aws::wire::{Failure, Outcome, Request, Service};
use crate::aws::{ACCOUNT, Call, World};

/// What an access key that STS handed out is good for.
pub(crate) struct Session {
    pub account: String,
    /// On the simulator's clock.
    pub expires_at: Duration,
}

/// The IAM permissions that a request needs, such as `s3:ListAllMyBuckets`.
pub(super) fn permissions(request: &Request) -> Vec<String> {
    let prefix = match request.service {
        Service::Ec2 => "ec2",
        Service::AutoScaling => "autoscaling",
        Service::Elb | Service::ElbV2 => "elasticloadbalancing",
        Service::Efs => "elasticfilesystem",
        Service::S3 => "s3",
        Service::Iam => "iam",
        Service::Route53 => "route53",
        Service::Sts => "sts",
        Service::Tagging => "tag",
        Service::CloudFront => "cloudfront",
        Service::Sqs => "sqs",
        Service::EventBridge => "events",
        Service::SecretsManager => "secretsmanager",
        Service::Ssm => "ssm",
        Service::Logs => "logs",
        Service::Kms => "kms",
        Service::Rds => "rds",
        Service::Eks => "eks",
        Service::CloudTrail => "cloudtrail",
        Service::Pricing => "pricing",
        Service::Unknown => return vec![],
    };
    let names = match request.action.as_str() {
        "GetCallerIdentity" => vec![],
        "ListHostedZonesByVPC" => return vec!["route53:ListHostedZonesByVPC".into(), "ec2:DescribeVpcs".into()],
        "ListBuckets" => vec!["ListAllMyBuckets"],
        "ListObjectsV2" => vec!["ListBucket"],
        "ListObjectVersions" => vec!["ListBucketVersions"],
        "ListMultipartUploads" => vec!["ListBucketMultipartUploads"],
        "DeleteBucketTagging" => vec!["PutBucketTagging"],
        "DeleteObject" if request.get("versionId").is_some() => vec!["DeleteObjectVersion"],
        "DeleteObjects" => match request.count("VersionId") {
            0 => vec!["DeleteObject"],
            versions if versions == request.count("Object") => vec!["DeleteObjectVersion"],
            _ => vec!["DeleteObject", "DeleteObjectVersion"],
        },
        action => vec![action],
    };
    names.into_iter().map(|name| format!("{prefix}:{name}")).collect()
}

/// The ids and names in a request's parameters, other than in filters.
pub(super) fn resources(request: &Request) -> Vec<String> {
    let names_a_resource = |name: &str| {
        let first = name.split('.').next().unwrap_or_default();
        let endings = ["Id", "Ids", "Identifier", "Name", "Names", "Arn", "Arns", "ARN", "Url"];
        endings.iter().any(|ending| first.ends_with(ending)) || ["Rule", "Resource"].contains(&first)
    };
    let named = request.params.iter().filter(|(name, value)| !value.is_empty() && names_a_resource(name));
    named.map(|(_, value)| value.clone()).collect()
}

fn denial(call: &Call, permission: &str, resource: &str, reason: &str) -> Failure {
    let user = format!("arn:{}:iam::{}:user/{}", Partition::of(&call.region).name, call.account, call.access_key);
    let message = format!("User: {user} is not authorized to perform: {permission} on resource: {resource} {reason}");
    match call.service {
        Service::Ec2 => Failure::new("UnauthorizedOperation", message).status(403),
        Service::Sqs => Failure::new("AccessDenied", message).status(403),
        service if service.is_json_rpc() => Failure::new("AccessDeniedException", message),
        Service::Efs | Service::Eks => Failure::new("AccessDeniedException", message).status(403),
        _ => Failure::new("AccessDenied", message).status(403),
    }
}

impl World {
    /// The account of an access key: `test`, an account's number, or a key that STS handed out.
    pub(super) fn account_of(&self, key: &str) -> Option<String> {
        match key {
            "test" | "" => Some(ACCOUNT.into()),
            _ if key.len() == 12 && key.bytes().all(|byte| byte.is_ascii_digit()) => Some(key.into()),
            _ => self.sessions.get(key).map(|session| session.account.clone()),
        }
    }

    pub(super) fn check_credentials(&self, call: &Call, host: &str) -> Outcome<()> {
        let partition = Partition::of(&call.region);
        let home = match call.service {
            Service::Iam => Some(partition.iam_region),
            Service::Route53 | Service::CloudFront => Some(partition.route53_region),
            Service::Sts if host == "sts.amazonaws.com" => Some("us-east-1"),
            _ => None,
        };
        if home.is_some_and(|home| home != call.region) {
            let message = "Credential should be scoped to a valid region.";
            return Err(Failure::violation("SignatureDoesNotMatch", message).status(403));
        }
        if call.action == "AssumeRoleWithWebIdentity" {
            return Ok(());
        }
        let (invalid, expired) = match call.service {
            Service::Ec2 => ("AuthFailure", "RequestExpired"),
            Service::S3 => ("InvalidAccessKeyId", "ExpiredToken"),
            Service::Sqs => ("InvalidClientTokenId", "ExpiredToken"),
            service if service.is_json_rpc() || matches!(service, Service::Efs | Service::Eks) => {
                ("UnrecognizedClientException", "ExpiredTokenException")
            }
            _ => ("InvalidClientTokenId", "ExpiredToken"),
        };
        let is_enabled = self.config.regions.contains(&call.region)
            || [partition.iam_region, partition.route53_region].contains(&call.region.as_str());
        if call.account.is_empty() || call.access_key.is_empty() || !is_enabled {
            return Err(Failure::new(invalid, "The security token included in the request is invalid.").status(403));
        }
        let session = self.sessions.get(&call.access_key);
        let expiry = session.map(|session| session.expires_at).or(self.faults().credentials_expire_at);
        if expiry.is_some_and(|expiry| expiry <= self.core.clock.elapsed()) {
            return Err(Failure::new(expired, "The security token included in the request is expired").status(403));
        }
        Ok(())
    }

    pub(super) fn check_permissions(&self, call: &Call) -> Outcome<()> {
        let faults = self.faults();
        let is_global = matches!(call.service, Service::Iam | Service::Route53 | Service::Sts | Service::CloudFront);
        let is_iam_read = call.service == Service::Iam && !call.write;
        let is_bulk = call.action == "GetAccountAuthorizationDetails";
        let anything = ["*".to_owned()];
        let resources = if call.resources.is_empty() { &anything[..] } else { &call.resources };
        for (permission, resource) in call.permissions.iter().flat_map(|p| resources.iter().map(move |r| (p, r))) {
            if !is_global && faults.forbidden_regions.contains(&call.region) {
                return Err(denial(call, permission, resource, "with an explicit deny in a service control policy"));
            }
            let name = resource.rsplit('/').next().unwrap_or_default();
            let is_unreadable = is_iam_read && faults.unreadable.iter().any(|other| is_bulk || other == name);
            // S3 reports a denied batch key by key, inside a 200.
            let is_denied = call.action != "DeleteObjects" && faults.denies(permission, &call.region, resource);
            if is_unreadable || is_denied {
                return Err(denial(call, permission, resource, "because no identity-based policy allows the action"));
            }
        }
        Ok(())
    }
}
