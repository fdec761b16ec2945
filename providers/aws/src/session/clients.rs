//! The SDK's clients for one region, each made when it is first used.

use std::sync::{Arc, OnceLock};

use aws_config::Region;
use aws_config::identity::IdentityCache;
use aws_config::retry::RetryConfig;
use aws_config::stalled_stream_protection::StalledStreamProtectionConfig;
use aws_config::timeout::TimeoutConfig;
use tagsweep_kit::retry::{EndpointHealth, MaxAttempts};

use super::credentials::CachedProvider;
use super::whole_reply::WholeReply;
use super::{Session, endpoints};
use crate::fault::Fault;

/// About 20 s of back-off when the server fails.
const USUAL_ATTEMPTS: MaxAttempts = MaxAttempts { when_throttled: 14, otherwise: 10 };
/// About 1 s.
const FEWER_ATTEMPTS: MaxAttempts = MaxAttempts { otherwise: 6, ..USUAL_ATTEMPTS };

/// Where one service's calls go in one region, and whether it answers.
pub struct ServiceEndpoint {
    pub service: Service,
    pub region: Arc<str>,
    /// The endpoint, in words for an error.
    pub description: String,
    pub health: EndpointHealth<Fault>,
}

/// The SDK's client for one service, with its endpoint.
pub struct ServiceClient<C> {
    pub sdk: C,
    pub endpoint: ServiceEndpoint,
}

/// The clients of one account in one region: all that a kind needs to make a call. Its clones share them.
#[derive(Clone)]
pub struct RegionClient {
    pub session: Arc<Session>,
    pub region: Arc<str>,
    pub max_attempts: MaxAttempts,
    clients: Arc<Clients>,
}

impl RegionClient {
    pub(super) fn new(session: Arc<Session>, region: Arc<str>, clients: Arc<Clients>) -> RegionClient {
        RegionClient { session, region, max_attempts: USUAL_ATTEMPTS, clients }
    }

    /// For calls whose failure should not hold up the rest for long.
    pub fn with_fewer_attempts(&self) -> RegionClient {
        RegionClient { max_attempts: FEWER_ATTEMPTS, ..self.clone() }
    }

    /// The ARN of a resource in this account and region.
    pub fn arn(&self, service: &str, resource: &str) -> String {
        format!("arn:{}:{service}:{}:{}:{resource}", self.session.partition.name, self.region, self.session.account())
    }

    /// Whether calls go to the host name that the SDK makes up for a service's FIPS endpoint, which may not exist.
    pub fn uses_fips_host(&self, service: Service) -> bool {
        self.session.config.use_fips() == Some(true) && self.session.endpoints.url(service, &self.region).is_none()
    }
}

/// Declares the services. Each has a variant of `Service`, a method of `RegionClient`, its crate, the SDK's name for
/// it, its prefix in IAM actions, and optionally a setting that a custom endpoint needs.
macro_rules! services {
    ($($variant:ident $method:ident $sdk:ident $id:literal $prefix:literal $(|$builder:ident| $custom:expr)?;)*) => {
        /// An AWS API that the provider calls.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Service {
            $($variant,)*
        }

        impl Service {
            pub const ALL: &[Service] = &[$(Service::$variant,)*];

            /// The SDK's name for it, from which `AWS_ENDPOINT_URL_<SERVICE>` follows.
            pub fn id(self) -> &'static str {
                match self {
                    $(Service::$variant => $id,)*
                }
            }

            /// Its name in IAM actions.
            pub fn prefix(self) -> &'static str {
                match self {
                    $(Service::$variant => $prefix,)*
                }
            }
        }

        /// The SDK's clients for one region.
        #[derive(Default)]
        pub struct Clients {
            $($method: OnceLock<ServiceClient<$sdk::Client>>,)*
        }

        impl RegionClient {
            $(pub fn $method(&self) -> &ServiceClient<$sdk::Client> {
                self.clients.$method.get_or_init(|| {
                    let (session, service) = (&self.session, Service::$variant);
                    let url = session.endpoints.url(service, &self.region);
                    let region = endpoints::signing_region(url.as_deref()).unwrap_or_else(|| self.region.to_string());
                    // Retries, time limits and the caching of credentials are ours: see `call`.
                    let mut builder = $sdk::config::Builder::from(&*session.config)
                        .region(Region::new(region))
                        .interceptor(WholeReply)
                        .credentials_provider(CachedProvider(session.credentials.clone()))
                        .identity_cache(IdentityCache::no_cache())
                        .retry_config(RetryConfig::disabled())
                        .timeout_config(TimeoutConfig::disabled())
                        .stalled_stream_protection(StalledStreamProtectionConfig::disabled());
                    if service == Service::S3Standard {
                        builder = builder.use_fips(false);
                    }
                    if let Some(url) = &url {
                        // The SDK refuses to combine these two with an endpoint, which says it all anyway.
                        builder = builder.endpoint_url(url).use_fips(false).use_dual_stack(false);
                        $(let $builder = builder; builder = $custom;)?
                    }
                    let endpoint = endpoints::service_endpoint(service, &self.region, url);
                    ServiceClient { sdk: $sdk::Client::from_conf(builder.build()), endpoint }
                })
            })*
        }
    };
}

services! {
    AutoScaling autoscaling aws_sdk_autoscaling "Auto Scaling" "autoscaling";
    CloudFront cloudfront aws_sdk_cloudfront "CloudFront" "cloudfront";
    CloudTrail cloudtrail aws_sdk_cloudtrail "CloudTrail" "cloudtrail";
    Ec2 ec2 aws_sdk_ec2 "EC2" "ec2";
    Efs efs aws_sdk_efs "EFS" "elasticfilesystem";
    Eks eks aws_sdk_eks "EKS" "eks";
    Elb elb aws_sdk_elasticloadbalancing "Elastic Load Balancing" "elasticloadbalancing";
    ElbV2 elbv2 aws_sdk_elasticloadbalancingv2 "Elastic Load Balancing v2" "elasticloadbalancing";
    EventBridge events aws_sdk_eventbridge "EventBridge" "events";
    Iam iam aws_sdk_iam "IAM" "iam";
    Kms kms aws_sdk_kms "KMS" "kms";
    Logs logs aws_sdk_cloudwatchlogs "CloudWatch Logs" "logs";
    Pricing pricing aws_sdk_pricing "Pricing" "pricing";
    Rds rds aws_sdk_rds "RDS" "rds";
    Route53 route53 aws_sdk_route53 "Route 53" "route53";
    S3 s3 aws_sdk_s3 "S3" "s3" |builder| builder.force_path_style(true);
    // S3's FIPS hosts exist only with a bucket's name in front, so the list of buckets comes from the standard one.
    S3Standard s3_standard aws_sdk_s3 "S3" "s3" |builder| builder.force_path_style(true);
    SecretsManager secrets aws_sdk_secretsmanager "Secrets Manager" "secretsmanager";
    Sqs sqs aws_sdk_sqs "SQS" "sqs";
    Ssm ssm aws_sdk_ssm "SSM" "ssm";
    Sts sts aws_sdk_sts "STS" "sts";
    Tagging tagging aws_sdk_resourcegroupstagging "Resource Groups Tagging API" "tag";
}
