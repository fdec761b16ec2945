//! The SDK's clients for one region, each made when it is first used.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use aws_config::Region;
use aws_config::identity::IdentityCache;
use aws_config::retry::RetryConfig;
use aws_config::stalled_stream_protection::StalledStreamProtectionConfig;
use aws_config::timeout::TimeoutConfig;

use super::Session;
use super::keys::Current;

/// How often a call is tried when the server fails: about 20 s of back-off, or 1 s when impatient.
const PATIENT: u32 = 10;
const IMPATIENT: u32 = 6;

/// Where a client's calls go.
pub struct Line {
    pub service: Service,
    pub region: Arc<str>,
    /// The endpoint, in words for an error.
    pub place: String,
    pub answered: Arc<AtomicBool>,
}

pub struct Api<C> {
    pub client: C,
    pub line: Line,
}

/// An account and a region: all that a kind needs to make a call.
#[derive(Clone)]
pub struct Cx {
    pub session: Arc<Session>,
    pub region: Arc<str>,
    pub patience: u32,
    clients: Arc<Clients>,
}

impl Cx {
    pub(super) fn new(session: Arc<Session>, region: Arc<str>, clients: Arc<Clients>) -> Cx {
        Cx { session, region, patience: PATIENT, clients }
    }

    pub fn impatient(&self) -> Cx {
        Cx { patience: IMPATIENT, ..self.clone() }
    }

    /// The tagging API has no FIPS endpoint, though the SDK would make up a name for one.
    pub fn lacks_fips_index(&self) -> bool {
        self.session.config.use_fips() == Some(true)
            && self.session.endpoints.url(Service::Tagging, &self.region).is_none()
    }
}

macro_rules! services {
    ($($variant:ident $method:ident $sdk:ident $id:literal $prefix:literal $(|$builder:ident| $custom:expr)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Service {
            $($variant,)*
        }

        impl Service {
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

        #[derive(Default)]
        pub struct Clients {
            $($method: OnceLock<Api<$sdk::Client>>,)*
        }

        impl Cx {
            $(pub fn $method(&self) -> &Api<$sdk::Client> {
                self.clients.$method.get_or_init(|| {
                    let (session, service) = (&self.session, Service::$variant);
                    // Retries, time limits and the caching of credentials are ours: see `call`.
                    let mut builder = $sdk::config::Builder::from(&session.config)
                        .region(Region::new(self.region.to_string()))
                        .credentials_provider(Current(session.keys.clone()))
                        .identity_cache(IdentityCache::no_cache())
                        .retry_config(RetryConfig::disabled())
                        .timeout_config(TimeoutConfig::disabled())
                        .stalled_stream_protection(StalledStreamProtectionConfig::disabled());
                    let url = session.endpoints.url(service, &self.region);
                    if let Some(url) = &url {
                        // The SDK refuses to combine these two with an endpoint, which says it all anyway.
                        builder = builder.endpoint_url(url).use_fips(false).use_dual_stack(false);
                        $(let $builder = builder; builder = $custom;)?
                    }
                    let line = session.endpoints.line(service, &self.region, url);
                    Api { client: $sdk::Client::from_conf(builder.build()), line }
                })
            })*
        }
    };
}

services! {
    AutoScaling autoscaling aws_sdk_autoscaling "Auto Scaling" "autoscaling";
    Ec2 ec2 aws_sdk_ec2 "EC2" "ec2";
    Efs efs aws_sdk_efs "EFS" "elasticfilesystem";
    Elb elb aws_sdk_elasticloadbalancing "Elastic Load Balancing" "elasticloadbalancing";
    ElbV2 elbv2 aws_sdk_elasticloadbalancingv2 "Elastic Load Balancing v2" "elasticloadbalancing";
    Iam iam aws_sdk_iam "IAM" "iam";
    Route53 route53 aws_sdk_route53 "Route 53" "route53";
    S3 s3 aws_sdk_s3 "S3" "s3" |builder| builder.force_path_style(true);
    Sts sts aws_sdk_sts "STS" "sts";
    Tagging tagging aws_sdk_resourcegroupstagging "Resource Groups Tagging API" "tag";
}
