//! How slow and how strict the simulated cloud is.

use std::time::Duration;

use crate::common::Rate;

const COMMERCIAL_REGIONS: &str = "us-east-1 us-east-2 us-west-1 us-west-2 ca-central-1 sa-east-1 eu-west-1 eu-west-2 \
    eu-west-3 eu-central-1 eu-north-1 ap-south-1 ap-northeast-1 ap-northeast-2 ap-northeast-3 ap-southeast-1 \
    ap-southeast-2";

/// The settings of a simulated AWS. The default is as slow and as strict as AWS.
#[derive(Clone, Debug)]
pub struct Config {
    /// Multiplies every round trip and wait, and divides every rate. At 0 all is instant and unlimited.
    pub scale: f64,
    pub latency: Latency,
    pub waits: Waits,
    pub limits: Limits,
    /// The enabled regions. Building something in another region enables that one too.
    pub regions: Vec<String>,
    /// Deleting a NAT gateway that is listed as `deleted` succeeds, instead of failing with `NatGatewayNotFound`.
    pub idempotent_nat_delete: bool,
}

impl Config {
    /// AWS-like behaviour, `scale` times as slow.
    pub fn scaled(scale: f64) -> Self {
        Self { scale, ..Self::default() }
    }

    /// Enables the 17 regions that a new commercial account has.
    pub fn all_regions(self) -> Self {
        Self { regions: COMMERCIAL_REGIONS.split(' ').map(String::from).collect(), ..self }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            scale: 1.0,
            latency: Latency::default(),
            waits: Waits::default(),
            limits: Limits::default(),
            regions: ["us-east-1", "us-east-2", "us-west-2", "eu-west-1"].map(String::from).into(),
            idempotent_nat_delete: false,
        }
    }
}

/// Round trips. A call takes effect half way through.
#[derive(Clone, Debug)]
pub struct Latency {
    pub read: Duration,
    pub write: Duration,
    /// One page of `GetAccountAuthorizationDetails`.
    pub iam_bulk: Duration,
}

impl Default for Latency {
    fn default() -> Self {
        Self { read: Duration::from_millis(120), write: Duration::from_millis(250), iam_bulk: Duration::from_secs(2) }
    }
}

/// The time from an accepted delete until the thing is gone, and other delays.
#[derive(Clone, Debug)]
pub struct Waits {
    pub instance: Duration,
    pub volume: Duration,
    pub nat_gateway: Duration,
    pub interface_endpoint: Duration,
    pub transit_attachment: Duration,
    pub mount_target: Duration,
    pub file_system: Duration,
    /// Until then a deleted queue looks like any other.
    pub queue: Duration,
    /// An RDS instance or cluster.
    pub database: Duration,
    /// How long a change to a distribution takes to be deployed.
    pub deployment: Duration,
    /// How long a load balancer's interfaces outlive it.
    pub balancer_interfaces: Duration,
    /// How long a load balancer's listeners go on holding their target groups.
    pub listeners: Duration,
    /// How long controllers, Auto Scaling groups and spot requests take to replace something.
    pub replacement: Duration,
    /// How long the dead stay in listings and in the tag index.
    pub dead_listed: Duration,
}

impl Default for Waits {
    fn default() -> Self {
        let seconds = Duration::from_secs;
        Self {
            instance: seconds(60),
            volume: seconds(2),
            nat_gateway: seconds(50),
            interface_endpoint: seconds(60),
            transit_attachment: seconds(60),
            mount_target: seconds(20),
            file_system: seconds(3),
            queue: seconds(60),
            database: seconds(300),
            deployment: seconds(180),
            balancer_interfaces: seconds(30),
            listeners: seconds(3),
            replacement: seconds(10),
            dead_listed: seconds(3600),
        }
    }
}

/// The rate limits that AWS does not publish; the published ones are built in.
#[derive(Clone, Debug)]
pub struct Limits {
    /// Turns every limit on or off, the published ones too.
    pub enforced: bool,
    /// All IAM calls of one account.
    pub iam: Rate,
    /// Deleted keys of one bucket.
    pub s3_keys: Rate,
    /// Each regional service that has no limit of its own here, except S3 and SQS, per account and region.
    pub other: Rate,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            enforced: true,
            iam: Rate::new(40.0, 20.0),
            s3_keys: Rate::new(3500.0, 3500.0),
            other: Rate::new(40.0, 20.0),
        }
    }
}
