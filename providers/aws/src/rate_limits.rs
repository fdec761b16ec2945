//! AWS's rate limits.
//!
//! The figures are AWS's documented defaults, the lowest of any region. IAM, EFS, Auto Scaling, CloudFront, EKS, RDS
//! and SQS publish none for these calls.

use std::sync::Arc;

use tagsweep_kit::pacing::RateLimit;

use crate::call::Call;
use crate::session::Service;

/// Tells one of an account's token buckets from the others. Each service has its own in each region.
#[derive(PartialEq, Eq, Hash)]
pub struct BucketKey {
    /// Its name in IAM actions, which both versions of load balancing share, as they share a limit.
    service: &'static str,
    region: Arc<str>,
    calls: Calls,
}

/// Which calls to a service count against a limit.
#[derive(PartialEq, Eq, Hash)]
enum Calls {
    All,
    Operation(&'static str),
    ClassicBalancerWrites,
    BalancerWrites,
}

/// The limits that a call counts against, in the order in which it waits for them.
pub fn of(call: Call<'_>) -> Vec<(BucketKey, RateLimit)> {
    let Call { endpoint, operation } = call;
    let key = |calls| BucketKey { service: endpoint.service.prefix(), region: endpoint.region.clone(), calls };
    let own = |limit| (key(Calls::Operation(operation)), limit);
    let shared = |limit| (key(Calls::All), limit);
    match endpoint.service {
        Service::Ec2 => vec![own(ec2(call))],
        Service::Elb | Service::ElbV2 => {
            let all = shared(RateLimit { burst: 40.0, per_second: 10.0 });
            if call.reads() {
                return vec![all];
            }
            let writes =
                if endpoint.service == Service::Elb { Calls::ClassicBalancerWrites } else { Calls::BalancerWrites };
            vec![(key(writes), RateLimit { burst: 20.0, per_second: 3.0 }), all]
        }
        Service::Route53 => {
            let all = shared(RateLimit { burst: 50.0, per_second: 10.0 });
            match operation {
                "delete_hosted_zone" => vec![own(RateLimit { burst: 40.0, per_second: 5.0 }), all],
                _ => vec![all],
            }
        }
        Service::Iam => vec![shared(RateLimit { burst: 15.0, per_second: 20.0 })],
        Service::Tagging if operation == "get_tag_keys" => {
            vec![own(RateLimit { burst: 5.0, per_second: 5.0 }), shared(RateLimit { burst: 15.0, per_second: 15.0 })]
        }
        Service::Tagging => vec![shared(RateLimit { burst: 15.0, per_second: 15.0 })],
        Service::Efs | Service::AutoScaling | Service::Eks | Service::Rds | Service::Sqs => {
            vec![shared(RateLimit { burst: 40.0, per_second: 10.0 })]
        }
        Service::CloudFront => vec![shared(RateLimit { burst: 10.0, per_second: 5.0 })],
        Service::CloudTrail => vec![own(RateLimit { burst: 2.0, per_second: 2.0 })],
        Service::Pricing => vec![own(RateLimit { burst: 10.0, per_second: 5.0 })],
        Service::EventBridge | Service::Logs => vec![own(RateLimit { burst: 10.0, per_second: 10.0 })],
        Service::Kms if call.reads() => vec![own(RateLimit { burst: 100.0, per_second: 100.0 })],
        Service::Kms => vec![own(RateLimit { burst: 5.0, per_second: 5.0 })],
        Service::SecretsManager => vec![own(RateLimit { burst: 50.0, per_second: 50.0 })],
        Service::Ssm => vec![own(RateLimit { burst: 3.0, per_second: 3.0 })],
        Service::S3 | Service::S3Standard | Service::Sts => Vec::new(),
    }
}

/// EC2 limits each operation by itself.
fn ec2(call: Call<'_>) -> RateLimit {
    match call.operation {
        "delete_vpc_endpoints" => RateLimit { burst: 4.0, per_second: 0.3 },
        "delete_nat_gateway" | "delete_vpc_endpoint_service_configurations" | "reject_vpc_endpoint_connections" => {
            RateLimit { burst: 10.0, per_second: 1.0 }
        }
        "terminate_instances"
        | "delete_volume"
        | "delete_snapshot"
        | "delete_network_interface"
        | "deregister_image" => RateLimit { burst: 100.0, per_second: 5.0 },
        "create_tags" | "delete_tags" => RateLimit { burst: 100.0, per_second: 10.0 },
        _ if call.reads() => RateLimit { burst: 100.0, per_second: 20.0 },
        _ => RateLimit { burst: 50.0, per_second: 5.0 },
    }
}
